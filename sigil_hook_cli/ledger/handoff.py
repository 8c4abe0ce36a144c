"""Hands a call that the hook allowed on to the MCP proxy, so it is counted and held only once."""

import json
from typing import NamedTuple

from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.call_entry import CallEntry, Spending
from sigil_hook_cli.ledger.store import ledger_in
from sigil_hook_cli.ruling import Ruling
from sigil_hook_cli.stages import Occasion

# Long enough for the host's own prompt, and short enough that Sign's response policy still lives.
WINDOW_SECONDS = 240
_UNCLAIMED = f"""
SELECT seq, body FROM (
    SELECT * FROM entries INDEXED BY by_tool
    WHERE tool = :tool AND verdict = '{chain.ALLOWED}' ORDER BY seq DESC LIMIT 256
)
WHERE time BETWEEN :now - {WINDOW_SECONDS} AND :now
    AND instr(body, :digest) AND NOT instr(body, '"proxied":{{"follows"')
    AND json_extract(body, '$.call.binding_digest') = :digest
    AND json_extract(body, '$.authority') = :authority
    AND NOT EXISTS (SELECT 1 FROM counters WHERE name = 'claimed:' || seq)
"""


class Earlier(NamedTuple):
    """The hook's entry for a call that the proxy is now judging."""

    seq: int
    entry: CallEntry
    call: Call  # the entry's

    def discounted(self, ruling: Ruling) -> Ruling:
        """Return the ruling less the approval and charges that the hook already spent on the call.

        A rule that only the proxy can see still applies.
        """
        spent = self.entry.spending or Spending({})
        charges = tuple(each for each in ruling.charges if each.counter not in spent.counters)
        return ruling._replace(hold=None if spent.approval else ruling.hold, charges=charges)


def claim(call: Call, occasion: Occasion) -> Earlier | None:
    """Find the hook's recent allow of this very call, and mark it so that it is used only once."""
    settings, now = occasion.settings, occasion.clock
    values = {"tool": call.tool, "digest": call.binding_digest, "now": now}
    with ledger_in(settings.state_dir).writing() as connection:
        found = connection.execute(_UNCLAIMED, values | {"authority": settings.authority})
        if (row := found.fetchone()) is None:
            return None
        found.close()
        seq, body = row
        mark = (f"claimed:{seq}", now + WINDOW_SECONDS)
        connection.execute("INSERT INTO counters VALUES (?, '1', ?)", mark)
    entry = CallEntry.from_json(json.loads(body))
    assert entry.call  # the query matched its digest
    return Earlier(seq, entry, entry.call)
