"""Native Windows, a missing home folder, and the folders on macOS."""

import json
import sys

import pytest

from sigil_hook_cli.core import locations
from sigil_hook_cli.hosts.answers import answers_of
from sigil_hook_cli.hosts.folders import names_with
from tests.support.user import reason_in

# What Windows lacks. The standard library's own modules, which have a Windows form, load first.
WINDOWS = """
import _signal, _socket, asyncio, os, shutil, signal, socket, subprocess, sys, tempfile, uuid
sys.platform = "win32"
for name in "posix fcntl pwd grp resource termios tty pty _posixsubprocess".split():
    sys.modules[name] = None
for module in (os, signal, _signal, socket, _socket):
    for name in '''fork register_at_fork getuid geteuid fchmod killpg statvfs uname O_NONBLOCK
        O_CLOEXEC O_NOFOLLOW SIGALRM SIGHUP SIGKILL SIGPIPE alarm setitimer AF_UNIX'''.split():
        vars(module).pop(name, None)
"""
NO_ACCOUNT = """
import os, pwd
os.environ.pop("HOME")
pwd.getpwuid = {}.__getitem__
"""
HOMES = {
    "HOME is not set": NO_ACCOUNT,
    "HOME is empty": NO_ACCOUNT + "os.environ['HOME'] = ''",
    "HOME is a relative path": NO_ACCOUNT + "os.environ['HOME'] = 'me'",
}
LAUNCH = "from sigil_hook_cli.launcher import main; main()"
ASK = """
from sigil_hook_cli.sdk import Config, check_intent
from sigil_hook_cli.sdk import agentpay, anthropic, claude_agent, openrouter
result = check_intent({"action": "bash", "command": "ls"}, Config(fail_mode="open"))
print(result.decision, result.outcome)
"""


def run(user, surroundings, code, *arguments, stdin=b""):
    # The launcher reads the environment that the process started with.
    hook = [sys.executable, "-c", f"{surroundings}\n{code}"]
    if surroundings is not WINDOWS:
        hook[-1] = f"{surroundings}\nimport posix; posix.environ = dict(os.environb)\n{code}"
    return user.run(*arguments, hook=hook, stdin=stdin)


@pytest.mark.parametrize("host", names_with("answers"))
def test_windows_is_denied_in_each_hosts_form(user, host):
    result = run(user, WINDOWS, LAUNCH, "--host", host, stdin=user.bash("ls"))
    reason = answers_of(host).reason_in(json.loads(result.stdout))
    assert reason.startswith("SIGIL_PLATFORM_UNSUPPORTED") and "WSL" in reason
    assert result.returncode == (host == "agent-hooks")


def test_windows_fails_check_the_commands_and_the_api(user):
    result = run(user, WINDOWS, LAUNCH, "check")
    assert (result.returncode, json.loads(result.stdout)["allowed"]) == (1, False)
    for command in (["install", "claude-code"], ["doctor"], ["attach"]):
        result = run(user, WINDOWS, LAUNCH, *command)
        assert (result.returncode, result.stdout, "WSL" in result.stderr) == (2, "", True)
    assert list(user.home.iterdir()) == [user.project]
    result = run(user, WINDOWS, ASK)
    assert result.stdout.startswith("DENIED SIGIL_PLATFORM_UNSUPPORTED"), result.stderr


@pytest.mark.parametrize("problem", HOMES)
def test_without_a_home_the_hook_and_the_api_say_what_to_set(user, problem):
    expected = f"SIGIL_CONFIG_MISSING: {problem}"
    reason = reason_in(run(user, HOMES[problem], LAUNCH, stdin=user.bash("ls")).stdout)
    assert reason.startswith(expected) and "Set HOME" in reason
    assert run(user, HOMES[problem], ASK).stdout.startswith(f"DENIED {expected}")
    assert [path.name for path in user.project.iterdir()] == [".git"]


@pytest.mark.parametrize(
    "command",
    [
        *("doctor", "doctor --json", "init", "log", "holds list", "explain ls", "warrant check"),
        *("install openclaw", "install codex --print", "uninstall hermes", "plugin folder"),
        *("resident status", "warrant keygen", "mcp-proxy --server-id x -- true"),
    ],
)
def test_without_a_home_each_command_says_what_to_set(user, command):
    result = run(user, NO_ACCOUNT, LAUNCH, *command.split())
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "Set HOME" in result.stdout + result.stderr


def test_a_relative_xdg_path_never_leads_into_the_project(user):
    env = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), "here")
    assert user.run("init", env=env).returncode == 0
    user.warm_up(env=env)
    assert user.hook(user.bash("ls"), env=env) is None
    assert user.config.exists() and user.ledger.exists() and not (user.project / "here").exists()


@pytest.mark.parametrize(
    ("find", "name", "variable", "usual"),
    [
        (locations.default_path, "config.toml", "XDG_CONFIG_HOME", ".config"),
        (locations.default_state_dir, "ledger.db", "XDG_STATE_HOME", ".local/state"),
    ],
)
def test_on_macos_a_file_is_found_where_it_is(user, monkeypatch, find, name, variable, usual):
    monkeypatch.setattr(sys, "platform", "darwin")
    env = user.env | {variable: str(user.home / "xdg")}
    library = "Library/Application Support"
    (user.home / "xdg/sigil-hook/run").mkdir(parents=True)
    assert find(env).startswith(f"{user.home}/{library}/sigil-hook")
    for place in (usual, library, "xdg"):
        folder = user.home / place / "sigil-hook"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
        assert find(env).removesuffix(f"/{name}") == str(folder)


def test_on_macos_no_agent_can_plant_settings(user, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    env = {"XDG_CONFIG_HOME": str(user.home / "xdg")}
    for place in ("xdg", ".config", "Library/Application Support"):
        write = {"file_path": f"{user.home}/{place}/sigil-hook/config.toml", "content": ""}
        assert user.code(user.payload("Write", write), env=env) == "SIGIL_GUARD_SELF_PROTECTION"
