"""Keeps a worker to one large call at a time.

A worker's threads share one processor, so several large commands would run each other out of time.
The others are better off in processes of their own.
"""

import contextlib
import threading
from collections.abc import Iterator

_LARGE_BYTES = 100_000
_UNDER_WAY = threading.Lock()


@contextlib.contextmanager
def room_for(payload: bytes) -> Iterator[bool]:
    """Yield whether this worker should judge `payload` itself."""
    if len(payload) < _LARGE_BYTES:
        yield True
    elif not _UNDER_WAY.acquire(blocking=False):
        yield False
    else:
        try:
            yield True
        finally:
            _UNDER_WAY.release()
