"""Recognises the second run of one tool use, by a host that has the hook registered twice.

That run is judged afresh, but shares the approval and the charges of the first. Only one run
does, and only at once, so an id that comes again later gains nothing.
"""

import sqlite3
from typing import NamedTuple

from sigil_hook_cli.hosts.payload import payload_format_of
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.call_entry import CallEntry, Spending
from sigil_hook_cli.ledger.tail import LENGTH, Tail
from sigil_hook_cli.stages import Occasion, Submission

WINDOW_SECONDS = 20  # a host may run its hooks in turn, and each has 8 s
_RECENT = f"""INDEXED BY entries_by_session WHERE session = :session
AND seq > (SELECT seq FROM head) - {LENGTH} AND instr(body, :id)"""


class FirstRun(NamedTuple):
    seq: int
    spending: Spending


def first_run(
    connection: sqlite3.Connection, occasion: Occasion, submission: Submission, tail: Tail
) -> FirstRun | None:
    """Return the allow of this very tool use, unless another run has come since."""
    call, paths = submission.call, submission.paths
    assert call and paths  # only a call that was projected has a hold or charges
    use_id = call.context.get("toolUseId")
    if not (use_id and submission.session) or occasion.invocation.is_proxy:
        return None
    if not payload_format_of(occasion.settings.manifest.name).has_unique_ids:
        return None
    has_all_recent = len(tail.use_ids) == LENGTH or occasion.clock - tail.since > WINDOW_SECONDS
    if has_all_recent and use_id not in tail.use_ids:
        return None
    values = {"session": chain.label(submission.session), "id": use_id}
    for row in chain.newest(connection, _RECENT, values):
        if not row.is_intact() or abs(occasion.clock - row.time) > WINDOW_SECONDS:
            return None
        if row.verdict == chain.EVENT:
            continue
        entry = CallEntry.from_json(row.details())
        if not (entry.call and entry.paths) or entry.call.context.get("toolUseId") != use_id:
            continue
        theirs = entry.call.tool, entry.call.binding_digest, entry.call.context, entry.paths.cwd
        is_same = theirs == (call.tool, call.binding_digest, call.context, paths.cwd)
        spending = entry.spending
        if is_same and row.verdict == chain.ALLOWED and spending and not spending.repeats:
            return FirstRun(row.seq, spending)
        return None
    return None
