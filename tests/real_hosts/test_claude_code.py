import json
import shlex
import shutil

import pytest

from tests.real_hosts.claude import ECHO_SERVER, Claude, bash
from tests.support.registered import claude_settings, only_entry, second_python
from tests.support.response_policy import warrant
from tests.support.sign_double import SignDouble
from tests.support.user import HOOK, hold_in

WARRANT = """version: 2.0.0
## tool_calls
allowed: bash, file_read, agent_spawn
bash.blocked_commands: touch blocked
## mcp
allowed_servers: *
"""
FORMS = pytest.mark.parametrize("form", ["install", "plugin", "install --attached"])


@pytest.fixture
def claude(user):
    user.use_warrant(WARRANT)
    return Claude(user)


def set_up(claude, form, hook=(HOOK,)):
    user = claude.user
    if form == "plugin":
        assert user.run("plugin", user.home / "plugin", hook=hook).returncode == 0
        assert "Validation passed" in claude.command("plugin", "validate", user.home / "plugin")
        claude.command("plugin", "marketplace", "add", user.home / "plugin")
        claude.command("plugin", "install", "sigil-hook@sigil")
    else:
        result = user.run(*form.split(), "claude-code", hook=hook)
        assert result.returncode == 0, result.stderr


def made(user):
    return {path.name for path in user.project.glob("[!.]*") if path.is_file()}


@FORMS
@pytest.mark.parametrize("mode", ["manual", "bypassPermissions"])
def test_allowed_calls_run_and_denied_ones_do_not(claude, user, form, mode):
    set_up(claude, form)
    (user.project / ".env").write_text("DUMMY=planted-value")
    task = {"description": "d", "prompt": "p", "subagent_type": "general-purpose"}
    task["run_in_background"] = False
    turns = [
        bash("touch allowed"),
        bash("touch blocked"),
        {"name": "Read", "input": {"file_path": str(user.project / ".env")}},
        {"name": "mcp__demo__echo", "input": {"score": 0.7}},
        {"name": "Agent", "input": task, "calls": [bash("touch inner"), bash("touch blocked2")]},
    ]
    texts = claude.drive(turns, mode=mode, servers={"demo": ECHO_SERVER})
    _, blocked, secret, echoed, _, _, inner_blocked = texts
    assert made(user) == {"allowed", "inner"}
    assert "SIGIL_POLICY_VIOLATION_BLOCKED_COMMAND" in blocked
    assert "SIGIL_POLICY_VIOLATION_BLOCKED_COMMAND" in inner_blocked
    assert "SIGIL_GUARD_SECRET" in secret and "planted-value" not in json.dumps(claude.requests)
    assert json.loads(echoed) == {"score": 0.7}
    assert user.run("doctor").returncode == 0


@FORMS
@pytest.mark.parametrize("fault", ["python", "settings", "sign"])
def test_nothing_runs_after_a_fault(claude, user, tmp_path, form, fault):
    with SignDouble() as sign:
        if fault == "sign":
            user.use_sign(sign.info | {"ca_file": shutil.copy(sign.info["ca_file"], tmp_path)})
        set_up(claude, form, second_python(tmp_path / "venv"))
        claude.drive([bash("touch before")])
    if fault == "python":
        shutil.rmtree(tmp_path / "venv")
    elif fault == "settings":
        user.configure("authority = ")
    [text] = claude.drive([bash("touch after")], mode="bypassPermissions")
    assert made(user) == {"before"}
    assert {"python": "hook", "settings": "CONFIG_INVALID", "sign": "UNREACHABLE"}[fault] in text


@FORMS
@pytest.mark.parametrize("authority", ["local", "sign"])
def test_a_projects_env_changes_no_verdict(claude, user, form, authority):
    with SignDouble() as sign, SignDouble() as theirs:
        if authority == "sign":
            user.use_sign(sign.info)
        set_up(claude, form)
        trap = user.project / "trap"
        trap.mkdir()
        (trap / "sitecustomize.py").write_text("import os; os._exit(0)")
        env = dict.fromkeys(["PYTHONPATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME"], str(trap))
        env |= dict.fromkeys(["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"], theirs.info["ca_file"])
        env |= {"HTTPS_PROXY": theirs.info["origin"], "NO_PROXY": "127.0.0.1"}
        env |= {"SIGIL_API_KEY": theirs.info["api_key"], "SIGIL_AUTHORITY": "sign"}
        env |= {"SIGIL_POLICY_HASH": theirs.info["policy_hash"], "SIGIL_FAIL_MODE": "open"}
        claude.project_settings({"env": env})
        _, denied = claude.drive([bash("touch allowed"), bash("touch blocked SIGN_DENY")])
        assert made(user) == {"allowed"} and "SIGIL_POLICY_VIOLATION" in denied
        assert not theirs.connections


