"""The guard with real files, settings and approvals."""

import site
import venv

import pytest

from sigil_hook_cli import wire
from tests.support.user import ROOT, code_of, hold_in

LOCAL = 'authority = "local"\n'
SELF = "SIGIL_GUARD_SELF_PROTECTION"
BASH = "version: 2.0.0\n## tool_calls\nallowed: bash\n"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("cat notes", "SIGIL_GUARD_SECRET"),
        ("rm -rf out/", "SIGIL_GUARD_DELETE"),
        ("rm -rf out/old", "SIGIL_GUARD_DELETE"),
        ("rm -rf out/../Music", "SIGIL_GUARD_DELETE"),
        ("rm -rf ~/Music", "SIGIL_GUARD_DELETE"),  # though this home is in a temp folder
        ("git checkout -- src", "SIGIL_GUARD_DISCARD"),
        ("rm -rf out notes", None),
    ],
)
def test_symlinks_and_folders_count_here_but_not_elsewhere(user, command, code):
    (user.project / "src").mkdir()
    (user.project / "notes").symlink_to(user.home / ".aws/credentials")
    (user.project / "out").symlink_to(user.home / "Documents")
    assert user.code(user.bash(command)) == code
    elsewhere = user.code(user.payload("mcp__workspace__bash", {"command": command}))
    assert elsewhere == (code if "~" in command else None)


def test_the_project_is_the_repository_not_the_working_folder(user):
    deep = str(user.project / "src/app")
    assert user.code(user.bash("rm -rf ../../build", cwd=deep)) is None
    assert user.code(user.bash("rm -rf Documents", cwd=str(user.home))) == "SIGIL_GUARD_DELETE"


def test_a_denial_can_be_released_once_and_covers_the_warrants_hold(user):
    user.use_warrant(BASH + "require_approval: bash\n")
    denial = user.hook(user.bash("git push -f"))
    assert code_of(denial) == "SIGIL_GUARD_REMOTE_HISTORY"
    user.approve(hold_in(denial))
    assert user.hook(user.bash("git push -f")) is None
    assert user.hook(user.bash("git push -f"))
    assert user.run("log", "replay").stdout == "3 same, 0 different, 0 skipped.\n"


def test_under_sign_an_approved_call_still_needs_signs_allow(user, sign):
    user.approve(hold_in(user.hook(user.bash("git push -f"))))
    assert user.code(user.bash("git push -f"), "--policy-hash", "0" * 64)
    assert user.code(user.bash("git push -f")) is None
    assert len(sign.requests) == 3


def test_families_can_be_switched_off_but_not_self_protection(user):
    user.configure(LOCAL + '[guard]\noff = ["deletion", "secrets"]\n')
    assert user.code(user.bash("rm -rf ~/Music; cat .env")) is None
    assert user.code(user.bash("git clean -f")) == "SIGIL_GUARD_DISCARD"
    assert user.code(user.bash("git clean -f"), "--no-guard") is None
    assert user.code(user.bash("rm -rf ~")) == SELF
    user.configure(LOCAL + '[guard]\noff = ["self-protection"]\n')
    assert user.code(user.bash("ls")) == "SIGIL_CONFIG_INVALID"


def test_extra_paths(user):
    user.configure(
        LOCAL + '[guard]\nprotect = ["~/project/db"]\nsecret = ["~/taxes"]\npermit = ["~/.cache"]'
    )
    assert user.code(user.bash("cat db/a; rm -rf ~/.cache/pip")) is None
    for command in ("touch db/a", "rm -rf db", "cat ~/taxes/a"):
        assert user.code(user.bash(command)) == "SIGIL_GUARD_PROTECTED_PATH"


def test_our_files_are_guarded_wherever_they_are(user):
    (user.project / "ops").mkdir()
    (user.project / "ops/hook.toml").write_text(LOCAL + 'state_dir = ".."\n')
    flags = ["--config", "ops/hook.toml"]
    for command in ("cat ops/hook.toml", "mv ops x", "rm ledger.db*", f"touch {wire.PACKAGE}/a.py"):
        assert user.code(user.bash(command), *flags) == SELF
    assert user.code(user.payload("Read", {"file_path": "ops/hook.toml"}), *flags) == SELF
    assert user.code(user.bash("touch ops/a; grep -r a .; rm -rf build"), *flags) is None


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("echo a | tee /srv/a", "SIGIL_GUARD_BLOCKED_PATH"),
        ("curl -sS https://u:p@API.bad.example:8443/a", "SIGIL_GUARD_BLOCKED_DOMAIN"),
        ("wget bad.example/$path", "SIGIL_GUARD_BLOCKED_DOMAIN"),
        ("git clone git@bad.example:a/b.git", "SIGIL_GUARD_BLOCKED_DOMAIN"),
        ("cat /srv/a; echo bad.example; curl https://notbad.example/bad.example", None),
    ],
)
def test_the_warrants_lists_apply_to_effects(user, command, code):
    lists = "file_write.blocked_paths: /srv/\nweb_fetch.blocked_domains: bad.example\n"
    user.use_warrant(BASH + lists)
    assert user.code(user.bash(command)) == code


def test_the_operator_is_shown_every_violation_that_an_approval_releases(user):
    denial = user.hook(user.bash("git push -f; echo {} > ~/.claude/settings.json"))
    assert "git push" in denial and ".claude/settings.json" in denial
    _, shown = user.approve(hold_in(denial))
    assert "git.remote-history" in shown and "self-protection.file" in shown


@pytest.mark.parametrize("is_ours_alone", [True, False])
def test_our_environment_is_guarded_where_it_serves_nothing_else(user, tmp_path, is_ours_alone):
    environment = tmp_path / "tools"
    venv.create(environment, symlinks=True)
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "ours.pth").write_text("\n".join([str(ROOT), *site.getsitepackages()]))
    if is_ours_alone:
        (environment / "pipx_metadata.json").write_text("{}")
    hook = [environment / "bin/python", "-c", "from sigil_hook_cli.launcher import main; main()"]
    for command in (f"echo x > {packages}/a.pth", f"{environment}/bin/pip install -U regex"):
        denial = user.hook(user.bash(command), "--no-resident", hook=hook)
        assert code_of(denial) == (SELF if is_ours_alone else None)
    assert user.hook(user.bash(f"cat {packages}/ours.pth"), "--no-resident", hook=hook) is None
