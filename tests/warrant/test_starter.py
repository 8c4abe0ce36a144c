"""The starter Warrant permits ordinary work and protects system and credential paths."""

from importlib.resources import files

import pytest

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.warrant.evaluate import evaluate
from sigil_hook_cli.warrant.parse import parse_warrant

STARTER = parse_warrant(files("sigil_hook_cli.warrant").joinpath("starter.md").read_bytes())
WORK_FOLDERS = (
    "/root/app /var/www /var/folders/x /var/tmp /usr/src/app /usr/local/src /opt/app /tmp "
    "/private/tmp /dev/shm /etcetera /library /root/app/etc /root/.ssh-notes"
)


def judge(intent):
    def spellings(path):
        return [path.replace("~", "/root").rstrip("/")]

    return evaluate(STARTER, intent, chain_id=None, now=0, spellings=spellings)


@pytest.mark.parametrize(
    "intent",
    [
        {"action": "bash", "command": "rm -rf build"},
        {"action": "file_read", "path": "/etc/hosts"},
        {"action": "web_fetch"},
        {"action": "http", "method": "POST", "url": "https://a.test"},
        {"action": "agent_spawn"},
        {"action": "mcp.a.b", "metadata": {"serverId": "a", "toolName": "b"}},
        *[{"action": "file_write", "path": f"{folder}/x"} for folder in WORK_FOLDERS.split()],
    ],
)
def test_ordinary_work_passes(intent):
    assert judge(intent)[1:] == (None, ())


@pytest.mark.parametrize(
    "path", ["/etc", "/private/etc/hosts", "/usr/bin/env", "/root/.ssh/id", "/root/.netrc"]
)
def test_system_and_credential_paths_are_blocked(path):
    with pytest.raises(Denial, match="BLOCKED_PATH"):
        judge({"action": "file_write", "path": path})


def test_an_accent_is_one_however_it_is_stored(user):
    for ours, theirs in [("é", "e\u0301"), ("e\u0301", "é")]:
        user.use_warrant(
            f"## tool_calls\nallowed: bash, file_write\nbash.blocked_commands: caf{ours}\n"
            f"file_write.blocked_paths: /caf{ours}/\n## custom\ndeny_string: th{ours}\n"
        )
        assert user.code(user.bash("echo cafe the")) is None
        assert user.code(user.bash(f"echo caf{theirs}")) and user.code(
            user.bash(f"echo th{theirs}")
        )
        assert user.code(user.payload("Write", {"file_path": f"/caf{theirs}/menu"}))
