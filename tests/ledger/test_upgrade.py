"""A ledger that sigil-hook 0.1.0 wrote opens whole, and goes on in format 2."""

import contextlib
import json
import shutil
import signal
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.ledger import holds, store
from tests.support.user import ROOT

OLD = ROOT / "golden/ledger-0.1.0"
ABOUT = json.loads((OLD / "about.json").read_text())
HOLDS = ABOUT["holds"]
LOG = [json.loads(line) for line in (OLD / "log.jsonl").read_text().splitlines()]
# Runs the program at the fixture's time, and dies as SQLite starts the statement of that number.
AT_THAT_TIME = f"""
import itertools, os, sqlite3, sys, time
time.time = lambda: {ABOUT["clock"] + 60}
connect, count, fatal = sqlite3.connect, itertools.count(1), int(os.environ.get("DIE_AT", 0))
def dying(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda _: next(count) == fatal and os.kill(os.getpid(), 9))
    return connection
sqlite3.connect = dying
"""
COMMANDS = [sys.executable, "-c", AT_THAT_TIME + "from sigil_hook_cli.launcher import main; main()"]
UPGRADE = "from sigil_hook_cli.ledger.store import *\nwith Ledger(sys.argv[1]).writing(): pass"


@pytest.fixture(autouse=True)
def old_ledger(user, monkeypatch):
    """The old file in the user's state folder, a minute after it was written."""
    user.ledger.parent.mkdir(parents=True)
    shutil.copy(OLD / "ledger.db", user.ledger)
    user.use_warrant((OLD / "warranty.md").read_text())
    monkeypatch.setattr(time, "time", lambda: ABOUT["clock"] + 60)


def repeat(user, name):
    """Repeat a held call. Returns its denial, or None."""
    outcome = user.decide(json.dumps(HOLDS[name]["payload"]).encode()).outcome
    return outcome if isinstance(outcome, Denial) else None


def faults(user, *flags):
    return json.loads(user.run("log", "verify", "--json", *flags, hook=COMMANDS).stdout)["faults"]


def upgrade(user):
    assert user.code(user.bash("ls")) is None
    assert user.sql("PRAGMA user_version") == [(2,)]


def test_reading_changes_nothing(user):
    assert user.entries() == LOG
    assert faults(user, "--head", ABOUT["heads"][0]) == []
    assert HOLDS["approved"]["id"] in user.run("holds", "list", hook=COMMANDS).stdout
    assert user.ledger.read_bytes() == (OLD / "ledger.db").read_bytes()


def test_entries_heads_and_counters_survive(user):
    rows = user.sql("SELECT * FROM entries")
    upgrade(user)
    assert user.sql("SELECT * FROM entries_1") == rows
    *old, event, new = user.entries()
    assert (old, event["event"], new["seq"]) == (LOG, "upgrade", LOG[-1]["seq"] + 2)
    assert [faults(user, "--head", head) for head in ABOUT["heads"]] == [[], []]
    assert user.entries("--tool", "Bash", "-n", "2") == [LOG[-1], new]
    assert user.entries("--verdict", "pending") == [e for e in LOG if e["verdict"] == "PENDING"]
    spent = sum((e["session"], e["verdict"]) == ("first", "ALLOWED") for e in LOG)
    codes = [user.code(user.bash("ls", session_id="first")) for _ in range(13 - spent)]
    assert codes == [None] * (12 - spent) + ["SIGIL_LOOP_LIMIT_EXCEEDED"]
    assert faults(user) == []


@pytest.mark.parametrize("is_pruned", [False, True])
def test_each_open_hold_releases_its_call_once(user, is_pruned):
    if is_pruned:
        assert user.run("log", "prune", "--before", "2999-01-01", hook=COMMANDS).returncode == 0
        assert not user.sql("SELECT * FROM sqlite_master WHERE name = 'entries_1'")
    assert repeat(user, "pending").hold_id == HOLDS["pending"]["id"]
    with store.ledger_in(str(user.ledger.parent)).writing() as connection:
        assert holds.resolve(connection, HOLDS["pending"]["id"], "approved", time.time())
    released = {name for name in HOLDS if repeat(user, name) is None}
    assert released == HOLDS.keys() - {"used", "denied"}
    assert all(repeat(user, name) for name in HOLDS)
    assert faults(user) == []


@pytest.mark.parametrize(
    ("name", "link", "target"),
    [
        ("approved with a link to come", "/home/dev/project/build", "/srv/data"),
        ("approved deletion", "{home}/Documents", "{home}/.config/sigil-hook"),
    ],
)
def test_an_old_hold_does_not_cover_a_new_kind_of_reason(user, monkeypatch, name, link, target):
    links = {link.format(home=user.home): target.format(home=user.home)}
    with monkeypatch.context() as disk:  # the fixture's folders are not on this one
        disk.setattr(Resolver, "_link_target", lambda _, path: links.get(path))
        assert repeat(user, name).hold_id != HOLDS[name]["id"]
    assert repeat(user, name) is None


