"""No allow is given before its backup is safe, whichever way the call comes."""

import os

import pytest

from sigil_hook_cli import sdk
from sigil_hook_cli.backups.model import MAX_FILES
from sigil_hook_cli.backups.store import Store
from tests.support.user import code_of, hold_in

OPEN = "version: 2.1.0\n## tool_calls\nallowed: bash\n"


def saved(user):
    """The contents of each backup, by its entry."""
    store = Store(str(user.ledger.parent))
    return {
        backup.entry: [
            b"".join(store.chunks(x)) for x in store.items(backup.id) if x.kind == "file"
        ]
        for backup in (reversed(store.backups()) if store.exists() else ())
    }


@pytest.fixture
def notes(user):
    (user.project / "notes.md").write_text("mine")
    return user.project / "notes.md"


@pytest.fixture(scope="module")
def many_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for number in range(MAX_FILES + 1):
        os.close(os.open(folder / str(number), os.O_CREAT))
    return folder


@pytest.fixture
def too_much(user, many_files):
    """Lends the folder to the project, as `data`."""
    many_files.rename(user.project / "data")
    yield user.project / "data"
    next(user.home.glob("**/data")).rename(many_files)


@pytest.mark.parametrize(
    ("host", "tool", "tool_input"),
    [
        ("claude-code", "Write", {"file_path": "notes.md", "content": ""}),
        ("claude-code", "Edit", {"file_path": "notes.md", "old_string": "a", "new_string": ""}),
        ("codex", "Bash", {"command": "rm notes.md"}),
        ("hermes", "terminal", {"command": "echo > notes.md"}),
        ("openclaw", "write", {"path": "notes.md", "content": ""}),
    ],
)
def test_every_host_saves(user, notes, host, tool, tool_input):
    user.run("--host", host, stdin=user.payload(tool, tool_input))
    assert [entry["verdict"] for entry in user.entries()] == ["ALLOWED"]
    assert saved(user) == {1: [b"mine"]}


def test_the_python_api_saves_under_sign(user, sign, notes, monkeypatch):
    monkeypatch.chdir(user.project)
    assert sdk.check_tool_call("bash", {"command": "rm notes.md"}).decision == "ALLOWED"
    assert saved(user) == {1: [b"mine"]}


def test_log_marks_the_entry_and_doctor_counts_it(user, notes):
    for command in ("cat notes.md", "rm notes.md", "echo >> notes.md", "echo > new.md"):
        assert user.hook(user.bash(command)) is None
    rows = user.run("log").stdout.splitlines()[1:]
    assert [row.split()[0] for row in rows] == ["1", "2*", "3", "4"]
    assert "Backups: 1 in" in user.run("doctor").stdout


def test_nothing_is_saved_by_explain_or_when_backups_are_off(user, notes):
    assert "ALLOWED" in user.run("explain", "--", "rm notes.md").stdout
    user.configure('authority = "local"\n[backups]\nenabled = false\n')
    assert user.hook(user.bash("rm notes.md")) is None
    assert saved(user) == {}
    assert "Backups are off" in user.run("doctor").stdout


def test_the_guard_may_be_off(user, notes):
    assert user.hook(user.bash("rm notes.md"), "--no-guard") is None
    assert saved(user) == {1: [b"mine"]}


def test_a_held_call_is_saved_once_it_is_approved(user):
    (user.home / "Documents").mkdir()
    (user.home / "Documents/thesis.md").write_text("years")
    call = user.bash("rm -rf ~/Documents")
    user.approve(hold_in(user.hook(call)))
    assert saved(user) == {}
    assert user.hook(call) is None
    assert saved(user) == {3: [b"years"]}


def test_a_call_that_a_limit_denies_leaves_no_backup(user, notes):
    user.use_warrant(OPEN + "## execution_limits\nmax_tool_calls_per_hour: 1\n")
    assert user.hook(user.bash("ls")) is None
    assert "LIMIT_EXCEEDED" in user.hook(user.bash("rm notes.md"))
    assert saved(user) == {}


def test_a_backup_that_fails_denies_the_call_and_keeps_the_approval(user, notes):
    user.use_warrant(OPEN + "require_approval: bash\n")
    call = user.bash("rm notes.md")
    user.approve(hold_in(user.hook(call)))
    in_the_way = user.ledger.with_name("backups")
    in_the_way.write_text("")
    reason = user.hook(call)
    assert code_of(reason) == "SIGIL_BACKUP_FAILED" and "[backups]" in reason
    in_the_way.unlink()
    assert user.hook(call) is None
    assert user.run("log", "replay").returncode == 0


@pytest.mark.parametrize("is_outside", [False, True])
def test_too_much_is_held_and_one_approval_waives_the_backup(user, too_much, is_outside):
    folder = too_much.rename(user.home / "data") if is_outside else too_much
    call = user.bash(f"rm -rf {folder}")
    reason = user.hook(call)
    assert code_of(reason) == ("SIGIL_GUARD_DELETE" if is_outside else "SIGIL_GUARD_NO_BACKUP")
    assert "DENIED" in user.run("explain", "--", f"rm -rf {folder}").stdout
    assert "waives the backup" in user.approve(hold_in(reason))[1]
    assert user.hook(call) is None
    assert saved(user) == {}
    assert "2 same, 0 different" in user.run("log", "replay").stdout


@pytest.mark.parametrize("line", ["enabled = false", 'permit = ["data"]'])
def test_too_much_is_not_held_where_the_guard_is_lifted(user, too_much, line):
    user.configure(f'authority = "local"\n[guard]\n{line}\n')
    assert user.hook(user.bash("rm -rf data")) is None


@pytest.mark.parametrize("line", ["days = 0", "max_gb = -1", "max_gb = nan", 'days = "7"'])
def test_a_limit_that_keeps_nothing_is_refused(user, line):
    user.configure(f'authority = "local"\n[backups]\n{line}\n')
    assert "must be a number above 0" in user.hook(user.bash("ls"))
