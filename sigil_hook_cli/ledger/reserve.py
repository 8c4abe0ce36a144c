"""A file that keeps some room beside the ledger, for `log prune` to use on a full disk.

SQLite writes a deletion to its journal first, so it takes room to make room.
"""

import contextlib
import os

from sigil_hook_cli.core import reserve
from sigil_hook_cli.core.locations import RESERVE_FILE

_STEP_BYTES = 256 * 1024
_MAX_STEPS = 16
_SHARE_OF_LEDGER = 16


def keep(ledger_path: str) -> None:
    """Make the reserve as large as the ledger needs, unless the disk is nearly full."""
    with contextlib.suppress(OSError):  # no call fails for want of it
        steps = os.path.getsize(ledger_path) // _SHARE_OF_LEDGER // _STEP_BYTES
        wanted = min(max(steps, 1), _MAX_STEPS) * _STEP_BYTES
        reserve.keep(_path(ledger_path), wanted)


def release(ledger_path: str) -> None:
    reserve.release(_path(ledger_path))


def _path(ledger_path: str) -> str:
    return os.path.join(os.path.dirname(ledger_path), RESERVE_FILE)
