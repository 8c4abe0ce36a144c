"""Exact amounts. A Decimal is built and compared without rounding; only arithmetic rounds."""

import re
from decimal import Context, Decimal, Inexact
from typing import Any

MAX_DIGITS = 80  # on each side of the point; a 256-bit integer has 78
ETH_DECIMALS = 18
# Wide enough for the sum of any amounts that are read here.
EXACT = Context(prec=4 * MAX_DIGITS, traps=[Inexact])

_PLAIN = re.compile(rf"[0-9]{{1,{MAX_DIGITS}}}(?:\.[0-9]{{1,{MAX_DIGITS}}})?")


def from_text(value: Any) -> Decimal | None:
    """The value of a plain decimal string: no sign, exponent, separator or space."""
    return Decimal(value) if isinstance(value, str) and _PLAIN.fullmatch(value) else None


def from_number(number: float) -> Decimal:
    """A JSON number as it was typed, so 0.1 is one tenth and not the nearest double."""
    return Decimal(repr(number))


def in_whole_units(value: Any, decimals: int) -> Decimal | None:
    """An on-chain amount. With a point it is in whole units, and without one in base units."""
    amount = from_text(value)
    if amount is None or "." in value:
        return amount
    return amount.scaleb(-decimals, EXACT)
