"""The open ledger: its connections, transactions and syncing."""

import contextlib
import os
import sqlite3
import threading
import time
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.ledger import causes, schema

MAX_UNSYNCED_SECONDS = 60
MAX_WAIT_SECONDS = 5.0
_TIME_TO_ANSWER_SECONDS = 0.3
_KEPT_JOURNAL_BYTES = 8_000_000  # twice what it takes between two checkpoints


class Ledger:
    """A ledger file, with one connection for writing that a process's threads share."""

    def __init__(self, state_dir: str) -> None:
        self.path = os.path.join(state_dir, schema.FILE_NAME)
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._stamp: tuple[int, ...] | None = None
        self._wait_ms: int | None = None  # None until it is set on this connection
        self._synced = 0.0  # when the file last reached the disk, as far as this process knows

    @contextlib.contextmanager
    def writing(self, deadline: float = float("inf")) -> Iterator[sqlite3.Connection]:
        """Open a transaction, on a file that reached the disk within the last minute."""
        give_up = min(time.monotonic() + MAX_WAIT_SECONDS, deadline - _TIME_TO_ANSWER_SECONDS)
        if not self._lock.acquire(timeout=max(give_up - time.monotonic(), 0)):
            raise self._unavailable(causes.LOCKED)
        try:
            connection = self._open(give_up)
            if not _is_fresh(self._synced):
                self._synced = _sync_if_stale(connection)
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")
            self._stamp = self._read_stamp()
        except BaseException as error:
            self._close()  # rolls back, and the next call starts afresh
            self._explain(error)
            raise
        finally:
            self._lock.release()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Open a connection of its own. It keeps no transaction open, so its user may be slow."""
        try:
            with contextlib.closing(self._connect()) as connection:
                connection.text_factory = lambda raw: raw.decode(errors="surrogateescape")
                yield connection
        except Exception as error:
            self._explain(error)
            raise

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def close(self) -> None:
        with self._lock:
            self._close()

    def _open(self, give_up: float) -> sqlite3.Connection:
        # An open connection would go on writing to a file that was deleted or overwritten.
        if self._connection is None or self._read_stamp() != self._stamp:
            self._close()
            if not self.exists():
                schema.create(self.path)
            self._connection, self._wait_ms, self._synced = self._connect(), None, 0.0
        is_new = self._wait_ms is None
        # Rounded, so that it seldom has to be set again.
        wait_ms = max(int((give_up - time.monotonic()) * 10), 0) * 100
        if wait_ms != self._wait_ms:
            self._connection.execute(f"PRAGMA busy_timeout = {wait_ms}")
            self._wait_ms = wait_ms
        if is_new and schema.version(self._connection) < schema.VERSION:
            from sigil_hook_cli.ledger.upgrade import upgrade  # needed once

            upgrade(self._connection, self.path)
        return self._connection

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=MAX_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            version = schema.version(connection)
            if version > schema.VERSION:
                raise self._unavailable("a newer sigil-hook wrote it. Upgrade this one")
            if version < 1:
                raise self._unavailable(causes.CORRUPT)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA fullfsync = ON")  # macOS's fsync stops at the drive's cache
            connection.execute("PRAGMA secure_delete = ON")  # or pruned text could stay behind
            connection.execute(f"PRAGMA journal_size_limit = {_KEPT_JOURNAL_BYTES}")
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

    def _explain(self, error: BaseException) -> None:
        """Raise a denial that names the cause, if the error is the file's."""
        if cause := causes.of(error, os.path.dirname(self.path)):
            raise self._unavailable(cause) from error

    def _unavailable(self, cause: str) -> Denial:
        return Denial(Code.LEDGER_UNAVAILABLE, f"The ledger {self.path} cannot be used: {cause}.")


def _is_fresh(synced: float) -> bool:
    return 0 <= time.time() - synced < MAX_UNSYNCED_SECONDS  # a clock that stepped back is not


def _sync_if_stale(connection: sqlite3.Connection) -> float:
    """Sync the file, unless some process has just done so. Returns when it was done."""
    [synced] = connection.execute("SELECT coalesce(max(synced), 0) FROM head").fetchone()
    if not _is_fresh(synced):
        synced = time.time()
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("UPDATE head SET synced = ?", (synced,))
        connection.execute("PRAGMA synchronous = NORMAL")
    return float(synced)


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
