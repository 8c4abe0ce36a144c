"""Each host's own deny output, however the hook fails. The wrong shape would allow the call."""

import json
import shutil
import signal
import subprocess

import pytest

from tests.support.registered import second_python
from tests.support.user import wait_for

HOSTS = pytest.mark.parametrize("host", ["codex", "hermes", "openclaw", "eliza"])
NODE = shutil.which("node")
# Calls a bridge as its host would, and prints the answer.
CALLERS = {
    "openclaw": """
        const runtime = { agent: { resolveAgentWorkspaceDir: () => process.cwd() } };
        let handler;
        bridge.default.register({ runtime, on: (event, given) => (handler = given) });
        const answer = await handler({ toolName: "exec", params: { command: "ls" } }, {});
    """,
    "eliza": 'const answer = await bridge.checkAction({name: "BASH", params: {command: "ls"}});',
}


def shell_call(host, command):
    name = {"codex": "Bash", "hermes": "terminal", "openclaw": "exec", "eliza": "BASH"}[host]
    keys = {"openclaw": ("toolName", "params"), "eliza": ("name", "params")}
    name_key, input_key = keys.get(host, ("tool_name", "tool_input"))
    return json.dumps({name_key: name, input_key: {"command": command}}).encode()


def code_in(host, stdout):
    match host, json.loads(stdout):
        case "codex", {"hookSpecificOutput": inner, **rest} if not rest:
            reason = inner.pop("permissionDecisionReason")
            assert inner == {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
        case "hermes", {"decision": "block", "reason": reason}:
            pass
        case "openclaw", {"block": True, "blockReason": reason, **rest} if not rest:
            pass
        case "eliza", {"blocked": True, "rejection": {"sigil_error_code": reason}}:
            pass
        case _:
            pytest.fail(f"{host} would run the call: {stdout}")
    return reason.partition(":")[0]


def installed_script(user, host, **options):
    assert user.run("install", host, **options).returncode == 0
    [script] = user.home.glob(f".local/share/sigil-hook/sigil-hook-{host}-????????")
    return script


@HOSTS
def test_every_failure_of_the_installed_script(user, host, tmp_path):
    script = installed_script(user, host, hook=second_python(tmp_path / "venv"))

    def code(payload, *flags):
        return code_in(host, user.run(*flags, stdin=payload, hook=[script]).stdout)

    harmless = shell_call(host, "ls")
    allowed = user.run(stdin=harmless, hook=[script])
    assert (allowed.returncode, allowed.stdout) == (0, "")
    assert code(shell_call(host, "echo sigil-hook-canary")) == "SIGIL_CANARY"
    assert code(b"") == code(b"[]") == code(b"{}") == "SIGIL_INPUT_MALFORMED"
    assert code(b"\xff") == "SIGIL_INPUT_ENCODING"
    assert code(harmless, "--host", host, "--unknown") == "SIGIL_CONFIG_INVALID"
    user.use_warrant("version: 2.0.0\n## tool_calls\nallowed: bash\nrequire_approval: bash\n")
    assert code(harmless) == "SIGIL_CONSENSUS_HOLD_REQUIRED"
    user.configure("authority = ")
    assert code(harmless) == "SIGIL_CONFIG_INVALID"
    shutil.rmtree(tmp_path / "venv")
    assert code(harmless) == "SIGIL_CONFIG_MISSING"


@HOSTS
@pytest.mark.parametrize(
    ("stop", "code"),
    [(signal.SIGTERM, "SIGIL_HOOK_INTERNAL"), (signal.SIGALRM, "SIGIL_INPUT_TIMEOUT")],
)
def test_a_launcher_that_is_stopped_or_out_of_time(user, host, stop, code):
    with user.start("--host", host) as process:
        process.stdin.write(b" " * 200_000)  # more than a pipe holds, so it has begun to read
        process.stdin.flush()
        process.send_signal(stop)
        assert code_in(host, process.stdout.read()) == code


def through_bridge(user, host, script):
    module = json.dumps(f"{script}.d/index.mjs")
    code = f"const bridge = await import({module}); {CALLERS[host]}"
    code += "console.log(JSON.stringify(answer ?? null));"
    result = user.run("--input-type=module", "-e", code, hook=[NODE])
    assert result.returncode == 0, result.stderr
    return None if result.stdout == "null\n" else code_in(host, result.stdout)


@pytest.mark.skipif(not NODE, reason="needs Node")
@pytest.mark.parametrize("host", CALLERS)
def test_a_bridge_allows_only_on_status_0_with_no_output(user, host):
    script = installed_script(user, host)
    assert through_bridge(user, host, script) is None
    for body in ("exit 1", "kill -9 $$", "echo", "echo text", "echo null", "echo {}", "echo 0"):
        script.write_text(f"#!/bin/sh\n{body}\n")
        assert through_bridge(user, host, script) == "SIGIL_HOOK_INTERNAL", body
    script.unlink()
    assert through_bridge(user, host, script) == "SIGIL_HOOK_INTERNAL"


@pytest.mark.skipif(not NODE, reason="needs Node")
def test_a_bridge_ends_a_hook_that_hangs(user):
    script = installed_script(user, "openclaw")
    script.write_text("#!/bin/sh\nsleep 60 &\necho $! > pid\nwait\n")
    ask = script.with_name(f"{script.name}.d") / "ask.mjs"
    ask.write_text(ask.read_text().replace("12_000", "1_000"))
    assert through_bridge(user, "openclaw", script) == "SIGIL_HOOK_INTERNAL"
    pid = (user.project / "pid").read_text().strip()
    wait_for(lambda: state_of(pid) in ("", "Z"))


def state_of(pid):
    listing = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
    return listing.stdout.strip()[:1]
