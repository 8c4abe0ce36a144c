import contextlib
import os
import resource
import sqlite3
import stat
import subprocess
import time

import pytest

from sigil_hook_cli import __version__, gate, stages
from sigil_hook_cli.ledger import chain, store
from tests.support.user import HOOK, code_of

UNAVAILABLE = "SIGIL_LEDGER_UNAVAILABLE"


def test_allows_denials_and_input_errors_are_recorded_but_not_excluded_tools(user):
    for payload in [user.bash("ls"), b"{", user.payload("TodoWrite", {}), user.payload("X", {})]:
        user.hook(payload)
    allowed, malformed, unclassified = user.entries()
    assert [each["verdict"] for each in (allowed, malformed)] == ["ALLOWED", "DENIED"]
    assert unclassified["code"] == "SIGIL_TOOL_UNCLASSIFIED"
    assert (allowed["program"], allowed["manifest"]["name"]) == (__version__, "claude-code")
    assert len(allowed["policy_hash"]) == len(allowed["call"]["binding_digest"]) == 64
    assert stat.S_IMODE(user.ledger.stat().st_mode) == 0o600
    assert stat.S_IMODE(user.ledger.parent.stat().st_mode) == 0o700
    assert user.sql("PRAGMA journal_mode") == [("wal",)]


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (gate, "load_settings"),
        (stages, "read_payload"),
        (gate, "classify"),
        (gate, "project"),
        (gate.local, "load_warrant"),
        (gate.local, "evaluate"),
        (stages.guard, "judge"),
        (gate, "record"),
        (chain, "append"),
        (store, "_sync_if_stale"),
    ],
)
def test_a_fault_at_any_step_denies(user, monkeypatch, module, step):
    assert user.code(user.bash("ls")) is None
    store.close_all()
    monkeypatch.setattr(module, step, lambda *_, **__: 1 / 0)
    assert user.code(user.bash("ls")) == "SIGIL_HOOK_INTERNAL"


@pytest.mark.parametrize("age", [61, -5])
def test_a_stale_ledger_is_synced_before_an_allow(user, monkeypatch, age):
    statements, later = [], time.time() + age
    with store.ledger_in(str(user.ledger.parent)).writing() as connection:
        connection.set_trace_callback(lambda statement: statements.append(statement))
    statements.clear()
    monkeypatch.setattr(time, "time", lambda: later + 1)
    assert user.code(user.bash("ls")) is None
    assert statements.index("PRAGMA synchronous = FULL") < statements.index("BEGIN IMMEDIATE")
    assert 0 <= time.time() - user.sql("SELECT synced FROM head")[0][0] < 60


def test_a_locked_ledger(user):
    user.hook(user.bash("ls"))
    with contextlib.closing(sqlite3.connect(user.ledger)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "keeps it locked" in user.hook(user.bash("ls"))
        assert user.hook(user.payload("AskUserQuestion", {})) is None
    assert user.hook(user.bash("ls")) is None


def test_writes_that_fail_lose_nothing(user):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    user.hook(user.bash("ls"))
    denial = user.hook(user.bash("echo " + "x" * 50_000), preexec_fn=no_room)
    assert (code_of(denial), "full" in denial) == (UNAVAILABLE, True)
    assert len(user.entries()) == 1
    assert user.run("log", "verify").returncode == 0


@pytest.mark.parametrize(("change", "cause"), [("size=1m", "is full"), ("ro", "writable")])
def test_a_really_full_or_read_only_disk(user, change, cause):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("mount namespaces are not available here")
    script = """mount -t tmpfs -o size=1m none state && "$0" --state-dir state < call
        mount -o "remount,$1" state; cat /dev/zero > state/filler
        "$0" --state-dir state < call
        mount -o remount,rw,size=9m state; "$0" log verify --state-dir state >&2"""
    (user.project / "state").mkdir()
    (user.project / "call").write_bytes(user.bash("ls"))
    result = user.run(hook=["unshare", "-rm", "sh", "-c", script, HOOK, change])
    assert UNAVAILABLE in result.stdout
    assert cause in result.stdout
    assert "intact. Entries: 1" in result.stderr


@pytest.mark.parametrize("content", [b"", b"not a database" * 999])
def test_a_corrupt_ledger_denies_until_it_is_reset(user, content):
    user.hook(user.bash("ls"))
    user.ledger.write_bytes(content)
    assert "sigil-hook log reset" in user.hook(user.bash("ls"))
    assert user.run("log", "reset", stdin=b"y\n").returncode == 1
    assert user.run_on_terminal("log", "reset", typed="y\n")[0] == 0
    assert user.hook(user.bash("ls")) is None
    reset, _ = user.entries()
    with open(reset["set_aside"], "rb") as aside:
        assert aside.read() == content


def test_a_resident_follows_a_ledger_that_is_deleted_or_reset(user):
    user.warm_up()
    user.hook(user.bash("echo 1"))
    os.unlink(user.ledger)
    user.hook(user.bash("echo 2"))
    assert len(user.entries()) == 1
    user.run_on_terminal("log", "reset", typed="y\n")
    user.hook(user.bash("echo 3"))
    assert [entry["verdict"] for entry in user.entries()] == ["EVENT", "ALLOWED"]
    assert user.run("log", "verify").returncode == 0


@pytest.mark.parametrize("is_new", [True, False])
def test_a_disk_without_shared_memory_is_named(user, is_new):
    """Like many network disks, a FUSE mount with direct I/O refuses to map a file."""
    mount = "bindfs -o direct_io real state"
    for name in ("real", "state"):
        (user.project / name).mkdir()
    if user.run(hook=["sh", "-c", f"unshare -rm sh -c '{mount} && umount state'"]).returncode:
        pytest.skip("bindfs cannot mount here")
    if not is_new:
        user.hook(user.bash("ls"), "--state-dir", "real")
    script = f'{mount}; "$0" --state-dir state; umount -l state'
    result = user.run(hook=["unshare", "-rm", "sh", "-c", script, HOOK], stdin=user.bash("ls"))
    assert UNAVAILABLE in result.stdout
    assert "network disk" in result.stdout


def test_a_ledger_from_a_later_release_is_left_alone(user):
    user.hook(user.bash("ls"))
    user.sql("PRAGMA user_version = 99")
    assert "Upgrade" in user.hook(user.bash("ls"))
