"""A prune gives back the room and erases the text. No reader makes the files grow."""

import contextlib
import json
import random
import re
import sqlite3
import subprocess
import time

import pytest

from sigil_hook_cli.ledger import chain, prune, store
from sigil_hook_cli.ledger.audit import check_chain
from tests.support.user import HOOK

ALL = ("log", "prune", "--before", "2999-01-01")
DAY = 86_400


def fill(user, clocks, sizes=(30,)):
    """Append copies of a real entry at these times. Each has its number in its text."""
    chance = random.Random(0)
    store.close_all()
    if not user.ledger.exists():
        user.decide(user.bash("echo NUMBER", session_id="NUMBER"))
        user.example = chain.dump(user.stored_entries()[0].details())
        store.close_all()
        user.ledger.unlink()
        user.example = user.example.replace('"local"', '"sign"')  # which needs no Warrant
    with store.ledger_in(str(user.ledger.parent)).writing() as connection:
        for clock in clocks:
            mark = f"<no{chain.head(connection)[0] + 1}>"
            details = json.loads(user.example.replace("NUMBER", mark))
            details["padding"] = mark * chance.choice(sizes)
            session = f"{chance.random()}{mark}"
            chain.append(connection, clock, chain.ALLOWED, details, session=session, tool="Bash")
    store.close_all()


def test_pruning_everything_frees_nine_tenths(user):
    fill(user, [1e9] * 5000)
    before = len(user.stored_bytes())
    assert user.run(*ALL).stdout == "Entries removed: 5000\n"
    assert len(user.stored_bytes()) < before / 10
    assert user.faults() == []


@pytest.mark.parametrize("sizes", [(1,), (1, 5, 30), (1, 30, 200, 2000)])
def test_no_pruned_text_stays_among_the_entries_that_do(user, sizes):
    fill(user, range(1, 1501), sizes)
    for cut in range(2, 1500, 47):
        prune.prune(store.Ledger(str(user.ledger.parent)), cut)
        assert min(map(int, re.findall(rb"<no(\d+)>", user.stored_bytes()))) == cut


@pytest.mark.parametrize("cut", [90, 425, 1203])
def test_nor_does_a_calls_text_in_a_file_too_large_to_rewrite(user, monkeypatch, cut):
    monkeypatch.setattr(prune, "_MAX_VACUUM_BYTES", 0)
    fill(user, range(1, 1501), (1, 5, 30, 200))
    prune.prune(store.Ledger(str(user.ledger.parent)), cut)
    assert min(map(int, re.findall(rb"[ >]<no(\d+)>", user.stored_bytes()))) == cut
    assert user.faults() == []


def test_pruned_text_leaves_every_file_while_a_resident_runs(user):
    user.use_warrant(
        "# FORGET-warrant\n## tool_calls\nallowed: bash\n", "[guard]\nprotect=['/FORGET']"
    )
    resident = user.warm_up()
    user.hook(user.bash("echo FORGET-call", session_id="FORGET-session"))
    user.hook(user.bash("git reset --hard FORGET-hold", session_id="s"))
    [(hold,)] = user.sql("SELECT id FROM holds")
    user.run("holds", "deny", hold)
    user.use_warrant("## tool_calls\nallowed: bash, file_read\n")
    cut = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(time.time() + 1))
    time.sleep(1)
    user.hook(user.bash("echo KEEP", session_id="s"))
    assert b"FORGET" in user.stored_bytes()
    assert user.run("log", "prune", "--before", cut).stdout == "Entries removed: 3\n"
    assert (b"FORGET" in user.stored_bytes(), b"KEEP" in user.stored_bytes()) == (False, True)
    assert user.hook(user.bash("ls", session_id="s")) is None
    assert user.residents() == [resident]
    assert user.faults() == []
    assert user.run("log", "replay").stdout == "2 same, 0 different, 0 skipped.\n"


def test_text_that_another_program_holds_on_to_is_reported(user):
    fill(user, [1e9] * 5)
    with contextlib.closing(sqlite3.connect(user.ledger, isolation_level=None)) as other:
        other.execute("BEGIN")
        other.execute("SELECT * FROM head").fetchall()
        assert "still in the files" in user.run(*ALL).stderr
    assert user.run(*ALL).returncode == 0
    assert b"<no3>" not in user.stored_bytes()


@pytest.mark.parametrize(
    ("ages", "removed"),
    [
        ([300, -999, 200, 100, 5], 4),
        ([-999, -999, -999, 200, 5], 4),
        ([300, 10, 200, 100, 5, 4], 4),  # the clock was ahead then, but that day has come
        ([300, 5, 9999, 4], 1),  # a clock that was behind takes no recent entry with it
        ([300, 5, 4, 100], 1),
        ([300, -999], 1),
    ],
)
def test_a_wrong_clock_neither_stops_a_prune_nor_widens_it(user, ages, removed):
    fill(user, [time.time() - age * DAY for age in ages])
    assert user.run("log", "prune", "--before", "90d").stdout == f"Entries removed: {removed}\n"
    assert user.faults() == []


def test_a_prune_that_was_cut_short_verifies_and_is_finished_by_the_next(user, monkeypatch):
    fill(user, [1e9] * 2500)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(time, "sleep", lambda _: 1 / 0)
        prune.prune(store.Ledger(str(user.ledger.parent)), 1.5e9)
    assert user.faults() == []
    assert user.entries()[-2]["seq"] == 2500
    assert user.run("log", "prune", "--before", "1990-01-01").stdout == "Entries removed: 500\n"
    assert user.faults() == []


@pytest.mark.parametrize("resident", ["--no-resident", ""])
@pytest.mark.parametrize("before", ["2999-01-01", "90d"])
def test_a_really_full_disk(user, resident, before):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("mount namespaces are not available here")
    fill(user, [1e9] * 1536 + [time.time()] * 1536)
    script = """mount -t tmpfs -o size=8m none state && cp "$1" state
        call() { "$0" --state-dir state $RESIDENT < call; }
        call; call; cat /dev/zero > state/filler 2> /dev/null
        until call | grep -o "is full"; do :; done
        "$0" log prune --before $BEFORE --state-dir state && call
        "$0" log verify --state-dir state"""
    (user.project / "state").mkdir()
    (user.project / "call").write_bytes(user.bash("echo " + "x" * 3000, session_id="s"))
    command = ["unshare", "-rm", "sh", "-c", script, HOOK, user.ledger]
    result = user.run(hook=command, env={"RESIDENT": resident, "BEFORE": before})
    pattern = r"is full\nEntries removed: \d{4}\nThe ledger is intact"
    assert re.match(pattern, result.stdout), result.stdout + result.stderr


@pytest.mark.parametrize("view", [["--json"], ["-n", "9999"], ["replay", "--warrant", "none.md"]])
def test_a_reader_that_waits_holds_up_no_checkpoint(user, view):
    (user.project / "none.md").write_text("## tool_calls\nallowed: http\n")
    fill(user, [1e9] * 3000)
    with user.start("log", *view) as reader:
        assert reader.stdout.readline()
        user.decide(user.bash("ls"))
        assert user.sql("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]
        assert reader.poll() is None
        assert reader.stdout.read().count(b"\n") > 2900


def test_a_check_that_waits_holds_up_nothing_and_survives_a_prune(user):
    fill(user, [1e9] * 200 + [time.time()] * 50)
    with store.Ledger(str(user.ledger.parent)).reading() as connection:
        steps = check_chain(connection, None)
        assert next(steps) == []
        assert user.run("log", "prune", "--before", "90d").returncode == 0
        assert not any(steps)
