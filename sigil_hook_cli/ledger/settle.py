"""Settles a ruling's hold and charges. It does no I/O, so that replay takes the same step."""

from collections.abc import Mapping
from decimal import Decimal

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.ruling import Ruling


def settle(ruling: Ruling, totals: Mapping[str, str], is_approved: bool) -> dict[str, str]:
    """Return the counters' totals once the call is allowed. Raise its denial if it is not."""
    if isinstance(ruling.answer, Denial):
        raise ruling.answer
    if ruling.hold and not is_approved:
        raise ruling.hold
    after = dict(totals)
    for charge in ruling.charges:
        total = charge.added_to(Decimal(after.get(charge.counter, "0")))
        if total > charge.limit:
            raise Denial(charge.code, charge.message, rule=charge.rule)
        after[charge.counter] = str(total)
    return after
