"""Reads a counter as the chain leaves it, so that lowering its row admits no call."""

import contextlib
import functools
import re
import sqlite3
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, NamedTuple

from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.chain import Entry
from sigil_hook_cli.ledger.tail import Tail

if TYPE_CHECKING:
    from sigil_hook_cli.warrant.rules.limits import Charge

_DAY_SECONDS, _HOUR_SECONDS = 86_400, 3600
_MAY_BE_ESCAPED = re.compile(r"[^A-Za-z0-9_/:.-]")


class Reading(NamedTuple):
    total: str  # what the limit goes by
    in_row: str


def read(
    connection: sqlite3.Connection, charge: "Charge", session: str | None, tail: Tail
) -> Reading:
    """Return a counter's total. A row that is higher counts, since an entry may have been cut."""
    name = charge.counter
    row = connection.execute("SELECT total FROM counters WHERE name = ?", (name,)).fetchone()
    in_row = str(row[0]) if row else "0"
    stated = tail.totals.get(name)
    if stated is None:
        found = map(_totals_left, _mentions(connection, charge, session, has_row=row is not None))
        stated = next((totals[name] for totals in found if name in totals), "0")
    if in_row == stated:
        return Reading(stated, in_row)
    with contextlib.suppress(InvalidOperation):  # the row has no number
        if Decimal(in_row) > Decimal(stated):
            return Reading(in_row, in_row)
    return Reading(stated, in_row)


def _mentions(
    connection: sqlite3.Connection, charge: "Charge", session: str | None, *, has_row: bool
) -> Iterator[Entry]:
    """Yield the allows that name a counter, newest first, then the prunes and upgrade that do.

    Only the counter's own task, hour or day is searched, so the ledger's size does not matter.
    """
    values: dict[str, object] = {"text": _MAY_BE_ESCAPED.split(charge.counter)[-1]}
    if charge.expires is None:
        calls = "INDEXED BY entries_by_session WHERE session IS :session"
        values["session"] = chain.label(session)
    elif has_row:  # so the entry that wrote it is not far back
        calls = "NOT INDEXED WHERE true"
    else:
        calls = "INDEXED BY entries_by_time WHERE time >= :start AND time < :end"
        span = _DAY_SECONDS if "/day:" in charge.counter else _HOUR_SECONDS
        values |= {"start": charge.expires - span, "end": charge.expires}
    allows = f"{calls} AND verdict = '{chain.ALLOWED}'"
    events = f"INDEXED BY entries_by_tool WHERE tool IS NULL AND verdict = '{chain.EVENT}'"
    for source in (allows, events):
        yield from chain.newest(connection, f"{source} AND instr(body, :text)", values)


@functools.lru_cache(maxsize=1)  # a call's counters were mostly charged by one entry
def _totals_left(entry: Entry) -> Mapping[str, str]:
    if not entry.is_intact():
        return {}
    details = entry.details()
    if "carried" in details:
        return {name: total for name, (total, _) in details["carried"]["counters"].items()}
    facts = details.get("facts", {})
    if "charged" not in facts:
        return {}
    charged = zip(facts["counters"], facts["charged"], strict=True)
    return {name: counter["total"] for name, counter in charged}
