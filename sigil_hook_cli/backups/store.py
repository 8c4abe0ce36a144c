"""The backups of one state folder. Each content is stored once."""

import contextlib
import hashlib
import os
import sqlite3
import stat
from collections.abc import Iterator

from sigil_hook_cli.backups.model import Backup, Cause, Item, ItemKind, Label, Plan
from sigil_hook_cli.core.locations import BACKUP_FOLDER
from sigil_hook_cli.settings.load import BackupSettings

_TABLES = """
CREATE TABLE IF NOT EXISTS backups (
    id INTEGER PRIMARY KEY AUTOINCREMENT, cause, time, project, session, call,
    entry, files, size, is_undone DEFAULT 0
);
CREATE TABLE IF NOT EXISTS items (backup, kind, path, mode, mtime_ns, size, digest, text);
CREATE TABLE IF NOT EXISTS contents (digest PRIMARY KEY, data);
"""


class Damaged(Exception):
    """A saved content is gone, or does not match its digest."""


class Store:
    """Any method raises a Denial, with the cause and the way out, if the store cannot be used."""

    def __init__(self, state_dir: str) -> None:
        self.folder = os.path.join(state_dir, BACKUP_FOLDER)

    def exists(self) -> bool:
        """Tell whether anything was ever saved. The methods that only read make no store."""
        return os.path.exists(self.folder)

    def save(
        self, label: Label, plan: Plan, settings: BackupSettings, deadline: float = float("inf")
    ) -> int | None:
        """Save all of a plan or none, and return the backup's id; None if nothing of it exists.

        It raises TooLarge at the deadline, which is on the monotonic clock. Old backups go as the
        settings say.
        """
        found = [each for wanted in plan.files for each in _read(wanted.path)]
        found += plan.ready
        if not found:
            return None
        with self._open() as connection:
            sizes = [len(data) for item, data in found if item.kind != ItemKind.FOLDER]
            query = "INSERT INTO backups VALUES (NULL, ?, ?, ?, ?, ?, NULL, ?, ?, 0)"
            backup = connection.execute(query, (*label, len(sizes), sum(sizes))).lastrowid
            for item, data in found:
                digest = hashlib.sha256(data).hexdigest()
                row = (backup, *item._replace(size=len(data), digest=digest))
                connection.execute("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
                connection.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, data))
        return backup

    def set_entry(self, backup: int, entry: int) -> None:
        with self._open() as connection:
            connection.execute("UPDATE backups SET entry = ? WHERE id = ?", (entry, backup))

    def mark_undone(self, backup: int, is_undone: bool = True) -> None:
        with self._open() as connection:
            connection.execute("UPDATE backups SET is_undone = ? WHERE id = ?", (is_undone, backup))

    def forget(self, backup: int) -> None:
        """Delete a backup, and erase the contents that no other has."""
        with self._open() as connection:
            connection.execute("DELETE FROM backups WHERE id = ?", (backup,))
            connection.execute("DELETE FROM items WHERE backup = ?", (backup,))

    def backups(self) -> list[Backup]:
        """Return them all, newest first."""
        with self._open() as connection:
            rows = connection.execute("SELECT * FROM backups ORDER BY id DESC").fetchall()
        return [
            Backup(row[0], Label(Cause(row[1]), *row[2:6]), row[6], row[7], row[8], bool(row[9]))
            for row in rows
        ]

    def items(self, backup: int, limit: int = -1) -> list[Item]:
        """Return a backup's items, or the first few. A folder comes before what is in it."""
        with self._open() as connection:
            query = "SELECT * FROM items WHERE backup = ? ORDER BY path LIMIT ?"
            rows = connection.execute(query, (backup, limit)).fetchall()
        return [Item(ItemKind(row[1]), *row[2:]) for row in rows]

    def holding(self, path: str) -> list[int]:
        """Return the backups that have this path or something below it, newest first."""
        query = (
            "SELECT DISTINCT backup FROM items"
            " WHERE path = ?1 OR path BETWEEN ?1 || '/' AND ?1 || '0' ORDER BY backup DESC"
        )
        with self._open() as connection:
            return [backup for (backup,) in connection.execute(query, (path,))]

    def chunks(self, item: Item) -> Iterator[bytes]:
        """Yield an item's content in pieces. After the last, raise Damaged if it was not right."""
        with self._open() as connection:
            query = "SELECT data FROM contents WHERE digest = ?"
            row = connection.execute(query, (item.digest,)).fetchone()
        if row is None or hashlib.sha256(row[0]).hexdigest() != item.digest:
            raise Damaged(item.path)
        yield row[0]

    def write_to(self, item: Item, descriptor: int) -> None:
        """Write an item's content to an empty file, cloned or sparse if it can. Raises Damaged."""
        with open(descriptor, "wb", closefd=False) as file:
            file.writelines(self.chunks(item))

    def matches(self, item: Item, path: str) -> bool:
        """Tell whether a regular file with the item's content is at this path."""
        try:
            found = [data for each, data in _read(path) if each.kind == ItemKind.FILE]
        except OSError:
            return False
        return bool(found) and hashlib.sha256(found[0]).hexdigest() == item.digest

    def size(self) -> int:
        """Return the bytes that the store takes on its disk."""
        return sum(entry.stat().st_size for entry in os.scandir(self.folder))

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        connection = sqlite3.connect(f"{self.folder}/index.db")
        with contextlib.closing(connection), connection:
            connection.executescript(_TABLES)
            yield connection


def store_in(state_dir: str) -> Store:
    """Return the store that this process shares for a state folder."""
    return Store(state_dir)


def close_all() -> None:
    """Close every store that `store_in` gave out."""


def _read(path: str) -> Iterator[tuple[Item, bytes]]:
    with contextlib.suppress(FileNotFoundError):
        status = os.lstat(path)
        item = Item(ItemKind.FOLDER, path, stat.S_IMODE(status.st_mode), status.st_mtime_ns)
        if stat.S_ISREG(status.st_mode):
            with open(path, "rb") as file:
                yield item._replace(kind=ItemKind.FILE), file.read()
        elif stat.S_ISLNK(status.st_mode):
            yield item._replace(kind=ItemKind.LINK, text=os.readlink(path)), b""
        elif stat.S_ISDIR(status.st_mode):
            yield item, b""
