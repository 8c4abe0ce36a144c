"""A backup while it is being written.

A small one takes a single transaction. A larger one is written in batches, so that memory is
bounded and other writers get their turn. Until the last batch its row has a claim: the name of a
file that the writer holds. The claim hides it from readers, and shows whether its writer lives.
"""

import contextlib
import os
import sqlite3
import time
from typing import NamedTuple

from sigil_hook_cli.backups.model import Cause, Item, ItemKind, Label
from sigil_hook_cli.backups.storage import store_clock, store_files
from sigil_hook_cli.backups.storage.store_files import Held
from sigil_hook_cli.backups.storage.store_index import ADD_ROOM, HAS_DIGEST, Index, encoded
from sigil_hook_cli.backups.storage.store_removal import Remover, give_way
from sigil_hook_cli.core import reserve
from sigil_hook_cli.core.verdicts import Denial

_BATCH_ITEMS, _BATCH_BYTES = 4000, 16 * 2**20
_BACKGROUND_BATCH_ITEMS, _BACKGROUND_BATCH_BYTES = 100, 2**18
_BATCH_FILES = 64  # each takes a descriptor, of which macOS gives 256
_ROW_BYTES = 1000  # with its indexes, at a generous guess
_SHARE_OF_FREE_ROOM = 8
_MAX_SYNC_SECONDS = 0.5
_CLEAN_UP_SECONDS = 0.2

_ADD_ITEM = """INSERT INTO items (backup, kind, path, mode, mtime_ns, size, content, text, stamp)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_ADD_CONTENT = """INSERT INTO contents (tail, digest, size, room, file, data)
    VALUES (substr(?1, -8), ?1, ?2, ?3, ?4, ?5)"""
_FIND_CONTENT = f"SELECT id, file, data IS ?2, room FROM contents WHERE {HAS_DIGEST}"


class Overtaken(Exception):
    """What a draft rested on was deleted meanwhile, so the save must start again."""


class Found(NamedTuple):
    """An item to add. If it has a digest and no content, the store already holds that."""

    item: Item
    content: bytes | Held | None = None
    stamp: str | None = None


class Draft:
    def __init__(self, index: Index, label: Label, deadline: float) -> None:
        self._index, self._label, self._deadline = index, label, deadline
        self._is_background = label.cause == Cause.BACKGROUND
        self._max_items, self._max_bytes = _BATCH_ITEMS, _BATCH_BYTES
        if self._is_background:
            self._max_items, self._max_bytes = _BACKGROUND_BATCH_ITEMS, _BACKGROUND_BATCH_BYTES
        self._id: int | None = None
        self._claim: Held | None = None
        self._batch: list[Found] = []
        self._held: list[Held] = []
        self._batch_bytes = self._files = self._size = 0
        self._sync_seconds = _MAX_SYNC_SECONDS
        self.is_empty = True
        self.now = 0.0  # on the store's clock, once anything is written

    def add(self, found: Found) -> None:
        """Take an item, and the descriptor of its file if it has one."""
        self.is_empty = False
        self._batch.append(found)
        self._files += found.item.kind != ItemKind.FOLDER
        self._size += found.item.size
        if isinstance(found.content, Held):
            self._held.append(found.content)
        elif found.content:
            self._batch_bytes += len(found.content)
        if self._batch_bytes > _BACKGROUND_BATCH_BYTES:
            self.claim()  # which also finds how large a batch the disk has room for
        if (
            len(self._batch) >= self._max_items
            or self._batch_bytes >= self._max_bytes
            or len(self._held) >= _BATCH_FILES
        ):
            self.claim()
            self._write_batch()

    def claim(self) -> None:
        """Put the draft on record, so that the files it makes are swept if it is killed."""
        if self._claim is None:
            with self._index.connected(self._deadline + 1):  # refuse a bad store before touching it
                self._claim = store_files.create(self._index)
            room = reserve.free_bytes(self._index.folder) // _SHARE_OF_FREE_ROOM
            self._max_bytes = min(self._max_bytes, max(room, _BACKGROUND_BATCH_BYTES))
            self._write_batch()

    def finish(self) -> int:
        self._write_batch(is_last=True)
        assert self._id is not None
        backup, self._id = self._id, None
        self._index.sync_soon()
        return backup

    def close(self) -> None:
        """Let go of its files. If it was not finished, remove all that it wrote."""
        self._release()
        if claim := self._claim:
            with contextlib.suppress(OSError):
                os.unlink(f"{self._index.contents}/{claim.name}")
            os.close(claim.descriptor)
            if self._id is not None:
                until = max(self._deadline, time.monotonic() + _CLEAN_UP_SECONDS)
                remover = Remover(self._index, until, yields=self._is_background)
                with contextlib.suppress(Denial, OSError):  # it is hidden, and a later save goes on
                    store_files.sweep(self._index)  # first, as that takes no room
                    remover.remove(self._id, claim.name)
                    self._index.fold_journal()

    def _write_batch(self, *, is_last: bool = False) -> None:
        self._sync_files()
        began, written = time.monotonic(), self._batch_bytes + _ROW_BYTES * len(self._batch)
        with self._index.writing(self._deadline) as connection:
            if (backup := self._id) is None:
                self.now = store_clock.read(connection)
                backup = self._add_row(connection, is_last)
            else:
                self._update_row(connection, is_last)
            displaced: list[str] = []
            rows = [
                _item_row(backup, found, _content_id(connection, found, displaced))
                for found in self._batch
            ]
            connection.executemany(_ADD_ITEM, rows)
        self._id, self._batch, self._batch_bytes = backup, [], 0
        self._release()
        store_files.delete_unused(self._index, displaced)
        self._index.note_growth(written)
        if self._is_background and not is_last:
            give_way(began)

    def _add_row(self, connection: sqlite3.Connection, is_last: bool) -> int:
        cause, when, project, session, call = self._label
        row = (
            self._claim.name if self._claim and not is_last else None,
            self.now - max(time.time() - when, 0),
            *(cause, when, encoded(project), None if session is None else encoded(session)),
            *(encoded(call), self._files, min(self._size, 2**63 - 1)),
        )
        query = """INSERT INTO backups
            (claim, kept, cause, time, project, session, call, files, size)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"""
        return connection.execute(query, row).lastrowid or 0

    def _update_row(self, connection: sqlite3.Connection, is_last: bool) -> None:
        assert self._claim
        name, size = self._claim.name, min(self._size, 2**63 - 1)
        query = "UPDATE backups SET claim = ?, files = ?, size = ? WHERE id = ? AND claim = ?"
        values = (None if is_last else name, self._files, size, self._id, name)
        if not connection.execute(query, values).rowcount:
            raise Overtaken

    def _sync_files(self) -> None:
        """Get the batch's files to the disk before the index names them, while time allows."""
        if not self._held:
            return
        folder = os.open(self._index.contents, os.O_RDONLY)
        try:
            for descriptor in (*(held.descriptor for held in self._held), folder):
                began = time.monotonic()
                if self._sync_seconds > 0 and began + _MAX_SYNC_SECONDS < self._deadline:
                    os.fsync(descriptor)
                    self._sync_seconds -= time.monotonic() - began
        finally:
            os.close(folder)

    def _release(self) -> None:
        while self._held:
            os.close(self._held.pop().descriptor)


