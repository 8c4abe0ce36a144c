"""The files, folders and links that a target stands for, less those that are never saved."""

import os
import stat
import time
from collections import deque
from collections.abc import Collection, Iterator
from functools import cached_property

from sigil_hook_cli.backups.model import MAX_SECONDS, TooLarge
from sigil_hook_cli.core.locations import STATE_FILES
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.facts.rebuildable import is_rebuildable, is_rebuildable_itself

Found = tuple[str, os.stat_result]  # a path with no symlink above its last name, and its status

_SAVED_TYPES = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
_KERNEL_FOLDERS = ("/proc/", "/sys/", "/dev/")


def status_of(path: str) -> os.stat_result | None:
    """Return the status of a file, folder or link. Anything else counts as absent."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_IFMT(status.st_mode) in _SAVED_TYPES else None


def is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode)


def _is_spared(entry: os.DirEntry[str], top: str, spared: Collection[str]) -> bool:
    """Tell whether it is listed: by name, or as `/path` from the top. `name/` is only a folder."""
    names = [entry.name, entry.path[len(top) :], entry.path[len(top) + 1 :]]
    if entry.is_dir(follow_symlinks=False):
        names += [f"{name}/" for name in names]
    return any(name in spared for name in names)


class Disk:
    """One plan's view of the disk. Listing a folder after the deadline raises TooLarge."""

    def __init__(self, paths: Resolver, state_dir: str, deadline: float) -> None:
        self.paths = paths
        self.deadline = deadline
        self._state_dir = state_dir
        self._left_out: dict[str, bool] = {}
        self._real: dict[str, str] = {}

    def real(self, folder: str) -> str:
        """Return a path with its links followed. No verdict rests on it, so it is not recorded."""
        if folder not in self._real:
            self._real[folder] = os.path.realpath(folder or "/").rstrip("/")
        return self._real[folder]

    def find(self, path: str) -> Found | None:
        """Return what has this name, if it is worth saving. A last link is not followed."""
        status = status_of(path)
        if status is None:
            return None
        folder, _, name = path.rpartition("/")
        path = f"{self.real(folder)}/{name}"
        return None if self.leaves_out(path, is_folder(status)) else (path, status)

    def leaves_out(self, path: str, is_a_folder: bool) -> bool:
        """Tell whether a real path is temporary, rebuildable, the kernel's or our own."""
        folder = path if is_a_folder else path.rpartition("/")[0]
        if folder not in self._left_out:
            is_walked = self._left_out.get(folder.rpartition("/")[0]) is False
            is_made = is_rebuildable_itself if is_walked else is_rebuildable
            self._left_out[folder] = (
                self.paths.is_temporary(f"{folder}/")
                or (f"{folder}/".startswith(_KERNEL_FOLDERS) and not folder.startswith("/dev/shm/"))
                or is_made(folder or "/", self.paths.home)
            )
        return self._left_out[folder] or f"{path}/".startswith(self._own)

    @cached_property
    def _own(self) -> tuple[str, ...]:
        folder = self.paths.real(self._state_dir) if self._state_dir else None
        return tuple(f"{folder}/{name}/" for name in STATE_FILES if folder)

    def entries(self, folder: str) -> Iterator[os.DirEntry[str]]:
        """Yield what is in a folder. Raises PermissionError if that is not for us to see."""
        try:
            with os.scandir(folder or "/") as listing:
                for entry in listing:
                    if time.monotonic() > self.deadline:
                        raise TooLarge(f"{MAX_SECONDS:g} s")
                    yield entry
        except PermissionError:
            raise
        except (OSError, ValueError):
            return

    def visible(self, folder: str) -> Iterator[os.DirEntry[str]]:
        """Yield what a search finds in a folder, which is nothing if it may not look."""
        try:
            yield from self.entries(folder)
        except PermissionError:
            return

    def tree(
        self, top: Found, *, may_enter: bool = False, spared: Collection[str] = ()
    ) -> Iterator[Found]:
        """Yield `top` and all below it, the nearest first. No link is followed.

        A program cannot delete in a folder that it cannot list. But if it `may_enter` where we
        cannot, what is there would go unsaved, and that raises TooLarge.
        """
        yield top
        folders = deque([top[0]] if is_folder(top[1]) else [])
        while folders:
            folder = folders.popleft()
            try:
                for entry in self.entries(folder):
                    if spared and _is_spared(entry, top[0], spared):
                        continue
                    if status := self._status_in_tree(entry):
                        yield entry.path, status
                        if is_folder(status):
                            folders.append(entry.path)
            except PermissionError:
                if may_enter:
                    raise TooLarge("a folder that cannot be read") from None

    def _status_in_tree(self, entry: os.DirEntry[str]) -> os.stat_result | None:
        try:
            status = entry.stat(follow_symlinks=False)
        except FileNotFoundError:
            return None
        kind = stat.S_IFMT(status.st_mode)
        if kind not in _SAVED_TYPES or self.leaves_out(entry.path, kind == stat.S_IFDIR):
            return None
        return status
