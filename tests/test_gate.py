import json
import re

import pytest

from tests.support.sign_double import FAULTS
from tests.support.user import ROOT, code_of

WARRANT = """version: 2.0.0
## tool_calls
allowed: bash, file_write, web_fetch
bash.blocked_commands: PRIVATE_RULE
file_write.blocked_paths: ~/locked/, vendor/
## mcp
allowed_servers: *
blocked_tools: srv.drop
"""
READS_CHANNEL = WARRANT + "## custom\ndeny_if.metadata.arguments.channel equals board\n"


def test_a_new_user_is_protected_with_no_settings(user):
    assert user.hook(user.bash("git status")) is None
    denial = user.hook(user.payload("Write", {"file_path": "/etc/hosts", "content": ""}))
    assert code_of(denial) == "SIGIL_POLICY_VIOLATION_BLOCKED_PATH"


def test_the_agent_is_not_shown_the_warrant(user):
    user.use_warrant(WARRANT)
    assert "PRIVATE_RULE" not in user.hook(user.bash("echo PRIVATE_RULE"))
    user.use_warrant(WARRANT + "PRIVATE_RULE\n")
    denial = user.hook(user.bash("ls"))
    assert "line 9" in denial
    assert "PRIVATE_RULE" not in denial


@pytest.mark.parametrize("path", ["~/locked/a", "../locked/a", "link/a", "vendor/a"])
def test_blocked_paths_are_resolved(user, path):
    user.use_warrant(WARRANT)
    (user.project / "link").symlink_to(user.home / "locked")
    code = user.code(user.payload("Write", {"file_path": path}))
    assert code == "SIGIL_POLICY_VIOLATION_BLOCKED_PATH"


@pytest.mark.parametrize("host", ["claude-code", "cowork"])
def test_the_mcp_block_judges_mcp_calls(user, host):
    user.use_warrant(WARRANT)
    assert user.code(user.payload("mcp__srv__list", {}), "--host", host) is None
    assert user.code(user.payload("mcp__srv__drop", {}), "--host", host)


def test_a_rule_on_a_withheld_argument_is_refused_until_it_is_exposed(user):
    user.use_warrant(READS_CHANNEL)
    post = user.payload("mcp__chat__post", {"channel": "board"})
    line = '"mcp__chat__post" = { arguments = ["channel"] }'
    assert line in user.hook(post)
    assert user.code(user.bash("ls")) == "SIGIL_WARRANTY_INVALID"

    user.use_warrant(READS_CHANNEL, f"[tools]\n{line}\n")
    assert user.code(post) == "SIGIL_POLICY_VIOLATION_CUSTOM_RULE"
    assert user.code(user.payload("mcp__chat__post", {"channel": "dev"})) is None
    other = user.payload("mcp__chat__edit", {"channel": "board"})
    assert user.code(other) == "SIGIL_WARRANTY_INVALID"


def test_local_rules_see_what_is_withheld_of_a_url(user):
    user.use_warrant(WARRANT + "## custom\ndeny_string: AKIA\n")
    assert user.code(user.payload("WebFetch", {"url": "https://h/?key=other"})) is None
    assert user.code(user.payload("WebFetch", {"url": "https://h/?key=AKIAMARKER"}))
    assert "MARKER" not in json.dumps(user.entries())
    assert user.run("log", "replay").returncode == 0


@pytest.mark.parametrize("fault", FAULTS)
def test_every_fault_of_sign_is_a_denial(user, sign, fault):
    assert user.code(user.bash("ls")) is None
    denial = user.hook(user.bash(f"echo SIGN_FAULT_{fault}"), "--timeout-ms", "1200")
    assert code_of(denial) not in (None, "SIGIL_HOOK_INTERNAL", "SIGIL_HOOK_TIMEOUT")


def test_a_hold_at_sign_carries_its_id(user, sign):
    denial = user.hook(user.bash("echo SIGN_HOLD"))
    assert code_of(denial) == "SIGIL_CONSENSUS_HOLD_REQUIRED"
    assert "(hold_id: " in denial


@pytest.mark.parametrize("host", ["claude-code", "cowork"])
def test_withheld_text_and_the_key_go_nowhere(user, sign, host):
    calls = [
        ("Write", {"file_path": "a", "content": "MARKER"}),
        ("Edit", {"file_path": "a", "old_string": "MARKER", "new_string": "MARKER"}),
        ("Agent", {"description": "d", "prompt": "MARKER"}),
        ("mcp__a__b", {"k": {"MARKER": "MARKER"}}),
        ("WebFetch", {"url": "https://u:MARKER@h/?token=MARKER#MARKER", "prompt": "MARKER"}),
    ]
    for call in calls:
        result = user.run("--host", host, "--verbose", stdin=user.payload(*call))
        assert result.stdout == ""
        assert "request: POST" in result.stderr
        assert sign.info["api_key"] not in result.stderr
    assert len(sign.requests) == len(calls)
    assert "MARKER" not in json.dumps(sign.requests)
    assert len(user.entries()) == len(calls)
    for file in user.ledger.parent.iterdir():
        assert b"MARKER" not in file.read_bytes()
        assert sign.info["api_key"].encode() not in file.read_bytes()


def test_an_unclassified_tool_is_never_sent(user, sign):
    assert '"bash" = "governed"' in user.hook(user.payload("bash", {"command": "ls"}))
    assert sign.requests == []


def test_any_session_id_becomes_a_stable_task_id(user, sign):
    for _ in range(2):
        assert user.code(user.bash("ls", session_id="a.b:c")) is None
    assert len({request["intent"]["task_id"] for request in sign.requests}) == 1


def test_a_command_that_sign_could_not_take_is_not_sent(user, sign):
    assert user.code(user.bash("echo " + "x" * 110_000)) == "SIGIL_INPUT_OVERSIZE"
    assert sign.requests == []


def test_only_evaluation_and_verification_construct_a_permit():
    sources = {path: path.read_text() for path in (ROOT / "sigil_hook_cli").rglob("*.py")}
    makers = {path.name for path, text in sources.items() if re.search(r"\bPermit\(", text)}
    assert makers == {"evaluate.py", "verify.py"}
