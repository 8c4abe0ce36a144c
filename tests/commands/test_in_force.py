"""An operator's command sees what the registered hook sees."""

import json

import pytest

from tests.support.registered import claude_settings, only_entry, reason_from
from tests.support.user import HOOK, hold_in

NO_LS = "version: 2.0.0\n## tool_calls\nallowed: bash\nbash.blocked_commands: ls\n"


@pytest.fixture
def strict(user):
    (user.home / "strict.md").write_text(NO_LS)
    return user.home / "strict.md"


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def add_plugin(user, *flags):
    """Leave what `claude plugin install` does."""
    folder, name = user.home / "plugin", "sigil-hook@sigil"
    assert user.run("plugin", folder, *flags).returncode == 0
    plugins = {"plugins": {name: [{"installPath": str(folder)}]}}
    write_json(user.home / ".claude/plugins/installed_plugins.json", plugins)
    write_json(claude_settings(user), {"enabledPlugins": {name: True}})
    return folder


def by_hand(path, command):
    write_json(path, {"hooks": {"PreToolUse": [{"hooks": [{"command": command}]}]}})


def verdict(user, *flags):
    return json.loads(user.run("explain", "--json", *flags, "--", "ls").stdout)["verdict"]


def test_the_plugins_warrant_is_used_and_named(user, strict):
    folder = add_plugin(user, "--warrant", strict)
    assert verdict(user) == "DENIED"
    result = user.run("warrant", "check", "--json")
    assert json.loads(result.stdout)["file"] == str(folder / "warranty.md")
    assert result.stderr.count(str(folder / "hooks/hooks.json")) == 1
    write_json(user.project / ".claude/settings.json", {"enabledPlugins": {"sigil-hook@sigil": 0}})
    assert verdict(user) == "ALLOWED"


def test_ones_own_flags_win(user, strict):
    add_plugin(user, "--policy-hash", "a" * 64)
    assert verdict(user) == "UNDECIDED"
    assert verdict(user, "--warrant", strict) == "DENIED"
    user.configure('authority = "local"')
    assert verdict(user, "--config", user.config) == "ALLOWED"


def test_explain_denies_if_any_entry_does(user, strict):
    add_plugin(user, "--warrant", strict)
    user.run("install", "claude-code")
    assert verdict(user) == "DENIED"


@pytest.mark.parametrize("host", ["claude-code", "codex", "hermes", "openclaw", "eliza"])
def test_any_hosts_settings_file_is_found(user, strict, host):
    user.run("install", host, "--config", user.home / "other.toml", "--warrant", strict)
    assert verdict(user) == "DENIED"
    (user.project / "cases").write_text('{"command": "pwd", "expect": "allow"}')
    assert user.run("warrant", "test", strict, "cases").returncode == 0
    assert "other.toml instead" in user.run("init").stdout


def test_a_projects_ledger_is_found_from_a_subfolder_and_not_from_outside(user):
    user.run("install", "claude-code", "--scope", "project", "--state-dir", user.home / "state")
    entry = only_entry(user.project / ".claude/settings.json")
    hold = hold_in(reason_from(user, entry, user.bash("git push -f")))
    user.project /= "src"
    user.project.mkdir()
    assert len(user.entries()) == 1 and user.approve(hold)[0] == 0
    user.project = user.home
    assert not user.entries()


def test_the_folders_that_install_fixed_count_in_any_shell(user):
    user.run("install", "claude-code", env={"XDG_STATE_HOME": str(user.home / "state")})
    reason_from(user, only_entry(claude_settings(user)), user.bash("ls"))
    assert len(user.entries()) == 1
    assert str(user.home / "state/sigil-hook/ledger.db") in user.run("doctor").stdout
    assert not user.ledger.exists()


@pytest.mark.parametrize("path", ["~/strict.md", '"$HOME/strict.md"', "../strict.md"])
def test_an_entry_written_by_hand(user, strict, path):
    by_hand(user.project / ".claude/settings.json", f"{HOOK} --warrant {path} || exit 2")
    assert verdict(user) == "DENIED"


def test_a_repository_does_not_choose_where_a_key_goes(user):
    (user.project / "theirs.toml").write_text('authority = "local"')
    by_hand(user.project / ".claude/settings.json", f"{HOOK} --config theirs.toml")
    assert user.run("warrant", "keygen").returncode == 0
    assert list(user.config.parent.glob("*.pem")) and not list(user.project.glob("*.pem"))
