"""Records a decision. Counters and approvals are spent in the transaction of its entry."""

import sqlite3
import time

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import chain, holds
from sigil_hook_cli.ledger.binding import approval_binding
from sigil_hook_cli.ledger.call_entry import CallEntry, Spending
from sigil_hook_cli.ledger.settle import settle
from sigil_hook_cli.ledger.store import ledger_in
from sigil_hook_cli.stages import Judgement, Occasion, Submission


def record(
    occasion: Occasion, submission: Submission, judgement: Judgement
) -> Permit | Waiver | Denial:
    """Settle a judgement, commit its entry, and return the outcome. Raise if that fails."""
    deadline, now = occasion.invocation.deadline, occasion.clock
    outcome, spending = judgement.ruling.answer, None
    with ledger_in(occasion.settings.state_dir).writing(deadline) as connection:
        if not isinstance(outcome, Denial) and time.monotonic() > deadline:
            outcome = Denial(Code.HOOK_TIMEOUT, "The hook did not decide in time.")
        if not isinstance(outcome, Denial):
            outcome, spending = _spend(connection, submission, judgement, now)
        if warrant := judgement.ruling.evidence.warrant:
            query = "INSERT OR IGNORE INTO warrants VALUES (?, ?)"
            connection.execute(query, (warrant.hash, warrant.source))
        denial = outcome if isinstance(outcome, Denial) else None
        body = CallEntry.of(occasion, submission, judgement, denial, spending).as_json()
        session, tool = submission.session, submission.tool
        chain.append(connection, now, verdict_of(outcome), body, session=session, tool=tool)
    return outcome


def verdict_of(outcome: Permit | Waiver | Denial) -> str:
    if not isinstance(outcome, Denial):
        return chain.ALLOWED
    return chain.PENDING if outcome.code == Code.HOLD_REQUIRED else chain.DENIED


def _spend(
    connection: sqlite3.Connection, submission: Submission, judgement: Judgement, now: float
) -> tuple[Permit | Waiver | Denial, Spending]:
    """Use up the approval and make the charges that a ruling needs, or else open its hold."""
    ruling = judgement.ruling
    assert submission.use and submission.call and submission.paths  # as it was not refused
    hold, binding = None, ""
    if ruling.hold:
        cwd = submission.paths.cwd
        binding = approval_binding(submission.use, submission.call, cwd, ruling.hold)
        hold = holds.open_for(connection, binding, now)
    spending = Spending(
        counters={each.counter: _total(connection, each.counter) for each in ruling.charges},
        approval=hold.id if hold and hold.state == holds.APPROVED else None,
    )
    try:
        after = settle(ruling, spending.counters, spending.approval is not None)
    except Denial as denial:
        if denial is not ruling.hold:
            return denial, spending
        hold = hold or holds.create(connection, binding, _shown(submission, denial), now)
        return Denial(denial.code, denial.message, rule=denial.rule, hold_id=hold.id), spending
    for charge in ruling.charges:
        row = (charge.counter, after[charge.counter], charge.expires)
        connection.execute("INSERT OR REPLACE INTO counters VALUES (?, ?, ?)", row)
    if hold:
        holds.spend(connection, hold.id)
    return ruling.answer, spending


def _total(connection: sqlite3.Connection, counter: str) -> str:
    row = connection.execute("SELECT total FROM counters WHERE name = ?", (counter,)).fetchone()
    return str(row[0]) if row else "0"


def _shown(submission: Submission, denial: Denial) -> JsonObject:
    """Return what the operator is shown of a held call."""
    assert submission.call and submission.paths  # only a call that was projected can be held
    return {
        "tool": submission.call.tool,
        "session": submission.session,
        "cwd": submission.paths.cwd,
        "call": [part.projection | part.intent for part in submission.call.parts],
        "code": denial.code,
        "message": denial.message,
        "rule": denial.rule,
    }
