"""An SQLite file in WAL mode that many processes use at once, as the ledger and the backups do."""

import contextlib
import errno
import fcntl
import os
import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator

from sigil_hook_cli.core import database_faults as faults
from sigil_hook_cli.core.verdicts import Denial

MAX_WAIT_SECONDS = 5.0
_KEPT_JOURNAL_BYTES = 8_000_000  # twice what it takes between two checkpoints
_SIDE_FILES = ("-wal", "-shm")


class Database(ABC):
    """A file, with one connection that a process's threads share."""

    def __init__(self, path: str, newest_version: int) -> None:
        self.path = path
        self._newest_version = newest_version
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._stamp: tuple[int, ...] | None = None
        self._wait_ms: int | None = None  # None until it is set on this connection

    @contextlib.contextmanager
    def connected(self, give_up: float = float("inf")) -> Iterator[sqlite3.Connection]:
        """Lend the connection, making the file if need be. A fault of the file's is a Denial."""
        give_up = min(time.monotonic() + MAX_WAIT_SECONDS, give_up)
        if not self._lock.acquire(timeout=max(give_up - time.monotonic(), 0)):
            raise self.unavailable(faults.LOCKED)
        try:
            yield self._open(give_up)
            if (stamp := self._read_stamp()) and self._stamp and stamp[0] == self._stamp[0]:
                self._stamp = stamp  # our own checkpoint changes it too
        except BaseException as error:
            self._close()  # rolls back, and the next call starts afresh
            self.explain(error)
            raise
        finally:
            self._lock.release()

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def close(self) -> None:
        with self._lock:
            self._close()

    def explain(self, error: BaseException) -> None:
        """Raise a denial that names the cause, if the error is the file's."""
        if cause := faults.cause_of(error, os.path.dirname(self.path)):
            raise self.unavailable(cause) from error

    @abstractmethod
    def unavailable(self, cause: str) -> Denial:
        """Return the denial for one of the causes in database_faults."""

    @abstractmethod
    def _create(self) -> None:
        """Make the file."""

    @abstractmethod
    def _prepare(self, connection: sqlite3.Connection) -> None:
        """Make a new shared connection ready for use."""

    def _open(self, give_up: float) -> sqlite3.Connection:
        # An open connection would go on writing to a file that was deleted or overwritten.
        if self._connection is None or self._read_stamp() != self._stamp:
            self._close()
            if not self.exists():
                self._create()
            self._stamp = self._read_stamp()
            self._connection, self._wait_ms = self._connect(), None
        is_new = self._wait_ms is None
        # Rounded, so that it seldom has to be set again.
        wait_ms = max(int((give_up - time.monotonic()) * 10), 0) * 100
        if wait_ms != self._wait_ms:
            self._connection.execute(f"PRAGMA busy_timeout = {wait_ms}")
            self._wait_ms = wait_ms
        if is_new:
            self._prepare(self._connection)
        return self._connection

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=MAX_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            found = version(connection)
            if found > self._newest_version:
                raise self.unavailable(faults.NEWER)
            if found < 1:
                raise self.unavailable(faults.CORRUPT)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA fullfsync = ON")  # macOS's fsync stops at the drive's cache
            connection.execute("PRAGMA secure_delete = ON")  # or deleted text could stay behind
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


def version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def create(path: str, script: str) -> None:
    """Build a file aside and move it into place, so that nobody ever opens half of one."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with _folder_lock(path):
        if os.path.exists(path):
            return
        _move_aside(path)  # the journal of a deleted file would corrupt the new one
        draft = f"{path}.new"
        os.close(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600))
        os.chmod(draft, 0o600)  # whatever the umask. SQLite gives its side files the same
        with contextlib.closing(sqlite3.connect(draft)) as connection:
            connection.executescript(script)
            if connection.execute("PRAGMA journal_mode = WAL").fetchone() != ("wal",):
                raise OSError(errno.ENOLCK, "SQLite offers no WAL mode there")
        os.rename(draft, path)


def set_aside(path: str) -> str:
    """Move a file out of the way, with its journal. Returns its new name."""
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
