"""The open ledger: transactions, syncing, and what to say when the file cannot be used."""

import contextlib
import errno
import os
import sqlite3
import threading
import time
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.ledger import schema

MAX_UNSYNCED_SECONDS = 60
MAX_WAIT_SECONDS = 5.0
_TIME_TO_ANSWER_SECONDS = 0.3

_FULL = "its disk is full. Free some space"
_READ_ONLY = "it or its folder is read-only. Make it writable, or set state_dir"
_LOCKED = "another program keeps it locked. Close that program"
_CORRUPT = "it is corrupt. Run `sigil-hook log reset` in a terminal to set it aside"
_CAUSES = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Make it and its folder writable",
    sqlite3.SQLITE_IOERR: "its disk is full or failing. Free some space, or set state_dir",
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_PROTOCOL: _LOCKED,
}
_SYSTEM_CAUSES = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EACCES: _READ_ONLY,
    errno.EROFS: _READ_ONLY,
}


class Ledger:
    """A ledger file, with one connection for writing that a process's threads share."""

    def __init__(self, state_dir: str) -> None:
        self.path = os.path.join(state_dir, schema.FILE_NAME)
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._stamp: tuple[int, ...] | None = None

    @contextlib.contextmanager
    def writing(self, deadline: float = float("inf")) -> Iterator[sqlite3.Connection]:
        """Open a transaction, on a file that reached the disk within the last minute."""
        give_up = min(time.monotonic() + MAX_WAIT_SECONDS, deadline - _TIME_TO_ANSWER_SECONDS)
        if not self._lock.acquire(timeout=max(give_up - time.monotonic(), 0)):
            raise self._unavailable(_LOCKED)
        try:
            with self._explaining():
                connection = self._open()
                wait_ms = max(int((give_up - time.monotonic()) * 1000), 0)
                connection.execute(f"PRAGMA busy_timeout = {wait_ms // 100 * 100}")
                _sync_if_stale(connection)
                connection.execute("BEGIN IMMEDIATE")
                yield connection
                connection.execute("COMMIT")
                self._stamp = self._read_stamp()
        except BaseException:
            self._close()  # rolls back, and the next call starts afresh
            raise
        finally:
            self._lock.release()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Open a snapshot on a connection of its own, which holds up no writer."""
        with self._explaining(), contextlib.closing(self._connect()) as connection:
            connection.text_factory = lambda raw: raw.decode(errors="surrogateescape")
            connection.execute("BEGIN")
            yield connection

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def close(self) -> None:
        with self._lock:
            self._close()

    def _open(self) -> sqlite3.Connection:
        # An open connection would go on writing to a file that was deleted or overwritten.
        if self._connection is None or self._read_stamp() != self._stamp:
            self._close()
            if not self.exists():
                schema.create(self.path)
            self._connection = self._connect()
        return self._connection

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=MAX_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            [version] = connection.execute("PRAGMA user_version").fetchone()
            if version > schema.VERSION:
                raise self._unavailable("a newer sigil-hook wrote it. Upgrade this one")
            if version != schema.VERSION:
                raise self._unavailable(_CORRUPT)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA fullfsync = ON")  # macOS's fsync stops at the drive's cache
        except BaseException:
            connection.close()
            raise
        return connection

    def _close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()

    def _read_stamp(self) -> tuple[int, ...] | None:
        try:
            status = os.stat(self.path)
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            raise self._unavailable(_CAUSES.get(code, _CORRUPT)) from error
        except BrokenPipeError:  # whoever reads a command's output has gone; the ledger is fine
            raise
        except OSError as error:
            other = f"{error.strerror}. Fix that, or set state_dir"
            raise self._unavailable(_SYSTEM_CAUSES.get(error.errno or 0, other)) from error

    def _unavailable(self, cause: str) -> Denial:
        return Denial(Code.LEDGER_UNAVAILABLE, f"The ledger {self.path} cannot be used: {cause}.")


def _sync_if_stale(connection: sqlite3.Connection) -> None:
    now = time.time()
    [synced] = connection.execute("SELECT coalesce(max(synced), 0) FROM head").fetchone()
    if not 0 <= now - synced < MAX_UNSYNCED_SECONDS:  # a clock that stepped back proves nothing
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("UPDATE head SET synced = ?", (now,))
        connection.execute("PRAGMA synchronous = NORMAL")


_ledgers: dict[str, Ledger] = {}
_inherited: list[Ledger] = []


def ledger_in(state_dir: str) -> Ledger:
    return _ledgers.get(state_dir) or _ledgers.setdefault(state_dir, Ledger(state_dir))


def close_all() -> None:
    """Close every ledger. That folds in its journal, which short-lived processes would bloat."""
    for ledger in list(_ledgers.values()):
        ledger.close()


def _after_fork() -> None:
    """Set the parent's connections aside: a forked child may neither use nor close them."""
    _inherited.extend(_ledgers.values())
    _ledgers.clear()


os.register_at_fork(after_in_child=_after_fork)