def _content_id(connection: sqlite3.Connection, found: Found, displaced: list[str]) -> int | None:
    """Find or add an item's content. A file that this makes a second copy goes to `displaced`."""
    item, content, _ = found
    if not item.digest:
        return None
    file, data = (content.name, None) if isinstance(content, Held) else (None, content)
    stored = connection.execute(_FIND_CONTENT, (item.digest, data)).fetchone()
    if stored and (content is None or stored[1:3] == (file, True)):
        return int(stored[0])
    if content is None:
        raise Overtaken
    room = item.size
    if isinstance(content, Held):
        room = os.fstat(content.descriptor).st_blocks * 512
        connection.execute(ADD_ROOM, (room,))
    if not stored:
        row = (item.digest, item.size, room, file, data)
        return connection.execute(_ADD_CONTENT, row).lastrowid
    # What was just read replaces a copy that differs, so no new backup rests on a damaged one.
    number, stored_file, _, stored_room = stored
    query = "UPDATE contents SET room = ?, file = ?, data = ? WHERE id = ?"
    connection.execute(query, (room, file, data, number))
    if stored_file:
        displaced.append(stored_file)
        connection.execute(ADD_ROOM, (-stored_room,))
    return int(number)


def _item_row(backup: int, found: Found, content: int | None) -> tuple[object, ...]:
    kind, path, mode, mtime_ns, size, _, text = found.item
    where, target = os.fsencode(path), os.fsencode(text)
    return backup, kind.value, where, mode, mtime_ns, size, content, target, found.stamp
