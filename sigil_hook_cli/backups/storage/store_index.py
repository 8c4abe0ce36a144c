"""The store's index: its tables, its connection, and what is said when it cannot be used."""

import contextlib
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from typing import Any

from sigil_hook_cli.core import database, reserve
from sigil_hook_cli.core import database_faults as faults
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial

VERSION = 1
HAS_DIGEST = "tail = substr(?1, -8) AND digest = ?1"
ADD_ROOM = "UPDATE totals SET room_of_files = room_of_files + ?"
SWITCH_OFF = "set enabled = false under [backups]"
# The reserve has room for a deletion, and for the index to take in its whole journal.
_LEAST_RESERVE_BYTES, _MAX_RESERVE_BYTES, _RESERVE_STEP_BYTES = 2**19, 5 * 2**20, 2**17
_SYNC_DELAY_SECONDS = 0.5
_LEAST_WAIT_SECONDS = 0.25
# Paths and other outside text are BLOBs, since they need not be UTF-8.
_TABLES = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE backups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    claim TEXT,  -- NULL if it is whole; else a file that its writer locks, or '' once it is doomed
    kept REAL NOT NULL,  -- what its age counts from, on the store's own clock
    cause TEXT NOT NULL,
    time REAL NOT NULL,
    project BLOB NOT NULL,
    session BLOB,
    call BLOB NOT NULL,
    entry INTEGER,
    files INTEGER NOT NULL DEFAULT 0,
    size INTEGER NOT NULL DEFAULT 0,
    is_undone INTEGER NOT NULL DEFAULT 0
);
-- As if a save had been killed, so that the first one sweeps up after any index that was deleted.
INSERT INTO backups (id, claim, kept, cause, time, project, call) VALUES (0, '', 0, '', 0, '', '');
CREATE INDEX unfinished ON backups (claim) WHERE claim IS NOT NULL;
CREATE INDEX by_age ON backups (kept);
CREATE INDEX background_by_age ON backups (kept) WHERE cause = 'background';
CREATE INDEX background_by_project ON backups (project) WHERE cause = 'background';
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    backup INTEGER NOT NULL,
    kind TEXT NOT NULL,
    path BLOB NOT NULL,
    mode INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL,
    size INTEGER NOT NULL,
    content INTEGER,
    text BLOB NOT NULL,
    stamp TEXT  -- in a background save: while the file has this stamp, it is unchanged
);
CREATE INDEX by_backup ON items (backup);
CREATE INDEX by_path ON items (path, backup);
CREATE INDEX by_content ON items (content);
CREATE TABLE contents (
    id INTEGER PRIMARY KEY,
    tail TEXT NOT NULL,  -- the end of the digest
    digest TEXT NOT NULL,
    size INTEGER NOT NULL,
    room INTEGER NOT NULL,  -- the bytes that it takes on the disk
    file TEXT,  -- either its name in contents/,
    data BLOB  -- or the content itself
);
-- A few digits find a content, and keep small an index in which each new one lands anywhere.
CREATE INDEX by_digest ON contents (tail);
CREATE INDEX by_file ON contents (file) WHERE file IS NOT NULL;
CREATE INDEX by_size ON contents (size) WHERE file IS NOT NULL;
CREATE TABLE totals (room_of_files INTEGER NOT NULL);
INSERT INTO totals VALUES (0);
CREATE TABLE clock (id INTEGER PRIMARY KEY, now REAL, boot TEXT, uptime REAL, wall REAL);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Full(Denial):
    """The store's disk has no room."""


