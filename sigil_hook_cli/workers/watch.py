"""Asks Linux to say when anything in some folders changes, which is far quicker than looking."""

import ctypes
import os
import select
import sys
from collections.abc import Iterable

# From inotify.h: modify, attrib, moved from and to, create, delete, and the folder's own end.
_EVENTS = 0x2 | 0x4 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800


class Watch:
    def __init__(self, folders: Iterable[str]) -> None:
        self._events = -1
        if sys.platform == "linux":
            libc = ctypes.CDLL(None)
            events = libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK)
            if all(libc.inotify_add_watch(events, os.fsencode(x), _EVENTS) > 0 for x in folders):
                self._events = events

    def has_seen_something(self) -> bool:
        """Since it was last asked. Always true where there is no way to watch."""
        if self._events < 0:
            return True
        if not select.select([self._events], [], [], 0)[0]:
            return False
        os.read(self._events, 65536)
        return True
