"""How a saved item stands to what is on the disk now. Nothing here changes anything."""

import os
import posixpath
import stat
from enum import StrEnum
from typing import NamedTuple

from sigil_hook_cli.backups.model import ON_DISK, Backup, Item, ItemKind
from sigil_hook_cli.backups.repositories import git_items
from sigil_hook_cli.backups.store import Store

_IS_OF_KIND = {
    ItemKind.FILE: stat.S_ISREG,
    ItemKind.FOLDER: stat.S_ISDIR,
    ItemKind.LINK: stat.S_ISLNK,
}


class Difference(StrEnum):
    NONE = "same"
    TIME = "time"  # it is put back, but is no reason to pick a backup
    MODE = "mode"
    CONTENT = "changed"
    KIND = "displaced"  # such as a folder where the file was
    MISSING = "missing"


class Step(NamedTuple):
    """One item to put back, and what was at its place when we looked."""

    backup: Backup
    item: Item
    place: str  # the item's own path, unless it is restored elsewhere
    difference: Difference
    found: os.stat_result | None = None
    obstacle: str = ""  # a link or file that stands where a folder above the place was

    def matters(self) -> bool:
        return self.difference not in (Difference.NONE, Difference.TIME)

    def is_gits(self) -> bool:
        return self.item.kind not in ON_DISK

    def is_folder(self) -> bool:
        return self.item.kind == ItemKind.FOLDER


class Comparison:
    """One look at the disk. Many backups hold the same files, so its answers are kept."""

    def __init__(self, store: Store, home: str) -> None:
        self.store = store
        self.home = home
        self._obstacles = {"/": ""}
        self._matches: dict[tuple[str, str], bool] = {}

    def step(self, backup: Backup, item: Item, place: str = "") -> Step:
        place = place or item.path
        if item.kind not in ON_DISK:
            differs = git_items.differs(item, self.home)
            return Step(backup, item, place, Difference.CONTENT if differs else Difference.NONE)
        obstacle = self._obstacle(posixpath.dirname(place))
        found = None if obstacle else status_at(place)
        return Step(backup, item, place, self._difference(item, place, found), found, obstacle)

    def steps(self, backup: Backup) -> list[Step]:
        return [self.step(backup, item) for item in self.store.items(backup.id)]

    def is_missing(self, item: Item) -> bool:
        """Tell whether a file, folder or link is gone, with nothing standing in its way."""
        if item.kind not in ON_DISK or self._obstacle(posixpath.dirname(item.path)):
            return False
        return not os.path.lexists(item.path)

    def _difference(self, item: Item, place: str, found: os.stat_result | None) -> Difference:
        if found is None:
            return Difference.MISSING
        if not _IS_OF_KIND[item.kind](found.st_mode):
            return Difference.KIND
        if not self._has_content(item, place, found):
            return Difference.CONTENT
        if item.kind != ItemKind.LINK and stat.S_IMODE(found.st_mode) != item.mode:
            return Difference.MODE
        return Difference.NONE if found.st_mtime_ns == item.mtime_ns else Difference.TIME

    def _has_content(self, item: Item, place: str, found: os.stat_result) -> bool:
        if item.kind != ItemKind.FILE:
            return item.kind == ItemKind.FOLDER or os.readlink(place) == item.text
        key = (place, item.digest)
        if key not in self._matches:
            self._matches[key] = found.st_size == item.size and self.store.matches(item, place)
        return self._matches[key]

    def _obstacle(self, folder: str) -> str:
        """Return the first name on the way to a folder that is there, but is no real folder."""
        unknown = []
        while folder not in self._obstacles:
            unknown.append(folder)
            folder = posixpath.dirname(folder)
        obstacle = self._obstacles[folder]
        for folder in reversed(unknown):
            if not obstacle and (found := status_at(folder)) and not stat.S_ISDIR(found.st_mode):
                obstacle = folder
            self._obstacles[folder] = obstacle
        return obstacle


def status_at(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:  # if it is only closed to us, restoring it says so
        return None
