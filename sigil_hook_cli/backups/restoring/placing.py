"""Puts one file, link or folder in its place: whole or not at all, and through no symlink.

Each folder on the way is opened from the one above it, so a link that appears meanwhile is an
error and not a detour. A file is written under a draft name and then renamed. The draft's name
follows from the file's, so the next run clears away what a killed one left.
"""

import contextlib
import hashlib
import os
import posixpath
import stat
from collections.abc import Iterator

from sigil_hook_cli.backups.model import Item, ItemKind
from sigil_hook_cli.backups.store import Store
from sigil_hook_cli.core.ownership import hand_over, heir

_FOLDER = os.O_DIRECTORY | os.O_NOFOLLOW
_PASS_THROUGH = getattr(os, "O_PATH", os.O_RDONLY)  # Linux's needs no right to list the folder


class Changed(Exception):
    """Something is at the place that was not there when it was saved or shown."""


def remove(path: str, expected: os.stat_result) -> None:
    """Remove a file, a link or an empty folder, unless it has changed since `expected`."""
    with _above(path) as (folder, name), _writable(folder):
        if stat.S_ISDIR(expected.st_mode):
            os.rmdir(name, dir_fd=folder)
        else:
            _expect(folder, name, expected)
            os.unlink(name, dir_fd=folder)


def put(store: Store, item: Item, path: str, expected: os.stat_result | None) -> None:
    """Put a file or link in the place of `expected`, which is no folder."""
    with _above(path, makes=True) as (folder, name), _writable(folder):
        draft = f".sigil-undo-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}"
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft, dir_fd=folder)
        try:
            if item.kind == ItemKind.LINK:
                os.symlink(item.text, draft, dir_fd=folder)
                with contextlib.suppress(OSError):
                    owner = _owner(item, folder, expected)
                    os.chown(draft, *owner, dir_fd=folder, follow_symlinks=False)
            else:
                _write(store, item, folder, draft, expected)
            _set_time(item, folder, draft)
            _expect(folder, name, expected)
            os.rename(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            with contextlib.suppress(OSError):
                os.unlink(draft, dir_fd=folder)
            raise


def make_folder(item: Item, path: str) -> None:
    """Make a folder that we can fill. `finish_folder` gives it its own mode."""
    with (
        _above(path, makes=True) as (folder, name),
        _writable(folder),
        contextlib.suppress(FileExistsError),  # if it is no folder, entering it fails
    ):
        _make(folder, name, item.mode | stat.S_IRWXU)


def finish_folder(item: Item, path: str) -> None:
    with _above(path) as (folder, name):
        descriptor = os.open(name, os.O_RDONLY | _FOLDER, dir_fd=folder)
        try:
            if stat.S_IMODE(os.fstat(descriptor).st_mode) != item.mode:
                os.fchmod(descriptor, item.mode)
        finally:
            os.close(descriptor)
        _set_time(item, folder, name)


def set_time(item: Item, path: str, expected: os.stat_result | None) -> None:
    with _above(path) as (folder, name):
        _expect(folder, name, expected)
        _set_time(item, folder, name)


def _owner(item: Item, folder: int, replaced: os.stat_result | None) -> tuple[int, int]:
    is_same_kind = stat.S_ISLNK if item.kind == ItemKind.LINK else stat.S_ISREG
    if replaced and is_same_kind(replaced.st_mode):
        return replaced.st_uid, replaced.st_gid
    return heir(folder)


def _is_only_ours(folder: int) -> bool:
    """Tell whether a folder is ours, and not one that is open to all, as /tmp is."""
    status = os.fstat(folder)
    return status.st_uid == os.geteuid() and not status.st_mode & stat.S_IWOTH


def _make(folder: int, name: str, mode: int) -> None:
    os.mkdir(name, mode, dir_fd=folder)
    descriptor = os.open(name, os.O_RDONLY | _FOLDER, dir_fd=folder)
    try:
        hand_over(descriptor, folder)
    finally:
        os.close(descriptor)


def _write(
    store: Store, item: Item, folder: int, name: str, replaced: os.stat_result | None
) -> None:
    descriptor = os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
    try:
        store.write_to(item, descriptor)
        with contextlib.suppress(OSError):  # only root can give a file away
            os.fchown(descriptor, *_owner(item, folder, replaced))
        mode = item.mode
        if not (replaced and stat.S_ISREG(replaced.st_mode)) and not _is_only_ours(folder):
            # Owners are not saved, and one person's program must not come to run as another.
            mode &= ~(stat.S_ISUID | stat.S_ISGID)
        os.fchmod(descriptor, mode)
        if replaced:  # so that a power cut cannot leave an empty file where there was a whole one
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _set_time(item: Item, folder: int, name: str) -> None:
    os.utime(name, ns=(item.mtime_ns, item.mtime_ns), dir_fd=folder, follow_symlinks=False)


def _expect(folder: int, name: str, expected: os.stat_result | None) -> None:
    try:
        found = os.lstat(name, dir_fd=folder)
    except FileNotFoundError:
        return
    if expected is None or _identity(found) != _identity(expected):
        raise Changed


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns


@contextlib.contextmanager
def _above(path: str, *, makes: bool = False) -> Iterator[tuple[int, str]]:
    """Open the folder that a path is in, and yield it with the path's last name."""
    above, last = posixpath.split(path)
    folder = os.open("/", _PASS_THROUGH | _FOLDER)
    try:
        for name in filter(None, above.split("/")):
            outer, folder = folder, _enter(folder, name, makes)
            os.close(outer)
        yield folder, last
    finally:
        os.close(folder)


def _enter(folder: int, name: str, makes: bool) -> int:
    try:
        return os.open(name, _PASS_THROUGH | _FOLDER, dir_fd=folder)
    except FileNotFoundError:
        if not makes:
            raise
    with _writable(folder):
        _make(folder, name, 0o777)
    return os.open(name, _PASS_THROUGH | _FOLDER, dir_fd=folder)


@contextlib.contextmanager
def _writable(folder: int) -> Iterator[None]:
    """Open a read-only folder of our own to changes, for a moment."""
    status = os.fstat(folder)
    if status.st_mode & stat.S_IWUSR or status.st_uid != os.geteuid():
        yield
        return
    os.chmod(".", stat.S_IMODE(status.st_mode) | stat.S_IWUSR, dir_fd=folder)
    try:
        yield
    finally:
        os.chmod(".", stat.S_IMODE(status.st_mode), dir_fd=folder)