def test_an_old_binding_is_keyed_too(user):
    bindings = [binding for [binding] in user.sql("SELECT binding FROM holds")]
    upgrade(user)
    store.close_all()
    assert not any(binding.encode() in user.stored_bytes() for binding in bindings)
    payload = HOLDS["approved by the Warrant"]["payload"] | {"tool_input": {"password": "other"}}
    assert user.code(json.dumps(payload).encode()) == "SIGIL_CONSENSUS_HOLD_REQUIRED"


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize(
    ("name", "change"),
    [
        *((name, "state = 'approved'") for name in ("pending", "used", "denied")),
        ("approved", "expires = expires + 1e6"),
    ],
)
def test_the_upgrade_launders_no_hold(user, is_upgraded, name, change):
    if is_upgraded:
        upgrade(user)
    user.sql(f"UPDATE holds SET {change} WHERE id = ?", HOLDS[name]["id"])
    assert [HOLDS[name]["id"] in fault for fault in faults(user)] == [True]
    assert repeat(user, name)
    assert [HOLDS[name]["id"] in fault for fault in faults(user)] == [True]


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize(
    "change", ["UPDATE counters SET total = total - 1", "DELETE FROM counters"]
)
def test_the_upgrade_launders_no_counter(user, is_upgraded, change):
    if is_upgraded:
        upgrade(user)
    user.sql(change + " WHERE name LIKE '%/task:%' AND total + 0 > 3")
    assert [fault[:8] for fault in faults(user)] == ["Counter "]
    upgrade(user)
    assert [fault[:8] for fault in faults(user)] == ["Counter "]


def test_an_upgrade_can_be_killed_at_any_statement(user):
    command = [sys.executable, "-c", AT_THAT_TIME + UPGRADE, user.ledger.parent]
    kills = 0
    while user.sql("PRAGMA user_version") == [(1,)]:
        assert len(user.stored_entries()) == len(LOG)
        kills += 1
        assert user.run(hook=command, env={"DIE_AT": str(kills)}).returncode == -signal.SIGKILL
    assert kills > 15
    assert user.entries()[:-1] == LOG
    assert repeat(user, "approved") is None
    assert faults(user, "--head", ABOUT["heads"][1]) == []


def test_first_calls_that_race_upgrade_once(user):
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(user.hook, [user.bash("ls")] * 6)) == [None] * 6
    assert [each["verdict"] for each in user.entries()[len(LOG) :]] == ["EVENT"] + ["ALLOWED"] * 6


def test_a_program_of_format_1_with_the_file_open_can_add_no_entry(user):
    insert = "INSERT INTO entries VALUES (?, 1.0, 's', 'Bash', 'ALLOWED', '{}', '', '')"
    with contextlib.closing(sqlite3.connect(user.ledger)) as old:
        old.execute(insert, (99,))
        old.rollback()
        changed = user.ledger.stat().st_ctime_ns
        upgrade(user)
        assert user.ledger.stat().st_ctime_ns != changed  # which makes it look at the version
        with pytest.raises(sqlite3.OperationalError):
            old.execute(insert, (99,))


def test_replay_tells_a_newer_guard_from_a_real_difference(user):
    upgrade(user)
    result = user.run("log", "replay", "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["different"]) == (0, 0)
    changed = {each["call"] for each in report["changes"]}
    assert changed >= {"if false; then rm -rf ~; fi", "tmux send-keys 'rm -rf ~' Enter"}
    assert "changed by a newer program" in user.run("log", "replay").stdout
    user.sql("UPDATE entries_1 SET body = replace(body, 'make test', 'rm -rf ~')")
    user.sql("UPDATE entries_1 SET verdict = 'ALLOWED' WHERE body LIKE '%BLOCKED_COMMAND%'")
    result = user.run("log", "replay", "--json")
    assert (result.returncode, json.loads(result.stdout)["different"]) == (1, 2)


def test_an_entry_cannot_hide_behind_an_old_ones_number(user):
    upgrade(user)
    user.sql("INSERT INTO entries SELECT *, NULL FROM entries_1 WHERE seq = 6")
    assert "Entry 6 was added out of turn." in faults(user)


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_old_credentials_stay_stored_and_are_shown_masked(user, is_upgraded):
    for table, column in (("entries", "body"), ("holds", "shown")):
        planting = f"""replace({column}, '"command":"', '"command":"PASSWORD=hunter22 ')"""
        user.sql(f"UPDATE {table} SET {column} = {planting}")
    [(seq,)] = user.sql("SELECT min(seq) FROM entries WHERE instr(body, 'hunter22')")
    if is_upgraded:
        upgrade(user)
    for command in (["log", "--json"], ["log"], ["log", seq], ["holds", "list", "--json"]):
        shown = user.run(*command, hook=COMMANDS).stdout
        assert "PASSWORD=00000000" in shown and "hunter22" not in shown
    assert b"hunter22" in user.ledger.read_bytes()
