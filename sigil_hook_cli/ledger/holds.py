"""Calls that wait for the operator. An approval permits one exact call, once, for a day.

A row of the table counts only if the chain says the same of it.
"""

import os
import sqlite3
import time
from collections.abc import Collection

from sigil_hook_cli.core.verdicts import LOCAL_HOLD_PREFIX, Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import binding, chain, schema
from sigil_hook_cli.ledger.accounts import Accounts
from sigil_hook_cli.ledger.chain import Filter
from sigil_hook_cli.ledger.hold import APPROVED, IS_MASKED, LIFETIME_SECONDS, PENDING, USED, Hold
from sigil_hook_cli.stages import Judgement, Occasion, Submission

_OPEN = f"state IN ('{PENDING}', '{APPROVED}') AND expires > :now"


def open_for(
    connection: sqlite3.Connection,
    key: bytes,
    occasion: Occasion,
    submission: Submission,
    judgement: Judgement,
) -> Hold | None:
    """Return the open hold for a call that is held, an approved one if there is one."""
    assert judgement.ruling.hold
    now, policy = occasion.clock, occasion.settings.guard
    bound = binding.approval_binding(key, submission, judgement.ruling.hold)
    found = _open(connection, now, "binding = :bound", bound=bound)
    found += [
        hold
        for hold in _open(connection, now, f"binding GLOB '{binding.CARRIED_OVER}*'")
        if _has_old_binding(hold, key, submission)
        and binding.is_held_as_shown(hold.details(), submission, judgement, policy)
    ]
    return min(genuine(connection, found), key=lambda hold: hold.state != APPROVED, default=None)


def all_open(connection: sqlite3.Connection, now: float) -> list[Hold]:
    with chain.snapshot(connection):
        return genuine(connection, _open(connection, now, "true"))


def get(connection: sqlite3.Connection, hold_id: str) -> Hold | None:
    """Return a row as it is, genuine or not."""
    row = connection.execute("SELECT * FROM holds WHERE id = ?", (hold_id,)).fetchone()
    return Hold(*row) if row else None


def create(
    connection: sqlite3.Connection, key: bytes, submission: Submission, reason: Denial, now: float
) -> Hold:
    """Open a hold. The call's entry must state its terms."""
    hold_id = LOCAL_HOLD_PREFIX + os.urandom(6).hex()
    bound = binding.approval_binding(key, submission, reason)
    shown = chain.dump(_shown(submission, reason))
    hold = Hold(hold_id, bound, PENDING, now, now + LIFETIME_SECONDS, shown)
    connection.execute("INSERT INTO holds VALUES (?, ?, ?, ?, ?, ?)", hold)
    return hold


def resolve(connection: sqlite3.Connection, hold_id: str, state: str, now: float) -> bool:
    """Approve or deny a hold, on the record. False if it is no longer open."""
    found = genuine(connection, _open(connection, now, "id = :id", id=hold_id))
    if not found:
        return False
    hold = found[0]._replace(state=state, expires=now + LIFETIME_SECONDS)
    query = "UPDATE holds SET state = :state, expires = :expires WHERE id = :id"
    connection.execute(query, hold._asdict())
    event = {"event": f"hold {state}", "hold_id": hold_id, "hold": hold.terms()._asdict()}
    chain.append(connection, now, chain.EVENT, event)
    return True


def spend(connection: sqlite3.Connection, hold_id: str) -> None:
    connection.execute("UPDATE holds SET state = ? WHERE id = ?", (USED, hold_id))


def genuine(connection: sqlite3.Connection, rows: list[Hold]) -> list[Hold]:
    """Return the rows that are just as the chain leaves them. Call it inside a transaction."""
    ids = {hold.id for hold in rows if isinstance(hold.id, str)}
    if not ids:
        return []
    accounts = Accounts(only=ids)
    if schema.version(connection) == 1:
        accounts.take_over(connection, Accounts.in_tables(connection).as_json(), time.time())
    elif starts := [seq for hold_id in ids if (seq := _last_stated(connection, hold_id))]:
        _follow(connection, accounts, min(starts), ids)
    return [hold for hold in rows if accounts.holds.get(hold.id) == hold.terms()]


def _last_stated(connection: sqlite3.Connection, hold_id: str) -> int | None:
    """Return the number of the latest entry that states a hold's terms."""
    # Any event about a hold comes after the call that opened it.
    for verdict in (chain.EVENT, chain.PENDING, chain.DENIED):
        wanted = Filter(verdict=verdict, containing=f'"{hold_id}"')
        for entry in chain.select(connection, wanted, newest_first=True):
            if entry.is_intact() and {"hold", "carried"} & entry.details().keys():
                return entry.seq
    return None


def _follow(
    connection: sqlite3.Connection, accounts: Accounts, start: int, ids: Collection[str]
) -> None:
    """Apply the entries from `start` to the head. Each is checked, lest a use was cut out."""
    last = None
    for entry in chain.select(connection, Filter(after_seq=start - 1)):
        is_intact = entry.is_intact()
        if not is_intact or (last and entry.previous != last.hash):
            accounts.lose_track()
        if is_intact and LOCAL_HOLD_PREFIX in entry.body and any(x in entry.body for x in ids):
            accounts.apply(connection, entry)
        last = entry
    if not last or chain.head(connection) != (last.seq, last.hash):
        accounts.lose_track()


def _open(connection: sqlite3.Connection, now: float, test: str, **values: str) -> list[Hold]:
    query = f"SELECT * FROM holds WHERE {test} AND {_OPEN} ORDER BY created"
    return [Hold(*row) for row in connection.execute(query, {"now": now, **values})]


def _has_old_binding(hold: Hold, key: bytes, submission: Submission) -> bool:
    try:
        return hold.binding == binding.old_binding(key, submission, hold.details())
    except (ValueError, TypeError, LookupError):  # a damaged row must not stop other calls' holds
        return False


def _shown(submission: Submission, reason: Denial) -> JsonObject:
    """Return what the operator is shown of a held call."""
    assert submission.call and submission.paths  # only a call that was projected can be held
    return {
        "tool": submission.call.tool,
        "session": submission.session,
        "cwd": submission.paths.cwd,
        "call": [part.projection | part.intent for part in submission.call.parts],
        "code": reason.code,
        "message": reason.message,
        "rule": reason.rule,
        IS_MASKED: True,
    }
