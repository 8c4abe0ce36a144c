"""Calls that wait for the operator. An approval permits one exact call, once, for a day."""

import json
import os
import sqlite3
from typing import NamedTuple

from sigil_hook_cli.core.verdicts import LOCAL_HOLD_PREFIX
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import chain

LIFETIME_SECONDS = 24 * 3600
PENDING, APPROVED, DENIED, USED = "pending", "approved", "denied", "used"
_OPEN = f"state IN ('{PENDING}', '{APPROVED}') AND expires > :now"


class Hold(NamedTuple):
    id: str
    binding: str  # a digest of the tool, the working folder and the input
    state: str
    created: float
    expires: float
    shown: str  # JSON: what the operator is shown of the call

    def details(self) -> JsonObject:
        details: JsonObject = json.loads(self.shown)
        return details


def open_for(connection: sqlite3.Connection, binding: str, now: float) -> Hold | None:
    query = f"SELECT * FROM holds WHERE binding = :binding AND {_OPEN}"
    row = connection.execute(query, {"binding": binding, "now": now}).fetchone()
    return Hold(*row) if row else None


def all_open(connection: sqlite3.Connection, now: float) -> list[Hold]:
    rows = connection.execute(f"SELECT * FROM holds WHERE {_OPEN} ORDER BY created", {"now": now})
    return [Hold(*row) for row in rows]


def get(connection: sqlite3.Connection, hold_id: str) -> Hold | None:
    row = connection.execute("SELECT * FROM holds WHERE id = ?", (hold_id,)).fetchone()
    return Hold(*row) if row else None


def create(connection: sqlite3.Connection, binding: str, shown: JsonObject, now: float) -> Hold:
    hold_id = LOCAL_HOLD_PREFIX + os.urandom(6).hex()
    hold = Hold(hold_id, binding, PENDING, now, now + LIFETIME_SECONDS, chain.dump(shown))
    connection.execute("INSERT INTO holds VALUES (?, ?, ?, ?, ?, ?)", hold)
    return hold


def resolve(connection: sqlite3.Connection, hold_id: str, state: str, now: float) -> bool:
    """Approve or deny a hold, on the record. False if it is no longer open."""
    values = {"id": hold_id, "state": state, "now": now, "expires": now + LIFETIME_SECONDS}
    query = f"UPDATE holds SET state = :state, expires = :expires WHERE id = :id AND {_OPEN}"
    if not connection.execute(query, values).rowcount:
        return False
    chain.append(connection, now, chain.EVENT, {"event": f"hold {state}", "hold_id": hold_id})
    return True


def spend(connection: sqlite3.Connection, hold_id: str) -> None:
    connection.execute("UPDATE holds SET state = ? WHERE id = ?", (USED, hold_id))


def forget_closed(connection: sqlite3.Connection, before: float, now: float) -> None:
    query = f"DELETE FROM holds WHERE created < :before AND NOT ({_OPEN})"
    connection.execute(query, {"before": before, "now": now})
