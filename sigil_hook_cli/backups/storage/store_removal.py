"""Removes backups: those that are forgotten, too old, too many, or were never finished.

A backup is first marked as doomed, which hides it. Its items and the contents that only it has go
next, a few at a time so that no save waits long, and its own row goes last. So whatever an
interrupted removal leaves is found, and finished by a later one.
"""

import contextlib
import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator

from sigil_hook_cli.backups.storage import store_files
from sigil_hook_cli.backups.storage.store_index import ADD_ROOM, Full, Index
from sigil_hook_cli.settings.load import BackupSettings

_SAFE_SECONDS = 3600  # nothing this young is evicted
# Eviction goes a little further than it must, or starts a little late, so that it is seldom due.
_SHARE_OF_LIMIT = 0.97
_SLACK_SHARE_OF_DAYS = 0.002
_ITEMS_AT_ONCE, _BYTES_AT_ONCE = 128, 2**20
_OLDEST = "SELECT id FROM backups WHERE kept < ? AND +claim IS NULL {} ORDER BY kept LIMIT 1"
_ANY, _IN_BACKGROUND = _OLDEST.format(""), _OLDEST.format("AND cause = 'background'")


class Remover:
    def __init__(
        self,
        index: Index,
        until: float = float("inf"),
        *,
        yields: bool = False,
        is_cramped: bool = False,
    ) -> None:
        """It stops at `until`, on the monotonic clock. If it `yields`, other writers go first."""
        self._index, self._until, self._yields = index, until, yields
        self._items_at_once = _ITEMS_AT_ONCE
        self._is_cramped = is_cramped  # on a full disk, the journal is emptied after each step

    def tidy(self, now: float, settings: BackupSettings, saved: int | None) -> None:
        """Evict what the settings say, but not what was just saved. `now` is the store's time."""
        self.finish_abandoned()
        if self._yields:  # there is time to look for strays, such as second copies
            store_files.sweep(self._index)
        age, limit = max(settings.days * 86400, _SAFE_SECONDS), settings.max_gb * 1e9
        late = age if self._yields else age * (1 + _SLACK_SHARE_OF_DAYS)
        is_over = self._index.room() > limit
        if self._index.rows(_ANY, now - (_SAFE_SECONDS if is_over else late)) in ([], [(saved,)]):
            return
        with self._alone() as is_alone:
            while is_alone and self._evict(_ANY, now - age, saved):
                pass
            if is_alone and is_over:
                self._shrink(now, limit * _SHARE_OF_LIMIT, saved)
        self._index.fold_journal()

    def make_room(self, now: float, wanted: int, *, spares_calls: bool) -> bool:
        """Free this many bytes of a full disk, or all that may go. Tell whether any were freed.

        A background save `spares_calls`: it may never be needed, so it displaces only its like.
        """
        before = self._index.room()
        self.finish_abandoned()
        with self._alone() as is_alone:
            if is_alone:
                self._shrink(now, before - wanted, None, spares_calls=spares_calls)
        return self._index.room() < before

    def most_to_gain(self, now: float) -> int:
        """Return no less than the bytes that evicting all that may go would free."""
        query = """SELECT total(size + (files + 1) * 4096.0) FROM backups
            WHERE kept < ? OR claim NOT NULL"""
        [(size,)] = self._index.rows(query, now - _SAFE_SECONDS)
        return min(int(size), self._index.room())

    def erase_journal(self) -> bool:
        """Empty the journal, which still has what was deleted. Tell whether nobody hindered it."""
        try:
            return self._index.fold_journal(erase=True)
        except Full:
            self._index.release_reserve()
            return self._index.fold_journal(erase=True)

    def finish_abandoned(self) -> None:
        for backup, claim in self._index.rows("SELECT id, claim FROM backups WHERE claim NOT NULL"):
            if not claim or not store_files.is_held(self._index, claim):
                self.remove(backup, claim, sweeps=True)
                if time.monotonic() > self._until:
                    return

    def remove(self, backup: int, claim: str | None, *, sweeps: bool = False) -> None:
        """Remove a backup if it still has this claim. With `sweeps`, also all stray files."""
        self._write("UPDATE backups SET claim = '' WHERE id = ? AND claim IS ?", backup, claim)
        self._remove_doomed(backup, sweeps=sweeps)

    def _shrink(
        self, now: float, target: float, saved: int | None, *, spares_calls: bool = False
    ) -> None:
        for query in [_IN_BACKGROUND] if spares_calls else [_IN_BACKGROUND, _ANY]:
            while self._index.room() > target and self._evict(query, now - _SAFE_SECONDS, saved):
                pass

    def _evict(self, query: str, before: float, saved: int | None) -> bool:
        found = self._index.rows(query, before)
        if not found or found[0][0] == saved or time.monotonic() > self._until:
            return False
        # A background save may have found it current meanwhile.
        self._write("UPDATE backups SET claim = '' WHERE id = ? AND kept < ?", found[0][0], before)
        self._remove_doomed(found[0][0], sweeps=False)
        return True

    def _remove_doomed(self, backup: int, *, sweeps: bool) -> None:
        if not self._index.rows("SELECT 1 FROM backups WHERE id = ? AND claim = ''", backup):
            return
        is_empty, were_free = False, True
        while not is_empty:
            try:
                with self._writing() as connection:
                    is_empty, files = _delete_some(connection, backup, self._items_at_once)
            except Full:
                if self._items_at_once == 1:
                    raise
                self._items_at_once = max(self._items_at_once // 4, 1)
                self._use_reserve()
                is_empty = False
                continue
            were_free &= store_files.delete_unused(self._index, files)
            if not is_empty and time.monotonic() > self._until:
                return
        if sweeps:
            were_free = store_files.sweep(self._index)
        if were_free:  # else the row reminds a later removal to sweep
            self._write("DELETE FROM backups WHERE id = ?", backup)

    def _write(self, statement: str, *values: object) -> None:
        try:
            with self._writing() as connection:
                connection.execute(statement, values)
        except Full:
            self._use_reserve()
            with self._writing() as connection:
                connection.execute(statement, values)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        began = time.monotonic()
        with self._index.writing(self._until) as connection:
            yield connection
        if self._is_cramped:
            self._use_reserve()
        elif self._yields:
            give_way(began)

    def _use_reserve(self) -> None:
        self._is_cramped = True
        self._index.release_reserve()
        with contextlib.suppress(Full):  # it will fit once more is deleted
            self._index.fold_journal(erase=True)

    @contextlib.contextmanager
    def _alone(self) -> Iterator[bool]:
        """Tell whether eviction may start: no restore is at work, and no other eviction."""
        with folder_lock(self._index, fcntl.LOCK_EX | fcntl.LOCK_NB) as is_locked:
            yield is_locked


@contextlib.contextmanager
def folder_lock(index: Index, operation: int) -> Iterator[bool]:
    """Take the lock that restores share and an eviction needs for itself. Tell whether it did."""
    index.make_folders()
    descriptor = os.open(index.contents, os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, operation)
            is_locked = True
        except BlockingIOError:
            is_locked = False
        yield is_locked
    finally:
        os.close(descriptor)


def give_way(began: float) -> None:
    """Pause after a transaction. SQLite has no queue: a waiting writer must find the lock free."""
    time.sleep(min(3 * (time.monotonic() - began), 0.05))


def _delete_some(connection: sqlite3.Connection, backup: int, limit: int) -> tuple[bool, list[str]]:
    """Delete some of a backup's items. Return whether none is left, and the files to delete."""
    # The last go first: their pages are nearest to the end of the index, so fewer must move.
    query = "SELECT id, content FROM items WHERE backup = ? ORDER BY id DESC LIMIT ?"
    items = connection.execute(query, (backup, limit)).fetchall()
    files: list[str] = []
    deleted_bytes = 0
    for item, content in items:
        if deleted_bytes > _BYTES_AT_ONCE * limit // _ITEMS_AT_ONCE:
            return False, files
        connection.execute("DELETE FROM items WHERE id = ?", (item,))
        query = (
            "SELECT file, room FROM contents"
            " WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM items WHERE content = ?1)"
        )
        for file, room in connection.execute(query, (content,)).fetchall():
            connection.execute("DELETE FROM contents WHERE id = ?", (content,))
            if file:
                files.append(file)
                connection.execute(ADD_ROOM, (-room,))
            else:
                deleted_bytes += room
    return len(items) < limit, files
