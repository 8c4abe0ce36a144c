"""What the store keeps, refuses and lets go."""

import contextlib
import hashlib
import os
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sigil_hook_cli.backups.model import (
    MAX_BYTES,
    Cause,
    Item,
    ItemKind,
    Label,
    Plan,
    Ready,
    TooLarge,
)
from sigil_hook_cli.backups.storage import store_bytes, store_clock
from sigil_hook_cli.backups.store import Damaged, Store
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.settings.load import BackupSettings
from tests.support.stored import LARGE, contents, ids, save
from tests.support.user import ROOT

both_sizes = pytest.mark.parametrize("size", [5000, LARGE])


@pytest.fixture
def store(tmp_path):
    with contextlib.closing(Store(str(tmp_path / "state"))) as store:
        yield store


@pytest.fixture
def new(tmp_path):
    def new(size=100, name="file"):
        (tmp_path / name).write_bytes(os.urandom(size))
        return tmp_path / name

    return new


def sql(store, statement):
    with contextlib.closing(sqlite3.connect(f"{store.folder}/index.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def large_files(store):
    return list(Path(store.folder, "contents").iterdir())


def test_reading_makes_no_store(store):
    assert (store.backups(), store.items(1), store.holding("/"), store.size()) == ([], [], [], 0)
    assert save(store, "/no/such/file", "/dev/null/below", "/a\0b") is None
    assert not os.path.exists(store.folder)


def test_any_name_and_only_what_holds_something(store, new, tmp_path):
    odd = new(name=os.fsdecode(b"\xff\n'"))
    (tmp_path / "link").symlink_to(os.fsdecode(b"\xfe"))
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    backup = save(store, *tmp_path.iterdir(), tmp_path, tmp_path / "loop/x", "/dev/zero")
    found = [(item.kind, item.text) for item in store.items(backup)]
    assert found == [("folder", ""), ("link", "\udcfe"), ("link", "loop"), ("file", "")]
    assert contents(store, backup) == {odd.name: odd.read_bytes()}
    assert store.holding(str(tmp_path)) == store.holding(str(odd)) == [backup]
    assert store.holding(str(tmp_path / "lin")) == []


def test_owner_only_and_each_content_once(store, new):
    path = new(LARGE)
    copy, umask = shutil.copy(path, f"{path}2"), os.umask(0o277)
    try:
        save(store, path, copy)
        save(store, path)
    finally:
        os.umask(umask)
    assert (len(large_files(store)), path.stat().st_nlink) == (1, 1)
    for each in [Path(store.folder), *Path(store.folder).rglob("*")]:
        assert each.stat().st_mode & 0o777 == (0o700 if each.is_dir() else 0o600)


def test_a_huge_sparse_file(store, tmp_path):
    with open(tmp_path / "disk", "wb") as file:
        for offset in (5, 2**39 + 4090):
            os.pwrite(file.fileno(), b"some data", offset)
        file.truncate(2**40 + 3)
    [item] = store.items(save(store, tmp_path / "disk"))
    assert item.size == 2**40 + 3 and store.size() < 2**20
    with open(tmp_path / "back", "w+b", buffering=0) as file:
        store.write_to(item, file.fileno())
        assert os.pread(file.fileno(), 9, 2**39 + 4090) == b"some data"
        os.pwrite(file.fileno(), bytes(9000), 2**30)  # zeros are the same as a hole
        assert store.matches(item, file.name)
        os.pwrite(file.fileno(), b"x", 2**31)
        assert not store.matches(item, file.name)


@pytest.mark.parametrize("size", [0, LARGE, 20 * 2**20])
def test_zeros_come_back(store, tmp_path, size):
    data = bytes(size) + b"x" + bytes(size // 3)
    (tmp_path / "file").write_bytes(data)
    assert contents(store, save(store, tmp_path / "file")) == {"file": data}


def test_a_file_that_shrinks_is_stored_as_it_was_read(store, new, monkeypatch):
    path, read = new(3 * 2**20), store_bytes.read
    monkeypatch.setattr(store_bytes, "clone_into", lambda *_: False)
    monkeypatch.setattr(store_bytes, "read", lambda *x: (read(*x), os.truncate(path, 5))[0])
    [item] = store.items(save(store, path))
    assert item.digest == hashlib.sha256(b"".join(store.chunks(item))).hexdigest()


@both_sizes
def test_damage_is_found_and_the_next_save_mends_it(store, new, size):
    path = new(size)
    first = save(store, path)
    sql(store, "UPDATE contents SET data = x'00' WHERE data NOT NULL")
    for file in large_files(store):
        file.write_bytes(b"x" * size)
    with pytest.raises(Damaged):
        contents(store, first)
    assert contents(store, save(store, path)) == contents(store, first)
    assert len(large_files(store)) == (size == LARGE)


def test_past_a_limit_nothing_stays(store, new, tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(MAX_BYTES)
        if not hasattr(os, "posix_fallocate"):
            pytest.skip("files cannot be allocated here")
        os.posix_fallocate(file.fileno(), 0, MAX_BYTES)
    paths = [new(LARGE), tmp_path / "huge"]
    with pytest.raises(TooLarge, match="512 MiB"):
        save(store, *paths)
    with pytest.raises(TooLarge, match="4 s"):
        save(store, paths[0], deadline=0)
    assert (ids(store), large_files(store), sql(store, "SELECT * FROM contents")) == ([], [], [])
    assert list(contents(store, save(store, *paths, required=False))) == ["file"]
    paths[1].unlink()


def test_a_file_that_cannot_be_read(store, new, tmp_path):
    too_deep = f"{tmp_path}{'/.' * 3000}/file"  # not even root can open this
    with pytest.raises(Denial, match=r"cannot be read.*\[backups\]"):
        save(store, new(), too_deep)
    assert ids(store) == []
    assert len(store.items(save(store, new(), too_deep, required=False))) == 1


def test_a_newer_corrupt_or_deleted_store(store, new):
    save(store, new())
    sql(store, "PRAGMA user_version = 2")
    store.close()
    with pytest.raises(Denial, match="newer sigil-hook"):
        save(store, new())
    Path(store.folder, "index.db").write_bytes(b"rubbish" * 999)
    with pytest.raises(Denial, match=r"corrupt\. Move that folder away"):
        save(store, new())
    for _ in range(2):  # the second time it is open
        shutil.rmtree(store.folder)
        backup = save(store, new(LARGE))
        assert ids(Store(os.path.dirname(store.folder))) == [backup]


@both_sizes
def test_forget_erases_what_no_other_backup_has(store, new, size):
    secret, shared = new(size, "secret-name"), new(size, "shared")
    first, second = save(store, secret, shared), save(store, shared)
    store.forget(first)
    stored = b"".join(x.read_bytes() for x in Path(store.folder).rglob("*") if x.is_file())
    assert secret.read_bytes()[-40:] not in stored and b"secret-name" not in stored
    assert (ids(store), contents(store, second)) == ([second], {"shared": shared.read_bytes()})


@pytest.mark.parametrize("size", [200_000, LARGE])
def test_the_oldest_go_background_first_and_none_of_the_last_hour(store, new, size):
    expired, old = save(store, new(size), hours=400, days=99), save(store, new(size), hours=9)
    assert expired not in ids(store)
    newer = save(store, new(size), hours=8)
    save(store, new(size), hours=2, cause=Cause.BACKGROUND)
    recent = save(store, new(size), hours=0.9, max_gb=size * 3.8e-9)
    assert ids(store) == [recent, newer, old]
    with store.in_use():
        during = save(store, new(), max_gb=1e-9)
    assert len(ids(store)) == 4
    store.close()
    before = store.size()
    assert [save(store, new(), max_gb=1e-9, days=1e-9), during, recent] == ids(store)
    store.close()
    assert store.size() < before - size


def test_backups_age_by_time_that_passes_and_not_by_the_date(store, new, monkeypatch):
    first, real = save(store, new()), time.time
    monkeypatch.setattr(time, "time", lambda: real() + 1e9)
    save(store, new(), max_gb=1e-9)
    monkeypatch.setattr(store_clock, "_boot", lambda: "another")
    save(store, new())
    assert first in ids(store)
    monkeypatch.setattr(time, "time", lambda: real() - 1e9)
    uptime = time.clock_gettime
    monkeypatch.setattr(time, "clock_gettime", lambda clock: uptime(clock) + 15 * 86400)
    assert [save(store, new())] == ids(store)


def test_a_background_save_adds_only_news_and_stays_while_current(store, new, monkeypatch):
    paths, real = [new(LARGE, "large"), new()], time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: real() + 10**10)  # the files have settled
    first = save(store, *paths, cause=Cause.BACKGROUND, hours=400)
    with monkeypatch.context() as patch:
        patch.delattr(store_bytes, "read")
        assert save(store, *paths, cause=Cause.BACKGROUND) is None
    assert ids(store) == [first]
    second = save(store, paths[0], new(101), cause=Cause.BACKGROUND)
    store.forget(first)
    assert contents(store, second) == {path.name: path.read_bytes() for path in paths}


def test_a_file_that_just_changed_is_not_trusted_by_its_stamp(store, new):
    path = new(LARGE)
    first = save(store, path, cause=Cause.BACKGROUND)
    assert sql(store, "SELECT stamp FROM items") == [(None,)]
    assert save(store, path, cause=Cause.BACKGROUND) is None
    assert (ids(store), len(large_files(store))) == ([first], 1)


@both_sizes
def test_gits_items_may_share_a_path(store, size):
    ready = [Ready(Item(ItemKind.REF, "/r", text=text), bytes(size)) for text in "ba"]
    label = Label(Cause.UNDO, time.time(), "/r", "\ud800", "\udcff")
    items = store.items(store.save(label, Plan(ready=ready), BackupSettings()))
    assert [(x.text, b"".join(store.chunks(x))) for x in items] == [(x, bytes(size)) for x in "ba"]
    assert store.backups()[0].label == label


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_a_forked_child(store, new):
    paths = [new(LARGE, "large"), new()]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: save(store, *paths), range(30)))
    if not (child := os.fork()):
        try:
            time.sleep(0.1)
            save(store, *paths)
        finally:
            os._exit(0)
    store.close()
    os.waitpid(child, 0)
    assert [len(contents(store, backup)) for backup in ids(store)] == [2] * 31
    assert len(large_files(store)) == 1


def test_a_store_of_format_1_opens(store, new):
    shutil.copytree(ROOT / "golden/backups-format-1", store.folder)
    [backup] = store.backups()
    assert (backup.entry, backup.label.call) == (7, "rm -rf notes")
    assert [item.kind for item in store.items(1)] == ["folder", "link", "file", "file"]
    expected = {"todo.md": b"mine\n", "zeros": b"start" + bytes(LARGE)}
    assert contents(store, 1) == expected
    assert save(store, new(), days=1e6) == 2
    assert contents(store, 1) == expected


def test_a_content_may_move_between_the_index_and_a_file(store, new):
    paths = [new(250_000, str(number)) for number in range(140)]
    first = save(store, *paths)
    assert len(large_files(store)) == 5
    second = save(store, *paths[::-1])
    assert contents(store, first) == {path.name: path.read_bytes() for path in paths}
    store.forget(first)
    store.forget(second)
    assert (large_files(store), sql(store, "SELECT * FROM totals")) == ([], [(0,)])
