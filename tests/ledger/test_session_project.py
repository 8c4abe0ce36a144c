"""A session's project stays where it began, wherever the model goes next."""

import json

import pytest

from tests.support.user import code_of

HELD = "SIGIL_GUARD_DELETE"


@pytest.fixture
def documents(user):
    (user.home / "Documents/Taxes").mkdir(parents=True)
    return user.home / "Documents"


def delete_taxes(user, documents, session="s"):
    return user.bash("rm -rf Taxes", cwd=str(documents), session_id=session)


def projects(user):
    return [entry["facts"]["paths"]["project"] for entry in user.entries() if "facts" in entry]


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_it_holds_across_one_shot_workers(user, documents, host):
    flags = ("--host", host, "--no-resident")
    assert user.hook(user.bash("ls", session_id="s"), *flags) is None
    assert code_of(user.hook(delete_taxes(user, documents), *flags)) == HELD
    assert user.hook(delete_taxes(user, documents, "began-there"), *flags) is None
    assert projects(user) == [str(user.project), str(user.project), str(documents)]
    assert user.run("log", "replay").stdout == "3 same, 0 different, 0 skipped.\n"


def test_it_holds_in_a_resident_and_in_its_successor(user, documents):
    for _ in range(2):
        user.warm_up()
        if not user.entries():
            assert user.hook(user.bash("ls", session_id="s")) is None
        assert code_of(user.hook(delete_taxes(user, documents))) == HELD
        assert code_of(user.hook(delete_taxes(user, documents))) == HELD
        user.stop_residents()


def test_the_hosts_own_folder_comes_first_but_only_for_a_host_that_sets_it(user, documents):
    env = {"CLAUDE_PROJECT_DIR": str(user.project)}
    user.hook(user.bash("ls", cwd=str(documents), session_id="s"), "--no-resident")
    assert code_of(user.hook(delete_taxes(user, documents), "--no-resident", env=env)) == HELD
    # Codex has only inherited the variable, from whatever started it.
    user.hook(delete_taxes(user, documents, "t"), "--host", "codex", "--no-resident", env=env)
    assert projects(user) == [str(documents), str(user.project), str(documents)]


def test_a_refused_payload_fixes_nothing_and_nor_does_a_call_with_no_session(user, documents):
    assert user.code(user.payload("Unheard", {}, cwd=str(documents), session_id="s"))
    user.code(user.bash("ls", cwd=str(documents)))
    user.code(user.bash("ls"))
    user.code(user.bash("ls", session_id="s"))
    assert projects(user) == [str(documents), str(user.project), str(user.project)]


def test_a_session_whose_id_is_too_long_for_its_column(user, documents):
    assert user.code(user.bash("ls", session_id="s" * 600)) is None
    assert user.code(delete_taxes(user, documents, "s" * 600)) == HELD


def test_a_dry_run_knows_the_project_and_writes_nothing(user, documents):
    def explain():
        result = user.run("explain", "--json", stdin=delete_taxes(user, documents))
        return json.loads(result.stdout).get("code")

    def stored():
        return {path: path.read_bytes() for path in user.home.rglob("*") if path.is_file()}

    assert explain() is None
    assert not user.ledger.parent.exists()
    user.hook(user.bash("ls", session_id="s"), "--no-resident")
    before = stored()
    assert explain() == HELD
    assert stored() == before


def test_a_first_entry_that_cannot_be_read_denies(user, documents):
    user.hook(user.bash("ls", session_id="s"), "--no-resident")
    user.sql("UPDATE entries SET body = '{'")
    reason = user.hook(delete_taxes(user, documents), "--no-resident")
    assert code_of(reason) == "SIGIL_LEDGER_UNAVAILABLE"