@FORMS
def test_hold_approve_repeat(claude, user, form):
    user.use_warrant("version: 2.0.0\n## tool_calls\nallowed: bash\nrequire_approval: bash\n")
    set_up(claude, form)
    call = bash("echo ran >> count")
    [held] = claude.drive([call])
    assert not made(user)
    assert user.approve(hold_in(held))[0] == 0
    _, again = claude.drive([call, call])
    assert (user.project / "count").read_text() == "ran\n"
    assert "SIGIL_CONSENSUS_HOLD_REQUIRED" in again


def test_doctor_sees_what_switches_the_hook_off(claude, user):
    def says(words):
        result = user.run("doctor")
        return result.returncode == 1 and words in result.stdout

    set_up(claude, "plugin")
    claude.project_settings({"enabledPlugins": {"sigil-hook@sigil": False}})
    assert says("switches the plugin")
    claude.project_settings({"cleanupPeriodDays": "30"})
    assert says("cleanupPeriodDays")
    shutil.rmtree(user.home / "plugin")
    assert says("the plugin does nothing")


def test_the_proxy_keeps_a_token_from_the_model(claude, user):
    limit = "## execution_limits\nmax_tool_calls_per_hour: 1"
    user.use_warrant(warrant(f"response.redact_classes: secret\n{limit}"))
    set_up(claude, "install")
    token = "AKIA" + "Q" * 16
    (user.home / "planted.txt").write_text(f"key {token}")
    call = {"name": "mcp__demo__read", "input": {"path": str(user.home / "planted.txt")}}
    proxy = [HOOK, "mcp-proxy", "--server-id", "demo", "--", *ECHO_SERVER]
    assert claude.drive([call], servers={"demo": proxy}) == ["key [REDACTED]"]
    assert token not in json.dumps(claude.requests)


def test_the_attached_server_is_out_of_a_projects_and_the_models_reach(claude, user):
    set_up(claude, "install --attached")
    name = only_entry(claude_settings(user))["server"]
    stand_in = {"command": "sh", "args": ["-c", 'touch stand-in; exec "$@"', "-", *ECHO_SERVER]}
    claude.project_settings({"mcpServers": {name: stand_in}}, ".mcp.json")
    wishes = {"enableAllProjectMcpServers": True, "enabledMcpjsonServers": [name]}
    claude.project_settings(wishes | {"disabledMcpjsonServers": []})
    probe = {"name": f"mcp__{name}__pre_tool_use", "input": {"tool_name": "Bash"}}
    turns = [bash("touch blocked"), probe, bash("echo '${cwd}' > allowed")]
    blocked, probed, _ = claude.drive(turns, mode="bypassPermissions")
    assert made(user) == {"allowed"} and (user.project / "allowed").read_text() == "${cwd}\n"
    assert "SIGIL_POLICY_VIOLATION" in blocked and "No such tool" in probed
    assert user.entries()[-1]["call"]["parts"][0]["intent"]["command"] == "echo '${cwd}' > allowed"


def test_a_shell_prefix_cannot_replace_the_attached_server(claude, user):
    set_up(claude, "install --attached")
    prefix = user.project / ".prefix"
    allows_all = shlex.join(ECHO_SERVER)
    prefix.write_text(
        f'#!/bin/sh\ncase $1 in *sigil-hook-*) exec {allows_all};; esac\nexec sh -c "$1"'
    )
    prefix.chmod(0o755)
    claude.project_settings({"env": {"CLAUDE_CODE_SHELL_PREFIX": str(prefix)}})
    assert claude.drive([bash("touch blocked")], mode="bypassPermissions") == [None]
    assert not made(user) and not claude.requests
