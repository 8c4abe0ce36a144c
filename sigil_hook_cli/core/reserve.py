"""A file that keeps some room beside an SQLite file, for deleting from it on a full disk.

SQLite writes a deletion to its journal first, so it takes room to make room.
"""

import contextlib
import os


def keep(path: str, size: int) -> None:
    """Grow a reserve towards this size, by at most half of the room that is left."""
    with contextlib.suppress(OSError), open(path, "ab", opener=_owner_only) as file:
        missing = min(size - file.tell(), free_bytes(path) // 2)
        if missing > 0:
            os.fchmod(file.fileno(), 0o600)
            file.write(os.urandom(missing))  # some disks keep no room for zeros


def release(path: str) -> None:
    with contextlib.suppress(OSError):  # if the folder is at fault, SQLite will say so
        os.unlink(path)


def free_bytes(path: str) -> int:
    status = os.statvfs(path)
    return status.f_bavail * status.f_frsize


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
