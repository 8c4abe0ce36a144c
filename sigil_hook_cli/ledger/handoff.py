"""A call that the hook allowed reaches the MCP proxy next. It is counted and held only once."""

import json
from typing import NamedTuple

from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.case import Case
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.settle import Ruling
from sigil_hook_cli.ledger.store import ledger_in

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
    seq: int
    details: JsonObject

    def discounted(self, ruling: Ruling) -> Ruling:
        """Without what the hook has spent. A rule that only the proxy can see still applies."""
        facts = self.details["facts"]
        charges = tuple(each for each in ruling.charges if each.counter not in facts["counters"])
        return Ruling(ruling.permit, None if "approval" in facts else ruling.hold, charges)


def claim(call: Call, case: Case) -> Earlier | None:
    """The hook's recent allow of this very call, which nobody can then claim again."""
    values = {"tool": call.tool, "digest": call.binding_digest, "now": case.clock}
    with ledger_in(case.settings.state_dir).writing() as connection:
        found = connection.execute(_UNCLAIMED, values | {"authority": case.settings.authority})
        if (row := found.fetchone()) is None:
            return None
        found.close()
        mark = (f"claimed:{row[0]}", case.clock + WINDOW_SECONDS)
        connection.execute("INSERT INTO counters VALUES (?, '1', ?)", mark)
    return Earlier(row[0], json.loads(row[1]))
