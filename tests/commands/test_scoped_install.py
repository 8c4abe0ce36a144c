"""A scoped install applies in its project, and nowhere else."""

import json
import os

import pytest

from tests.support.registered import claude_settings, only_entry, reason_from
from tests.support.sign_double import SignDouble
from tests.support.user import code_of

FILES = {
    ("claude-code", "local"): ".claude/settings.local.json",
    ("claude-code", "project"): ".claude/settings.json",
    ("codex", "project"): ".codex/hooks.json",
}
LOCAL = ("claude-code", "local")
SCOPES = pytest.mark.parametrize("where", FILES, ids="-".join)
NO_LS = "version: 2.0.0\n## tool_calls\nallowed: bash\nbash.blocked_commands: ls\n"
GUARDED = "git push -f"


def install(user, where, *flags, command="install", **options):
    result = user.run(command, where[0], "--scope", where[1], *flags, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def move_to(user, name):
    user.project = user.home / name
    (user.project / ".git").mkdir(parents=True, exist_ok=True)


def denials(user, where, command, **env):
    """Run each entry that the host has for this project, as it would."""
    host = where[0]
    own = claude_settings(user) if host == "claude-code" else user.home / ".codex/hooks.json"
    files = [file for file in (own, user.project / FILES[where]) if file.exists()]
    entries = [only_entry(file) for file in files if json.loads(file.read_text())]
    assert entries
    env |= {"CLAUDE_PROJECT_DIR": str(user.project)} if host == "claude-code" else {}
    return {code_of(reason_from(user, x, user.bash(command), env=env)) for x in entries} - {None}


@SCOPES
@pytest.mark.parametrize("is_user_first", [True, False])
def test_each_project_has_its_own_choice(user, where, is_user_first):
    (user.home / "strict.md").write_text(NO_LS)
    if is_user_first:
        install(user, (where[0], "user"))
    install(user, where, "--no-guard")
    move_to(user, "second")
    install(user, where, "--warrant", "../strict.md")
    assert user.config.exists() == is_user_first
    assert "nothing was changed" in install(user, where)
    install(user, (where[0], "user"))
    assert denials(user, where, "ls") and denials(user, where, GUARDED)
    move_to(user, "third")
    assert not denials(user, where, "ls") and denials(user, where, GUARDED)
    move_to(user, "project")
    assert not denials(user, where, "ls") and not denials(user, where, GUARDED)
    install(user, where, command="uninstall")
    assert denials(user, where, GUARDED)


@pytest.mark.parametrize("has_settings", [True, False])
def test_no_option_reaches_the_settings(user, has_settings):
    if has_settings:
        user.run("init")
    before = {path: path.read_bytes() for path in user.config.parent.glob("*")}
    with SignDouble() as sign:
        info = sign.info
        flags = ["--api-url", info["origin"], "--ca-file", info["ca_file"], "--agent-id", "one"]
        flags += ["--timeout-ms", "2400", "--state-dir", "../state", "--framework", "mine"]
        env = {"SIGIL_API_KEY": info["api_key"], "SIGIL_POLICY_HASH": info["policy_hash"]}
        for more in (["--print"], []):
            install(user, LOCAL, *flags, "--no-resident", "--no-guard", *more, env=env)
        assert not denials(user, LOCAL, GUARDED, **env | {"SIGIL_POLICY_HASH": "0" * 64})
        assert (sign.requests[0]["agentId"], sign.requests[0]["framework"]) == ("one", "mine")
    assert (user.home / "state/ledger.db").exists() and not user.ledger.exists()
    assert {path: path.read_bytes() for path in user.config.parent.glob("*")} == before
    assert info["api_key"] not in (user.project / FILES[LOCAL]).read_text()
    install(user, LOCAL, command="uninstall")
    assert not (user.home / ".local/share/sigil-hook").exists()


def test_printing_leaves_ones_own_guard_on(user):
    install(user, ("claude-code", "user"))
    assert "--no-guard" in install(user, ("claude-code", "user"), "--print", "--no-guard")
    assert denials(user, LOCAL, GUARDED)


def test_without_settings_no_variable_chooses_sign_and_later_settings_count(user):
    install(user, LOCAL)
    assert not denials(user, LOCAL, "ls", SIGIL_API_KEY="sk_sigil_x")
    user.use_warrant(NO_LS)
    assert denials(user, LOCAL, "ls")


def test_a_projects_own_settings_file(user):
    user.use_warrant(NO_LS)
    install(user, ("claude-code", "user"))
    install(user, LOCAL, "--config", user.home / "own/settings.toml", "--no-guard")
    assert "guard" not in (user.home / "own/settings.toml").read_text()
    assert not denials(user, LOCAL, "ls") and not denials(user, LOCAL, GUARDED)
    move_to(user, "second")
    assert denials(user, LOCAL, "ls")


def test_no_agent_can_change_a_choice(user):
    for name in ("mine.md", "everyones.md"):
        (user.home / name).write_text(NO_LS.replace(": ls", ": nothing"))
    install(user, ("claude-code", "user"), "--warrant", user.home / "everyones.md")
    install(user, LOCAL, "--warrant", user.home / "mine.md")
    files = ["mine.md", "everyones.md", ".local/share/sigil-hook/scopes.json"]
    for project in ("project", "second"):
        move_to(user, project)
        for file in files:
            assert denials(user, LOCAL, f"echo x >> ~/{file}") == {"SIGIL_GUARD_SELF_PROTECTION"}


@pytest.mark.parametrize("has_user_entry", [True, False])
def test_no_project_changes_what_another_settings_file_names(user, has_user_entry):
    for name in ("everywhere.md", "own.md"):
        (user.home / name).write_text(NO_LS)
    user.run("init", "--warrant", user.home / "everywhere.md")
    own = user.home / "own.toml"
    own.write_text('authority = "local"\nstate_dir = "kept"\n[local]\nwarrant = "own.md"\n')
    if has_user_entry:
        install(user, ("claude-code", "user"))
    install(user, LOCAL, "--config", own)
    move_to(user, "second")
    install(user, LOCAL)
    for project in ("project", "second"):
        move_to(user, project)
        for file in ("everywhere.md", "own.md", "kept/ledger.db"):
            assert denials(user, LOCAL, f"echo x >> ~/{file}") == {"SIGIL_GUARD_SELF_PROTECTION"}
        assert not denials(user, LOCAL, "echo x >> ~/notes.md")
    own.write_text("not TOML")
    assert not denials(user, LOCAL, "true")


def test_a_choice_ends_with_its_entry(user):
    install(user, ("claude-code", "user"))
    install(user, LOCAL, "--no-guard")
    (user.project / FILES[LOCAL]).unlink()
    assert denials(user, LOCAL, GUARDED)


def test_moving_into_a_looser_project_gains_nothing(user):
    install(user, ("claude-code", "user"))
    install(user, LOCAL, "--no-guard")
    env = {"CLAUDE_PROJECT_DIR": str(user.home / "second")}
    assert reason_from(user, only_entry(claude_settings(user)), user.bash(GUARDED), env=env)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs to give a file to another user")
def test_somebody_elses_settings_are_not_loosened(user):
    managed = user.home / "managed.toml"
    managed.write_text('authority = "local"')
    os.chown(managed, 12345, 12345)
    install(user, LOCAL, "--config", managed, "--no-guard")
    env = {"CLAUDE_PROJECT_DIR": str(user.project)}
    assert user.hook(user.bash(GUARDED), "--config", managed, env=env)


def test_one_projects_no_resident_leaves_the_others_theirs(user):
    install(user, ("claude-code", "user"))
    install(user, LOCAL, "--no-resident")
    resident = user.warm_up(hook=[only_entry(claude_settings(user))["command"]])
    for _ in range(3):
        assert not denials(user, LOCAL, "ls")
    assert user.residents() == [resident]


@pytest.mark.parametrize(
    "flags",
    [
        ["--api-url", "https://me:secret@sign.example.com"],
        ["--agent-id", "sk_sigil_secret"],
        ["--policy-hash", "secret"],
    ],
)
def test_a_secret_never_gets_into_an_entry(user, flags):
    result = user.run("install", "claude-code", "--scope=project", "--authority=local", *flags)
    assert result.returncode == 1 and "secret" not in result.stderr
    assert not (user.project / ".claude").exists()


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_home_folder_is_no_project(user, host):
    user.project = user.home
    result = user.run("install", host, "--scope", "project", "--no-guard")
    assert result.returncode == 2 and "all your projects" in result.stderr
