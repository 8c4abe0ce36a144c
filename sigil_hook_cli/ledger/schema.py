"""The ledger's file: its tables, and how one comes to exist."""

import contextlib
import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator

from sigil_hook_cli.core.locations import LEDGER_FILES

FILE_NAME = LEDGER_FILES[0]
VERSION = 1
GENESIS = "0" * 64
_SIDE_FILES = ("-wal", "-shm")

_TABLES = f"""
PRAGMA auto_vacuum = INCREMENTAL;
BEGIN;
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    session TEXT,
    tool TEXT,
    verdict TEXT NOT NULL,
    body TEXT NOT NULL,
    previous TEXT NOT NULL,
    hash TEXT NOT NULL
);
-- Each index also holds the filters after it, so that no search has to read the bodies.
CREATE INDEX by_session ON entries (session, seq, tool, verdict, time);
CREATE INDEX by_tool ON entries (tool, seq, verdict, time);
CREATE INDEX by_verdict ON entries (verdict, seq, time);
CREATE INDEX by_time ON entries (time);
CREATE TABLE head (seq INTEGER NOT NULL, hash TEXT NOT NULL, synced REAL NOT NULL);
INSERT INTO head VALUES (0, '{GENESIS}', 0);
CREATE TABLE warrants (hash TEXT PRIMARY KEY, source BLOB NOT NULL);
CREATE TABLE counters (name TEXT PRIMARY KEY, total TEXT NOT NULL, expires REAL);
CREATE TABLE holds (
    id TEXT PRIMARY KEY,
    binding TEXT NOT NULL,
    state TEXT NOT NULL,
    created REAL NOT NULL,
    expires REAL NOT NULL,
    shown TEXT NOT NULL
);
CREATE INDEX by_binding ON holds (binding);
PRAGMA user_version = {VERSION};
COMMIT;
PRAGMA journal_mode = WAL;
"""


def create(path: str) -> None:
    """Build it aside and move it into place, so that nobody ever opens half a ledger."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with _folder_lock(path):
        if os.path.exists(path):
            return
        _move_aside(path)  # the journal of a deleted ledger would corrupt the new one
        draft = f"{path}.new"
        os.close(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600))
        with contextlib.closing(sqlite3.connect(draft)) as connection:
            connection.executescript(_TABLES)
        os.rename(draft, path)


def set_aside(path: str) -> str:
    """Move a ledger out of the way, whole. Returns its new name."""
    with _folder_lock(path):
        return _move_aside(path)


def _move_aside(path: str) -> str:
    aside = f"{path}.{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}.aside"
    for suffix in ("", *_SIDE_FILES):
        with contextlib.suppress(FileNotFoundError):
            os.rename(path + suffix, aside + suffix)
    return aside


@contextlib.contextmanager
def _folder_lock(path: str) -> Iterator[None]:
    folder = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
        os.fsync(folder)
    finally:
        os.close(folder)
