"""What a process remembers of the entries that it has just written, to spare searching for them.

It holds only while the last of them is the chain's head. Use it inside a writing transaction.
"""

import collections
import sqlite3

from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.call_entry import Spending

LENGTH = 256
_MAX_COUNTERS = 4096


class Tail:
    """The unbroken run of this process's entries at the end of the chain."""

    def __init__(self, since: float) -> None:
        self.since = since
        self.totals: dict[str, str] = {}  # as those entries leave them
        self.use_ids: collections.deque[str | None] = collections.deque(maxlen=LENGTH)

    def add(self, connection: sqlite3.Connection, use_id: str | None, spending: Spending) -> None:
        """Take in the entry that was just appended. If it is rolled back, no head will match."""
        self.use_ids.append(use_id)
        for name, counter in zip(spending.counters, spending.charged, strict=False):
            self.totals[name] = counter["total"]
        if len(self.totals) <= _MAX_COUNTERS:
            _by_head.clear()
            _by_head[chain.head(connection)[1]] = self


_by_head: dict[str, Tail] = {}


def take(connection: sqlite3.Connection, now: float) -> Tail:
    """Return the tail, which is empty if anything else has written an entry since."""
    return _by_head.pop(chain.head(connection)[1], None) or Tail(now)
