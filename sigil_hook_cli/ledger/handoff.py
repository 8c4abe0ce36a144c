"""Hands a call that the hook allowed on to the MCP proxy, so it is counted and held only once."""

import itertools
import sqlite3
from typing import NamedTuple

from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.core.install_key import install_key
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.ledger import binding, chain
from sigil_hook_cli.ledger.call_entry import CallEntry, Spending
from sigil_hook_cli.ledger.store import ledger_in
from sigil_hook_cli.ruling import Ruling
from sigil_hook_cli.stages import Occasion

# Long enough for the host's own prompt, and short enough that Sign's response policy still lives.
WINDOW_SECONDS = 240
_MAX_CANDIDATES = 256


class Earlier(NamedTuple):
    """The hook's entry for a call that the proxy is now judging."""

    seq: int
    entry: CallEntry
    call: Call  # the entry's
    state_dir: str

    def discounted(self, ruling: Ruling) -> Ruling:
        """Return the ruling less the approval and charges that the hook already spent on the call.

        A rule that only the proxy can see still applies.
        """
        spent = self.entry.spending or Spending({})
        charges = tuple(each for each in ruling.charges if each.counter not in spent.totals())
        is_approved = ruling.hold and self._was_approved(ruling.hold, spent)
        return ruling._replace(hold=None if is_approved else ruling.hold, charges=charges)

    def _was_approved(self, hold: Denial, spent: Spending) -> bool:
        return spent.approved_reason == binding.reason_digest(install_key(self.state_dir), hold)


def claim(call: Call, occasion: Occasion) -> Earlier | None:
    """Find the hook's recent allow of this very call, and mark it so that it is used only once."""
    state_dir, expires = occasion.settings.state_dir, occasion.clock + WINDOW_SECONDS
    with ledger_in(state_dir).writing() as connection:
        for earlier in _not_followed(connection, call, occasion):
            # The mark stands in until the proxy's own entry is in the chain.
            query = "INSERT OR IGNORE INTO counters VALUES (?, '1', ?)"
            if connection.execute(query, (f"claimed:{earlier.seq}", expires)).rowcount:
                return earlier
    return None


def _not_followed(connection: sqlite3.Connection, call: Call, occasion: Occasion) -> list[Earlier]:
    """Return the hook's recent allows of a call that no proxy's entry follows, newest first."""
    settings, now = occasion.settings, occasion.clock
    recent = chain.Filter(
        tool=call.tool, since=now - WINDOW_SECONDS, containing=call.binding_digest
    )
    rows = chain.select(connection, recent, newest_first=True)
    found, followed = [], set()
    for row in filter(chain.Entry.is_intact, itertools.islice(rows, _MAX_CANDIDATES)):
        if row.verdict not in (chain.ALLOWED, chain.DENIED, chain.PENDING):
            continue
        entry = CallEntry.from_json(row.details())
        followed.add(entry.follows)
        if entry.spending:  # two runs of one tool use hand on one call
            followed.add(entry.spending.repeats)
        if row.verdict != chain.ALLOWED or entry.is_proxied or row.seq in followed:
            continue
        is_current = row.time <= now and entry.authority == settings.authority
        if is_current and entry.call and entry.call.binding_digest == call.binding_digest:
            found.append(Earlier(row.seq, entry, entry.call, settings.state_dir))
    return found
