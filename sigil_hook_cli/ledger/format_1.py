"""What entries of format 1 say about holds and counters, which is less than later ones say."""

import sqlite3
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation

from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.chain import Filter
from sigil_hook_cli.ledger.hold import DENIED, LIFETIME_SECONDS, PENDING, USED, Terms


def borne_out(connection: sqlite3.Connection, hold_id: str, terms: Terms) -> Terms:
    """Return the terms that the entries support, for a hold that its table called approved."""
    after_seq = 0
    events = Filter(verdict=chain.EVENT, containing=f'"hold_id":"{hold_id}"}}')
    if event := next(chain.select(connection, events, newest_first=True), None):
        if not event.is_intact() or event.details()["event"] != "hold approved":
            return terms._replace(state=DENIED)
        terms, after_seq = terms._replace(expires=event.time + LIFETIME_SECONDS), event.seq
    else:
        first = next(chain.select(connection, Filter()), None)
        was_pruned = first and first.seq > 1 and terms.expires < first.time + LIFETIME_SECONDS
        if not was_pruned:
            return terms._replace(state=PENDING)
    use = f'"facts":{{"approval":"{hold_id}"'
    uses = Filter(verdict=chain.ALLOWED, after_seq=after_seq, containing=use)
    return terms._replace(state=USED) if any(chain.select(connection, uses)) else terms


def floors(found: Mapping[str, str]) -> dict[str, Decimal]:
    """Return the least that counters are after an allow. Its entry has only what they were."""
    return {name: Decimal(total) + int("_calls" in name) for name, total in found.items()}


def floors_after_prune(floors: Mapping[str, Decimal]) -> dict[str, Decimal]:
    """Leave out the counters of an hour or a day, which a prune may have dropped."""
    return {name: floor for name, floor in floors.items() if "/task:" in name}


def is_below(total: str, floor: Decimal) -> bool:
    try:
        return Decimal(total) < floor
    except InvalidOperation:  # it is no number
        return True
