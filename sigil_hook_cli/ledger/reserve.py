"""A file that keeps some room beside the ledger, for `log prune` to use on a full disk.

SQLite writes a deletion to its journal first, so it takes room to make room.
"""

import contextlib
import os

FILE_NAME = "ledger.reserve"
_STEP_BYTES = 256 * 1024
_MAX_STEPS = 16
_SHARE_OF_LEDGER = 16


def keep(ledger_path: str) -> None:
    """Make the reserve as large as the ledger needs, unless the disk is nearly full."""
    with contextlib.suppress(OSError):  # no call fails for want of it
        steps = os.path.getsize(ledger_path) // _SHARE_OF_LEDGER // _STEP_BYTES
        wanted = min(max(steps, 1), _MAX_STEPS) * _STEP_BYTES
        with open(_path(ledger_path), "ab", opener=_owner_only) as file:
            missing = wanted - file.tell()
            if 0 < missing < free_bytes(ledger_path) // 2:
                file.write(os.urandom(missing))  # some disks keep no room for zeros


def release(ledger_path: str) -> None:
    with contextlib.suppress(OSError):  # if the folder is at fault, SQLite will say so
        os.unlink(_path(ledger_path))


def free_bytes(path: str) -> int:
    status = os.statvfs(path)
    return status.f_bavail * status.f_frsize


def _path(ledger_path: str) -> str:
    return os.path.join(os.path.dirname(ledger_path), FILE_NAME)


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
