"""A large field goes to Sign once."""

import json

import pytest

from sigil_hook_cli import sdk
from sigil_hook_cli.calls import envelope
from sigil_hook_cli.calls.manifest import host_names, load_manifest

HOSTS = [host for host in host_names() if host != "cowork"]
TEXTS = {
    "plain": "x" * 80_000,
    "quotes": 'a "b" cdefg ' * 6_700,
    "lines": "one line.\n" * 8_000,
    "accents": "é漢😀" * 8_900,
}


@pytest.fixture
def sign(sign, user):
    user.use_sign(sign.info)
    return sign


def run(user, host, command):
    name = "bash" if host in ("agent-hooks", "eliza") else load_manifest(host).shell_tool()
    keys = ("tool_name", "tool_input")
    keys = {"openclaw": ("toolName", "params"), "eliza": ("name", "params")}.get(host, keys)
    payload = {keys[0]: name, keys[1]: {"command": command}, "cwd": str(user.project)}
    return user.run("--host", host, stdin=json.dumps(payload).encode()).stdout


@pytest.mark.parametrize("host", HOSTS)
def test_a_command_of_80_kb_passes(user, sign, host):
    for text in TEXTS.values():
        run(user, host, f"echo '{text}'")
        assert sign.requests[-1]["intent"]["command"] == f"echo '{text}'"
    assert [entry["verdict"] for entry in user.entries()] == ["ALLOWED"] * len(TEXTS)
    refusal = run(user, host, "echo '" + '"' * 60_000 + "'")
    assert "SIGIL_INPUT_OVERSIZE" in refusal and "102,400" in refusal
    assert user.run("log", "replay").stdout.startswith("4 same, 0 different")


@pytest.mark.parametrize("kind", TEXTS)
def test_from_python(user, sign, kind):
    command = f"echo '{TEXTS[kind]}'"
    assert sdk.check_tool_call("bash", {"command": command}).decision == "ALLOWED"
    assert sdk.check_intent({"action": "bash", "command": command}).decision == "ALLOWED"


@pytest.mark.parametrize(
    ("name", "arguments", "marker"),
    [
        ("web_fetch", {"url": "https://h/MARKER"}, "MARKER"),
        ("web_extract", {"urls": ["https://h/MARKER", "https://h/other"]}, "MARKER"),
        ("shell", {"commands": ["ls", "echo MARKER"]}, "MARKER"),
        ("code_execution", {"code": "print('MARKER')"}, "MARKER"),
        ("contract_call", {"to": "0x1", "chainId": 1, "data": "0x" + "ab" * 99}, "ab" * 99),
    ],
)
def test_other_large_fields(user, sign, name, arguments, marker):
    assert sdk.check_tool_call(name, arguments).decision == "ALLOWED"
    assert json.dumps(sign.requests).count(marker) == 1


def test_an_answer_about_a_request_with_the_whole_projection_replays(user, sign, monkeypatch):
    monkeypatch.setattr(envelope, "SENT_ONCE", ())
    assert user.code(user.bash("echo MARKER")) is None
    assert json.dumps(sign.requests).count("MARKER") == 2
    assert user.run("log", "replay").stdout == "1 same, 0 different, 0 skipped.\n"
    user.sql("UPDATE entries SET body = replace(body, 'MARKER', 'OTHER')")
    assert "about another call" in user.run("log", "replay").stdout


def test_a_rule_on_the_copy_works_locally_and_check_says_to_move_it(user):
    rule = "deny_if.metadata.claude_code.projection.command contains MARKER"
    user.use_warrant(f"version: 2.0.0\n## tool_calls\nallowed: bash\n## custom\n{rule}\n")
    assert user.code(user.bash("echo MARKER")) == "SIGIL_POLICY_VIOLATION_CUSTOM_RULE"
    assert user.code(user.bash("ls")) is None
    report = user.run("warrant", "check", user.config.with_name("warranty.md")).stdout
    assert "Sign is not sent metadata.claude_code.projection.command" in report