class Index(database.Database):
    def __init__(self, folder: str) -> None:
        super().__init__(os.path.join(folder, "index.db"), VERSION)
        self.folder = folder
        self.contents = os.path.join(folder, "contents")
        self._reserve = os.path.join(folder, "reserve")
        self._page_bytes = 0
        self._growth = _RESERVE_STEP_BYTES  # since the reserve was last seen to
        self._sync_timer: threading.Timer | None = None
        with _forking:
            _indexes.add(self)

    @contextlib.contextmanager
    def writing(self, deadline: float = float("inf")) -> Iterator[sqlite3.Connection]:
        """Open a transaction. Even past the deadline, it waits out another's brief one."""
        with self.connected(max(deadline, time.monotonic() + _LEAST_WAIT_SECONDS)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        """Turn an error of the store's other files into a denial too."""
        try:
            yield
        except OSError as error:
            self.explain(error)
            raise

    def rows(self, query: str, *values: object) -> list[Any]:
        """Run a query. A store that is not there has no rows, and is not made."""
        if not self.exists():
            return []
        try:
            with self.connected() as connection:
                return connection.execute(query, values).fetchall()
        except Full:  # even a reader needs room, for the journal's index
            self.release_reserve()
            with self.connected() as connection:
                return connection.execute(query, values).fetchall()

    def room(self) -> int:
        """Return the bytes that backups take, which leaves out the journal and the reserve."""
        with self.connected() as connection:
            [files] = connection.execute("SELECT total(room_of_files) FROM totals").fetchone()
            return self._bytes(connection) + int(files)

    def fold_journal(self, *, erase: bool = False) -> bool:
        """Move the journal into the index, which then shrinks. Tell whether nobody hindered it."""
        with self.connected() as connection:
            mode = "TRUNCATE" if erase else "PASSIVE"
            return not connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0]

    def keep_reserve(self) -> None:
        self._growth = 0
        with contextlib.suppress(Denial), self.connected() as connection:
            wanted = min(_LEAST_RESERVE_BYTES + self._bytes(connection), _MAX_RESERVE_BYTES)
            reserve.keep(self._reserve, wanted)

    def note_growth(self, size: int) -> None:
        self._growth += size
        if self._growth >= _RESERVE_STEP_BYTES:
            self.keep_reserve()

    def release_reserve(self) -> None:
        reserve.release(self._reserve)

    def sync_soon(self) -> None:
        """Have the journal reach the disk shortly, while no call waits for it."""
        if self._sync_timer is None:
            self._sync_timer = timer = threading.Timer(_SYNC_DELAY_SECONDS, self._sync)
            timer.daemon = True
            timer.start()

    def close(self) -> None:
        if timer := self._sync_timer:
            timer.cancel()
            self._sync()
        super().close()

    def unavailable(self, cause: str) -> Denial:
        remedy = {
            faults.FULL: ". Free some space, or delete backups with `sigil-hook undo --forget`",
            faults.CORRUPT: ". Move that folder away, and a new one is started",
        }.get(cause, "")
        message = (
            f"The backup store {self.folder} cannot be used: {cause}{remedy}."
            f" To go on without backups, {SWITCH_OFF}."
        )
        # SQLite reports a spent quota as a failing disk.
        kind = Full if cause in (faults.FULL, faults.FAILING) else Denial
        return kind(Code.BACKUP_FAILED, message)

    def make_folders(self) -> None:
        for folder in (os.path.dirname(self.folder), self.folder, self.contents):
            if not os.path.isdir(folder):
                os.makedirs(folder, mode=0o700, exist_ok=True)
                os.chmod(folder, 0o700)  # whatever the umask

    def _create(self) -> None:
        self.make_folders()
        database.create(self.path, _TABLES)
        for name in os.listdir(self.folder):
            if name.endswith((".aside-wal", ".aside-shm")):  # the journal of a deleted index
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(os.path.join(self.folder, name))

    def _prepare(self, connection: sqlite3.Connection) -> None:
        [self._page_bytes] = connection.execute("PRAGMA page_size").fetchone()
        connection.execute("PRAGMA temp_store = MEMORY")  # or contents could reach a temp folder
        connection.execute("PRAGMA cache_spill = OFF")  # transactions are of bounded size
        if os.stat(self.folder).st_mode & 0o077:  # as after a careless copy
            os.chmod(self.folder, 0o700)

    def _bytes(self, connection: sqlite3.Connection) -> int:
        return int(connection.execute("PRAGMA page_count").fetchone()[0]) * self._page_bytes

    def _sync(self) -> None:
        self._sync_timer = None
        # SQLite keeps no lock on this file, so closing it drops none.
        with contextlib.suppress(OSError), open(f"{self.path}-wal", "rb") as journal:
            os.fsync(journal.fileno())


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def decoded(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


_indexes: weakref.WeakSet[Index] = weakref.WeakSet()
_forking = threading.Lock()
_paused: list[Index] = []


def _before_fork() -> None:
    """Close every index. In a child, SQLite would count on locks that only the parent holds."""
    _forking.acquire()
    for index in list(_indexes):
        index._lock.acquire()
        _paused.append(index)
        index._close()


def _after_fork() -> None:
    while _paused:
        index = _paused.pop()
        index._sync_timer = None  # a child has no such thread
        index._lock.release()
    _forking.release()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
