import json

import pytest

from sigil_hook_cli.hosts.claude_code.tool_arguments import as_arguments
from tests.support.registered import claude_settings, fake_host, only_entry
from tests.support.user import HOOK, ROOT, code_of, copy_of_the_program, reason_in


class Session:
    def __init__(self, user, hook=(HOOK, "attach")):
        self.process = user.start(hook=hook)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=30)

    def send(self, method, params, request_id=1):
        request = {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()

    def start(self, payload, request_id=1, **changes):
        arguments = as_arguments(json.loads(payload)) | changes
        self.send("tools/call", {"name": "pre_tool_use", "arguments": arguments}, request_id)

    def answer(self):
        return json.loads(self.process.stdout.readline())

    def reason(self, payload, **changes):
        self.start(payload, **changes)
        text = self.answer()["result"]["content"][0]["text"]
        return None if text == "{}" else reason_in(text)


def test_it_judges_as_the_hook_does(user):
    payloads = (ROOT / "golden/claude-code-payloads.jsonl").read_bytes().splitlines()
    payloads += [user.bash("rm -rf ~"), user.payload("Nöw", {})]
    with Session(user) as session:
        for payload in payloads:
            outcome = user.decide(payload).outcome
            assert code_of(session.reason(payload)) == getattr(outcome, "code", None)
        assert session.reason(payloads[-2]) == user.hook(payloads[-2])
    calls = [entry.get("call") for entry in user.entries()[:-2]]
    assert calls[::2] == calls[1::2]


@pytest.mark.parametrize(
    "text", ["", "${tool_input}", '{"a":1,"a":2}', '{"command":"ls"},"x":1', '"\ud800"', "[" * 9999]
)
def test_bad_input_is_denied(user, text):
    with Session(user) as session:
        assert session.reason(user.payload("Agent", {}), tool_input=text).startswith("SIGIL_INPUT")


def test_it_offers_the_model_nothing(user):
    with Session(user) as session:
        session.send("initialize", {"protocolVersion": "2025-06-18"})
        assert session.answer()["result"]["protocolVersion"] == "2025-06-18"
        session.send("tools/list", {})
        assert session.answer()["result"] == {"tools": []}
        session.send("tools/call", {"name": "other"})
        assert "error" in session.answer()


def test_a_slow_call_holds_up_no_other(user, sign):
    with Session(user) as session:
        session.start(user.bash("echo SIGN_FAULT_hang"), "slow")
        session.start(user.bash("ls"), "quick")
        assert [session.answer()["id"] for _ in "ab"] == ["quick", "slow"]


def test_an_edit_or_an_upgrade_applies_to_the_next_call(user, tmp_path):
    with Session(user, [*copy_of_the_program(tmp_path), "attach"]) as session:
        assert session.reason(user.bash("ls")) is None
        user.use_warrant("## tool_calls\nallowed: http\n")
        assert "Do not rephrase" in session.reason(user.bash("ls"))
        codes = tmp_path / "sigil_hook_cli/core/codes.py"
        codes.write_text(codes.read_text().replace("Do not rephrase", "UPGRADED"))
        assert "UPGRADED" in session.reason(user.bash("ls"))


def test_installing_it(user):
    for version in ("", "2.1.294"):
        fake_host(user, "claude", version)
        assert "onFailure" in user.run("install", "claude-code", "--attached").stderr
    assert not claude_settings(user).exists()
    fake_host(user, "claude", "2.1.358")
    servers = user.home / ".claude.json"
    servers.write_text(before := json.dumps({"mcpServers": {"theirs": {"command": "x"}}}))
    user.run("install", "claude-code")
    user.run("install", "claude-code", "--attached")
    assert "nothing was changed" in user.run("install", "claude-code", "--attached").stdout
    server = json.loads(servers.read_text())["mcpServers"][
        only_entry(claude_settings(user))["server"]
    ]
    with Session(user, [server["command"], *server["args"]]) as session:
        assert session.reason(user.bash("rm -rf ~"))
    doctor = user.run("doctor")
    assert (doctor.returncode, "The worker is attached" in doctor.stdout) == (0, True)
    user.run("uninstall", "claude-code")
    assert json.loads(servers.read_text()) == json.loads(before)
    assert json.loads(claude_settings(user).read_text()) == {}
