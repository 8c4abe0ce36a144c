"""The backups of one state folder. Each content is stored once.

docs/backup-store.md gives the format and its guarantees. Its parts are in storage/.
"""

import contextlib
import fcntl
import hashlib
import os
import stat
import time
from collections.abc import Iterator
from typing import Any

from sigil_hook_cli.backups.model import Backup, Cause, Item, ItemKind, Label, Plan
from sigil_hook_cli.backups.storage import store_bytes, store_files
from sigil_hook_cli.backups.storage.store_bytes import Digest, Unreadable
from sigil_hook_cli.backups.storage.store_index import HAS_DIGEST, Index, decoded
from sigil_hook_cli.backups.storage.store_removal import Remover, folder_lock
from sigil_hook_cli.backups.storage.store_saving import IS_WHOLE, Saver, found_in
from sigil_hook_cli.core import database_faults as faults
from sigil_hook_cli.core.locations import BACKUP_FOLDER
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.settings.load import BackupSettings

_LEAST_TIDY_SECONDS = 0.02
_CONTENT = f"SELECT file, data FROM contents WHERE {HAS_DIGEST}"


class Damaged(Exception):
    """A saved content is gone, or does not match its digest."""


class Store:
    """Any method raises a Denial, with the cause and the way out, if the store cannot be used."""

    def __init__(self, state_dir: str) -> None:
        self.folder = os.path.join(state_dir, BACKUP_FOLDER)
        self._index = Index(self.folder)

    def exists(self) -> bool:
        """Tell whether anything was ever saved. The methods that only read make no store."""
        return self._index.exists()

    def save(
        self, label: Label, plan: Plan, settings: BackupSettings, deadline: float = float("inf")
    ) -> int | None:
        """Save all of a plan or none, and return the backup's id; None if nothing of it exists.

        It raises TooLarge at the deadline, which is on the monotonic clock. Old backups go as the
        settings say. A background save also returns None if nothing changed since the last.
        """
        began = time.monotonic()
        saver = Saver(self._index, label, deadline)
        backup = saver.save(plan)
        # An undo's own save must not evict the backup that it is about to restore.
        if saver.now is not None and label.cause != Cause.UNDO:
            is_background, ended = label.cause == Cause.BACKGROUND, time.monotonic()
            # With as much time as saving took, eviction keeps pace with it.
            until = min(deadline, ended + max(ended - began, _LEAST_TIDY_SECONDS))
            remover = Remover(
                self._index, deadline if is_background else until, yields=is_background
            )
            with contextlib.suppress(Denial, OSError):  # the backup is safe; the next goes on
                remover.tidy(saver.now, settings, backup)
        return backup

    def set_entry(self, backup: int, entry: int) -> None:
        self._update("UPDATE backups SET entry = ? WHERE id = ?", entry, backup)

    def mark_undone(self, backup: int, is_undone: bool = True) -> None:
        self._update("UPDATE backups SET is_undone = ? WHERE id = ?", is_undone, backup)

    def forget(self, backup: int) -> None:
        """Delete a backup, and erase the contents that no other has."""
        if not self.exists():
            return
        with self._index.explained():
            remover = Remover(self._index)
            remover.remove(backup, None, sweeps=True)
            remover.finish_abandoned()  # a killed save may hold the same contents
            if not remover.erase_journal():
                raise self._index.unavailable(faults.LOCKED)
            self._index.keep_reserve()

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep every process from evicting, so that a restore finds all that it has listed."""
        with contextlib.ExitStack() as stack:
            if self.exists():
                with self._index.explained():
                    stack.enter_context(folder_lock(self._index, fcntl.LOCK_SH))
            yield

    def backups(self) -> list[Backup]:
        """Return them all, newest first."""
        query = """SELECT id, cause, time, project, session, call, entry, files, size, is_undone
            FROM backups WHERE claim IS NULL ORDER BY id DESC"""
        return [_backup(row) for row in self._index.rows(query)]

    def items(self, backup: int, limit: int = -1) -> list[Item]:
        """Return a backup's items, or the first few. A folder comes before what is in it."""
        return [found.item for found in found_in(self._index, backup, limit)]

    def holding(self, path: str) -> list[int]:
        """Return the backups that have this path or something below it, newest first."""
        query = f"""SELECT backup FROM (
                SELECT backup FROM items WHERE path = ?
                UNION SELECT backup FROM items WHERE path >= ? AND path < ?
            ) WHERE {IS_WHOLE} ORDER BY backup DESC"""
        name = os.fsencode(path).rstrip(b"/")
        rows = self._index.rows(query, name, name + b"/", name + b"0")  # "0" follows "/"
        return [backup for (backup,) in rows]

    def chunks(self, item: Item) -> Iterator[bytes]:
        """Yield an item's content in pieces. After the last, raise Damaged if it was not right."""
        with self._content(item) as content:
            if isinstance(content, bytes):
                yield content
                return
            digest = Digest.like(item.digest)
            for offset, data in store_bytes.runs(content, item.size):
                yield from store_bytes.zeros(offset - digest.size)
                digest.add(offset, data)
                if data:
                    yield data
            if digest.text() != item.digest:
                raise Damaged(item.path)

    def write_to(self, item: Item, descriptor: int) -> None:
        """Write an item's content to an empty file, cloned or sparse if it can. Raises Damaged."""
        with self._content(item) as content:
            if isinstance(content, bytes):
                store_bytes.write(descriptor, content)
                return
            copy_to = None if store_bytes.clone_into(content, descriptor) else descriptor
            digest = Digest.like(item.digest)
            if store_bytes.scan(content, item.size, digest, copy_to=copy_to) != item.digest:
                raise Damaged(item.path)

    def matches(self, item: Item, path: str) -> bool:
        """Tell whether a regular file with the item's content is at this path."""
        try:
            if not stat.S_ISREG(os.lstat(path).st_mode):
                return False
            descriptor = os.open(path, store_files.READ_FLAGS)
        except OSError:
            return False
        try:
            return store_bytes.has_digest(descriptor, item.size, item.digest)
        finally:
            os.close(descriptor)

    def size(self) -> int:
        """Return the bytes that the store takes on its disk."""
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with contextlib.suppress(OSError):  # it was evicted meanwhile
                    total += os.lstat(f"{folder}/{name}").st_blocks * 512
        return total

    def close(self) -> None:
        self._index.close()

    def _update(self, statement: str, *values: object) -> None:
        if self.exists():
            with self._index.connected() as connection:
                connection.execute(statement, values)

    @contextlib.contextmanager
    def _content(self, item: Item) -> Iterator[bytes | int]:
        """Yield a small content, checked, or the descriptor of a large one."""
        if not item.digest and item.kind != ItemKind.FILE:
            yield b""
            return
        held = None
        for _ in range(2):  # a save may just have put a fresh copy in its place
            rows = self._index.rows(_CONTENT, item.digest)
            name, data = rows[0] if rows else (None, None)
            if isinstance(data, bytes) and hashlib.sha256(data).hexdigest() == item.digest:
                yield data
                return
            with self._index.explained():
                if name and (held := store_files.hold(self._index, name)):
                    break
        if not held:
            raise Damaged(item.path)
        try:
            if os.fstat(held.descriptor).st_size != item.size:
                raise Damaged(item.path)
            yield held.descriptor
        except Unreadable as cause:
            raise Damaged(item.path) from cause
        finally:
            os.close(held.descriptor)


def _backup(row: Any) -> Backup:
    number, cause, when, project, session, call, entry, files, size, is_undone = row
    session = None if session is None else decoded(session)
    label = Label(Cause(cause), when, decoded(project), session, decoded(call))
    return Backup(number, label, entry, files, size, bool(is_undone))


_stores: dict[str, Store] = {}


def store_in(state_dir: str) -> Store:
    """Return the store that this process shares for a state folder."""
    return _stores.get(state_dir) or _stores.setdefault(state_dir, Store(state_dir))


def close_all() -> None:
    """Close every store that `store_in` gave out."""
    for store in list(_stores.values()):
        store.close()
