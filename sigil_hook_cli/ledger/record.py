"""Recording a decision. Counters and approvals are spent in the transaction of its entry."""

import sqlite3
import time

from sigil_hook_cli import __version__
from sigil_hook_cli.case import Case
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import chain, holds
from sigil_hook_cli.ledger.settle import Ruling, settle
from sigil_hook_cli.ledger.store import ledger_in


def record(case: Case, ruling: Ruling | Denial) -> Permit | Waiver | Denial:
    """The final outcome, once its entry is committed. Raises Denial if that cannot be done."""
    with ledger_in(case.settings.state_dir).writing(case.invocation.deadline) as connection:
        facts: JsonObject = {}
        if isinstance(ruling, Ruling) and time.monotonic() > case.invocation.deadline:
            ruling = Denial(Code.HOOK_TIMEOUT, "The hook did not decide in time.")
        outcome = ruling if isinstance(ruling, Denial) else _spend(connection, case, ruling, facts)
        if case.warrant:
            query = "INSERT OR IGNORE INTO warrants VALUES (?, ?)"
            connection.execute(query, (case.warrant.hash, case.warrant.source))
        chain.append(
            connection,
            case.clock,
            verdict_of(outcome),
            _details(case, outcome, facts),
            **case.labels(),
        )
    return outcome


def verdict_of(outcome: Permit | Waiver | Denial) -> str:
    if not isinstance(outcome, Denial):
        return chain.ALLOWED
    return chain.PENDING if outcome.code == Code.HOLD_REQUIRED else chain.DENIED


def _spend(
    connection: sqlite3.Connection, case: Case, ruling: Ruling, facts: JsonObject
) -> Permit | Waiver | Denial:
    hold = holds.open_for(connection, case.binding, case.clock) if ruling.hold else None
    if hold and hold.state == holds.APPROVED:
        facts["approval"] = hold.id
    totals = {}
    for charge in ruling.charges:
        query = "SELECT total FROM counters WHERE name = ?"
        [totals[charge.counter]] = connection.execute(query, (charge.counter,)).fetchone() or ["0"]
    facts["counters"] = totals
    try:
        after = settle(ruling, totals, "approval" in facts)
    except Denial as denial:
        if denial is ruling.hold:
            hold = hold or holds.create(connection, case.binding, _shown(case, denial), case.clock)
            denial.hold_id = hold.id
        return denial
    for charge in ruling.charges:
        row = (charge.counter, after[charge.counter], charge.expires)
        connection.execute("INSERT OR REPLACE INTO counters VALUES (?, ?, ?)", row)
    if hold:
        holds.spend(connection, hold.id)
    return ruling.permit


def _shown(case: Case, denial: Denial) -> JsonObject:
    assert case.call and case.paths  # only a call that was projected can be held
    return {
        "tool": case.call.tool,
        "session": case.session,
        "cwd": case.paths.cwd,
        "call": [part.projection | part.intent for part in case.call.parts],
        "code": denial.code,
        "message": denial.message,
        "rule": denial.rule,
    }


def _details(case: Case, outcome: Permit | Waiver | Denial, facts: JsonObject) -> JsonObject:
    """All that it takes to explain the decision, and to make it again."""
    settings, manifest = case.settings, case.settings.manifest
    details: JsonObject = {"authority": settings.authority, "stage": case.stage}
    if isinstance(outcome, Denial):
        details |= {"code": outcome.code, "message": outcome.message}
        details |= {"rule": outcome.rule, "hold_id": outcome.hold_id}
    if case.waived:
        details["waived"] = case.waived.code
    details |= {
        "policy_hash": case.policy_hash,
        "manifest": {"name": manifest.name, "version": manifest.version, "digest": manifest.digest},
        "program": __version__,
        "settings": {
            "path": settings.path,
            "tool": settings.tools.get(case.tool or ""),
            "guard": settings.guard._asdict() if settings.guard else None,
        },
    }
    if case.call and case.paths:
        details["call"] = case.call.as_json()
        details["facts"] = facts | {"paths": case.paths.as_json()}
    if case.invocation.is_proxy:
        details["proxied"] = {"follows": case.follows}
    elif case.response_policy:  # for the proxy, which then need not ask again
        details["response_policy"] = case.response_policy
    if case.evidence:
        details["evidence"] = case.evidence
    return details
