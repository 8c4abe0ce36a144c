"""Records a decision. Counters and approvals are spent in the transaction of its entry."""

import sqlite3
import time
from typing import NamedTuple

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.install_key import install_key
from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import binding, chain, counters, holds, repeats, reserve, tail
from sigil_hook_cli.ledger.call_entry import CallEntry, Spending
from sigil_hook_cli.ledger.hold import APPROVED, Hold
from sigil_hook_cli.ledger.repeats import FirstRun
from sigil_hook_cli.ledger.settle import settle
from sigil_hook_cli.ledger.store import ledger_in
from sigil_hook_cli.ledger.tail import Tail
from sigil_hook_cli.ruling import Ruling
from sigil_hook_cli.stages import Judgement, Occasion, Submission

_ENTRIES_BETWEEN_RESERVES = 64


class Settlement(NamedTuple):
    """What a call comes to, before anything is written."""

    outcome: Permit | Waiver | Denial
    spending: Spending | None = None  # None if the call was denied before it could be settled
    hold: Hold | None = None  # the open one for this call


def record(
    occasion: Occasion,
    submission: Submission,
    judgement: Judgement,
    *,
    backup: int | None = None,
    may_allow: bool = True,
) -> tuple[Permit | Waiver | Denial, int]:
    """Settle a judgement, commit its entry, and return the outcome and the entry's number.

    It raises if that fails. Without `may_allow`, a held call leaves its approval for the next try.
    """
    ledger, now = ledger_in(occasion.settings.state_dir), occasion.clock
    extra: JsonObject = {}
    with ledger.writing(occasion.invocation.deadline) as connection:
        has_conditions = judgement.ruling.hold or judgement.ruling.charges
        recent = tail.take(connection, now) if has_conditions else None
        outcome, spending, hold = _settle(connection, occasion, submission, judgement, recent)
        if not isinstance(outcome, Denial) and not may_allow:
            outcome = Denial(Code.HOOK_TIMEOUT, "The call was approved just too late for this try.")
            spending = None
        elif not isinstance(outcome, Denial):
            assert spending
            _spend(connection, spending)
            extra |= {"backup": backup} if backup else {}
        elif outcome is judgement.ruling.hold:
            if hold is None:
                key = install_key(occasion.settings.state_dir)
                hold = holds.create(connection, key, submission, outcome, now)
                extra["hold"] = hold.terms()._asdict()
            outcome = Denial(outcome.code, outcome.message, rule=outcome.rule, hold_id=hold.id)
        denial = outcome if isinstance(outcome, Denial) else None
        body = CallEntry.of(occasion, submission, judgement, denial, spending, extra).as_json()
        seq = chain.append(
            connection,
            now,
            verdict_of(outcome),
            body,
            session=submission.session,
            tool=submission.tool,
            warrant=judgement.ruling.evidence.warrant,
        )
        if recent and spending and submission.call:
            recent.add(connection, submission.call.context.get("toolUseId"), spending)
    if seq % _ENTRIES_BETWEEN_RESERVES == 1:
        reserve.keep(ledger.path)
    return outcome, seq


def is_approved(occasion: Occasion, submission: Submission, judgement: Judgement) -> bool:
    """Tell whether a held call would be allowed now. This spends nothing."""
    ledger = ledger_in(occasion.settings.state_dir)
    with ledger.writing(occasion.invocation.deadline) as connection:
        recent = tail.take(connection, occasion.clock)
        outcome = _settle(connection, occasion, submission, judgement, recent).outcome
    return not isinstance(outcome, Denial)


def verdict_of(outcome: Permit | Waiver | Denial) -> str:
    if not isinstance(outcome, Denial):
        return chain.ALLOWED
    return chain.PENDING if outcome.code == Code.HOLD_REQUIRED else chain.DENIED


def _settle(
    connection: sqlite3.Connection,
    occasion: Occasion,
    submission: Submission,
    judgement: Judgement,
    recent: Tail | None,
) -> Settlement:
    """Work out whether the call has the approval and the allowances that its ruling needs."""
    ruling, hold = judgement.ruling, None
    if isinstance(ruling.answer, Denial):
        return Settlement(ruling.answer)
    first, spending = None, Spending({})
    if recent:
        first = repeats.first_run(connection, occasion, submission, recent)
        spending = _read_counters(connection, ruling, submission.session, first, recent)
    if ruling.hold:
        key = install_key(occasion.settings.state_dir)
        bound = binding.approval_binding(key, submission, ruling.hold)
        if first and first.spending.approved_call == bound:
            spending = spending._replace(approval=first.spending.approval, repeats=first.seq)
        else:
            hold = holds.open_for(connection, key, occasion, submission, judgement)
            if hold and hold.state == APPROVED:
                spending = spending._replace(approval=hold.id)
        if spending.approval:
            reason = binding.reason_digest(key, ruling.hold)
            spending = spending._replace(approved_reason=reason, approved_call=bound)
    if time.monotonic() > occasion.invocation.deadline:
        return Settlement(Denial(Code.HOOK_TIMEOUT, "The hook did not decide in time."))
    try:
        after = settle(ruling, spending.totals(), spending.approval is not None)
    except Denial as denial:
        return Settlement(denial, spending, hold)
    if ruling.charges:
        expiries = {charge.counter: charge.expires for charge in ruling.charges}
        charged = [{"total": after[name], "expires": expiries[name]} for name in spending.counters]
        spending = spending._replace(charged=charged)
    return Settlement(ruling.answer, spending, hold)


def _spend(connection: sqlite3.Connection, spending: Spending) -> None:
    """Make an allowed call's charges, and use up its approval."""
    for name, counter in zip(spending.counters, spending.charged, strict=True):
        row = (name, counter["total"], counter["expires"])
        connection.execute(
            "INSERT INTO counters VALUES (?, ?, ?) "
            "ON CONFLICT (name) DO UPDATE SET total = excluded.total, expires = excluded.expires",
            row,
        )
    if spending.approval:
        holds.spend(connection, spending.approval)


def _read_counters(
    connection: sqlite3.Connection,
    ruling: Ruling,
    session: str | None,
    first: FirstRun | None,
    recent: Tail,
) -> Spending:
    """Return the totals before the call. For a second run, that is before the first."""
    totals, edited, prepaid = {}, {}, {}
    for charge in ruling.charges:
        name = charge.counter
        if first and name in first.spending.counters:
            prepaid[name] = first.spending.counters[name]
            continue
        totals[name], in_row = counters.read(connection, charge, session, recent)
        if in_row != totals[name]:
            edited[name] = in_row
    repeated = first.seq if first and prepaid else None
    return Spending(totals, edited=edited, repeats=repeated, prepaid=prepaid)
