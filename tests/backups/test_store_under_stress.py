"""The store under kills, on a full disk, and with many sessions at once."""

import contextlib
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigil_hook_cli.backups.store import Store
from tests.support.stored import LARGE, contents, ids, save, save_for_ever, seeded_files
from tests.support.user import HOOK, ROOT


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_200_kills_during_saving_and_eviction(tmp_path):
    state, chance, store = tmp_path / "state", random.Random(1), Store(str(tmp_path / "state"))
    interrupted = 0
    for kill in range(200):
        ours, theirs = os.pipe()
        if not (child := os.fork()):
            try:
                save_for_ever(str(state), tmp_path, kill * 1000, theirs)
            finally:
                os._exit(1)
        os.close(theirs)
        time.sleep(chance.uniform(0.003, 0.08))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        with open(ours) as report:
            promised = set(map(int, report))
        assert promised <= set(ids(store))
        for backup in ids(store):
            found = contents(store, backup)
            assert found == seeded_files(int(found["seed"]))
        interrupted += bool(store._index.rows("SELECT 1 FROM backups WHERE claim NOT NULL"))
        for backup in promised:
            store.forget(backup)
    assert interrupted > 10
    for backup in [save(store, tmp_path / "seed"), *ids(store)]:
        store.forget(backup)
    assert os.listdir(state / "backups/contents") == []
    with contextlib.closing(sqlite3.connect(state / "backups/index.db")) as index:
        assert index.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        left = "SELECT count(*) FROM contents UNION SELECT room_of_files FROM totals"
        assert index.execute(left).fetchall() == [(0,)]


@pytest.mark.parametrize("flags", [[], ["--no-resident"]])
def test_every_allow_of_eight_sessions_has_its_backup(user, flags):
    def session(number):
        path, versions = user.project / f"file-{number}", []
        for turn in range(4):
            versions.append((path.name, random.Random(turn).randbytes(LARGE if turn % 2 else 99)))
            path.write_bytes(versions[-1][1])
            assert user.hook(user.bash(f"rm {path.name}", session_id=f"s{number}"), *flags) is None
        return versions

    with ThreadPoolExecutor(8) as pool:
        expected = sorted(each for versions in pool.map(session, range(8)) for each in versions)
    store = Store(str(user.ledger.parent))
    calls = [backup for backup in store.backups() if backup.label.cause == "call"]
    assert sorted(each for x in calls for each in contents(store, x.id).items()) == expected
    assert sorted(backup.entry for backup in calls) == list(range(1, 33))


def on_a_small_disk(user, script, *arguments):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("mount namespaces are not available here")
    (user.project / "state").mkdir()
    script = f"mount -t tmpfs -o size=16m none state\n{script}"
    command = ["unshare", "-rm", "sh", "-c", script, *arguments]
    return user.run(hook=command, env={"PYTHONPATH": str(ROOT)})


@pytest.mark.parametrize(("change", "cause"), [("size=2m", "undo --forget"), ("ro", "writable")])
def test_a_full_or_read_only_store_denies(user, change, cause):
    (user.project / "data").write_bytes(os.urandom(3_000_000))
    (user.project / "call").write_bytes(user.bash("rm data"))
    script = """mkdir own; ln -s ../state own/backups; mount -o "remount,$1" state
        "$0" --state-dir own < call; find state/contents -type f | wc -l
        mount -o remount,rw,size=12m state; "$0" --state-dir own < call; echo done"""
    denial, *rest = on_a_small_disk(user, script, HOOK, change).stdout.split("\n")
    assert "SIGIL_BACKUP_FAILED" in denial and cause in denial
    assert [line.strip() for line in rest if line] == ["0", "done"]


FILL_THE_DISK = """
import os, pathlib, sys
from sigil_hook_cli.backups.store import Store
from sigil_hook_cli.core.verdicts import Denial
from tests.support.stored import *

def files(count):
    for number in range(count):
        pathlib.Path(str(number)).write_bytes(os.urandom(int(sys.argv[1])))
    return [os.path.abspath(str(number)) for number in range(count)]

def fill():
    os.system("cat /dev/zero >> state/filler 2> /dev/null")

store, each = Store("state"), 900_000 // int(sys.argv[1])
recent = save(store, *files(each))
secret = pathlib.Path("0").read_bytes()[-40:]
old = [save(store, *files(each), hours=9) for _ in range(5)]
fill()
try:
    save(store, *files(each * 19))
except Denial:
    print("hopeless", ids(store) == [*old[::-1], recent])
fill()
last = save(store, *files(each))
print("evicted", old[0] not in ids(store), len(contents(store, last)) == each)
store.close()
fill()
store.forget(recent)
stored = b"".join(x.read_bytes() for x in pathlib.Path(store.folder).rglob("*") if x.is_file())
print("erased", secret not in stored, all(contents(store, x) for x in ids(store)))
"""


@pytest.mark.parametrize("size", [3000, 100_000, LARGE])
def test_a_full_disk_is_met_by_eviction_and_forget_still_works(user, size):
    result = on_a_small_disk(user, '"$0" -c "$1" $2', sys.executable, FILL_THE_DISK, str(size))
    assert result.stdout == "hopeless True\nevicted True True\nerased True True\n", result.stderr
