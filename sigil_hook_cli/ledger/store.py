"""The open ledger: its connections, transactions and syncing."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator

from sigil_hook_cli.core import database
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.ledger import causes, schema

MAX_UNSYNCED_SECONDS = 60
MAX_WAIT_SECONDS = database.MAX_WAIT_SECONDS
_TIME_TO_ANSWER_SECONDS = 0.3


class Ledger(database.Database):
    """A ledger file, with one connection for writing that a process's threads share."""

    def __init__(self, state_dir: str) -> None:
        super().__init__(os.path.join(state_dir, schema.FILE_NAME), schema.VERSION)
        self._synced = 0.0  # when the file last reached the disk, as far as this process knows

    @contextlib.contextmanager
    def writing(self, deadline: float = float("inf")) -> Iterator[sqlite3.Connection]:
        """Open a transaction, on a file that reached the disk within the last minute."""
        with self.connected(deadline - _TIME_TO_ANSWER_SECONDS) as connection:
            if not _is_fresh(self._synced):
                self._synced = _sync_if_stale(connection)
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Open a connection of its own. It keeps no transaction open, so its user may be slow."""
        try:
            with contextlib.closing(self._connect()) as connection:
                connection.text_factory = lambda raw: raw.decode(errors="surrogateescape")
                yield connection
        except Exception as error:
            self.explain(error)
            raise

    def unavailable(self, cause: str) -> Denial:
        cause = causes.WITH_REMEDY.get(cause, cause)
        return Denial(Code.LEDGER_UNAVAILABLE, f"The ledger {self.path} cannot be used: {cause}.")

    def _create(self) -> None:
        database.create(self.path, schema.TABLES)

    def _prepare(self, connection: sqlite3.Connection) -> None:
        self._synced = 0.0
        if schema.version(connection) < schema.VERSION:
            from sigil_hook_cli.ledger.upgrade import upgrade  # needed once

            upgrade(connection, self.path)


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
