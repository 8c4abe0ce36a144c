"""The clock by which backups age. Setting the machine's clock does not move it.

It follows the uptime. Only across a restart does it take the wall clock's word, and then for no
more than a week, so that one start with a wrong date cannot expire everything.
"""

import functools
import sqlite3
import sys
import time

_MAX_GAP_SECONDS = 7 * 86400
_NOTE_EVERY_SECONDS = 60
# Each of these goes on while the machine sleeps.
if sys.platform == "linux":
    _UPTIME = time.CLOCK_BOOTTIME
else:
    _UPTIME = time.CLOCK_MONOTONIC


def read(connection: sqlite3.Connection) -> float:
    """Return the time. It notes one reading a minute, so it needs a transaction that writes."""
    uptime, wall = time.clock_gettime(_UPTIME), time.time()
    now = 0.0
    if noted := connection.execute("SELECT now, boot, uptime, wall FROM clock").fetchone():
        then, boot, uptime_then, wall_then = noted
        if boot == _boot() and uptime >= uptime_then:
            now = float(then + uptime - uptime_then)
            if now - then < _NOTE_EVERY_SECONDS:
                return now
        else:
            now = then + min(max(wall - wall_then, 0), _MAX_GAP_SECONDS)
    connection.execute("REPLACE INTO clock VALUES (1, ?, ?, ?, ?)", (now, _boot(), uptime, wall))
    return now


@functools.cache
def _boot() -> str:
    """Name this start of the machine. Without a name, a restart may be missed: time is lost."""
    try:
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            return file.read().decode()
    except OSError:
        return ""
