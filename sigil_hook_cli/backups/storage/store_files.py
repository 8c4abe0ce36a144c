"""The files in contents/, which hold the large contents.

Whoever writes or reads one holds a shared lock on it, and a writer holds that until the index names
the file. A file is deleted only under an exclusive lock, and only if the index does not name it.
Names are random and never used again, so no file is ever replaced. A lock ends with its process,
so what a killed save left behind is simply a file that is neither locked nor named.
"""

import contextlib
import fcntl
import os
from collections.abc import Iterable
from typing import NamedTuple

from sigil_hook_cli.backups.storage import store_bytes
from sigil_hook_cli.backups.storage.store_index import Index
from sigil_hook_cli.core.ownership import hand_over

READ_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


class Held(NamedTuple):
    """A file that stays until its descriptor is closed."""

    name: str
    descriptor: int


def create(index: Index) -> Held:
    while True:
        name = os.urandom(12).hex()
        try:
            held = _hold(index, name, os.O_RDWR | os.O_CREAT | os.O_EXCL)
        except FileNotFoundError:
            index.make_folders()
            continue
        if held:  # else a sweep came before the lock
            _make_private(index, held)
            return held


def create_from(index: Index, source: int) -> tuple[Held, bool]:
    """Return a new file, and whether it is a clone of the source. If not, it is empty."""
    name = os.urandom(12).hex()
    if store_bytes.clone_as(source, f"{index.contents}/{name}") and (held := hold(index, name)):
        _make_private(index, held)
        return held, True
    held = create(index)
    return held, store_bytes.clone_into(source, held.descriptor)


def hold(index: Index, name: str) -> Held | None:
    """Open a file for reading, unless it is gone."""
    try:
        return _hold(index, name, READ_FLAGS)
    except (FileNotFoundError, PermissionError):
        return None


def is_held(index: Index, name: str) -> bool:
    try:
        with open(f"{index.contents}/{name}", "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def delete_unused(index: Index, names: Iterable[str]) -> bool:
    """Delete those of these files that nothing needs. Tell whether none was locked."""
    were_free = True
    for name in names:
        path = f"{index.contents}/{name}"
        with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                were_free = False
                continue
            if not index.rows("SELECT 1 FROM contents WHERE file = ?", name):
                os.unlink(path)
    return were_free


def sweep(index: Index) -> bool:
    """Delete every file that nothing needs. Tell whether none of the unnamed was locked."""
    named = {name for (name,) in index.rows("SELECT file FROM contents WHERE file IS NOT NULL")}
    with contextlib.suppress(FileNotFoundError), os.scandir(index.contents) as entries:
        found = {entry.name for entry in entries if entry.is_file(follow_symlinks=False)}
        return delete_unused(index, found - named)
    return True


def _hold(index: Index, name: str, flags: int) -> Held | None:
    descriptor = os.open(f"{index.contents}/{name}", flags, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        if os.fstat(descriptor).st_nlink:
            return Held(name, descriptor)
    except BaseException:
        os.close(descriptor)
        raise
    os.close(descriptor)
    return None


def _make_private(index: Index, held: Held) -> None:
    os.fchmod(held.descriptor, 0o600)  # whatever the umask
    hand_over(held.descriptor, index.contents)
