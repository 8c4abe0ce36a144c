"""Readers for the numeric types. Some ignore trailing text, because the policy hash does."""

import math
import re

from sigil_hook_cli.formats.canon import MAX_SAFE_INTEGER
from sigil_hook_cli.warrant.js_text import trim, unquote, whole_number
from sigil_hook_cli.warrant.readers import BadValue, plain_list

MAX_TOKEN_DECIMALS = 36
MONEY_PLACES = 6
MAX_MONEY_MILLIONTHS = MAX_SAFE_INTEGER * 10**MONEY_PLACES
MAX_DAILY_ETH_MILLIONTHS = 2**63 - 1

_MONEY = r"(0|[1-9][0-9]*+)(?:\.([0-9]{1,6}))?+"
_MONEY_PREFIX = _MONEY + r"(?![0-9.+-]|[eE][+-]?[0-9])"
_INTEGER_PREFIX = r"[+-]?[0-9]+"
_FLOAT_PREFIX = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_CONFIDENCE = r"[01]|0\.[0-9]{0,3}[1-9]"


def integer(text: str) -> int:
    return _digits(text, 1, MAX_SAFE_INTEGER)


def token_decimals(text: str) -> int:
    return _digits(text, 0, MAX_TOKEN_DECIMALS)


def integer_prefix(text: str) -> float:
    return _positive(text, _leading(_INTEGER_PREFIX, text))


def float_prefix(text: str) -> float:
    return _positive(text, _leading(_FLOAT_PREFIX, text))


def chain_ids(text: str) -> list[float]:
    ids = [_leading(_INTEGER_PREFIX, unpadded) for unpadded in map(trim, plain_list(text))]
    kept = [_positive(text, number) for number in ids if number > 0]
    if not kept:
        raise BadValue(text, "one or more chain ids, such as 1, 8453")
    return kept


def money(text: str) -> str:
    amount = re.fullmatch(_MONEY, unquote(text))
    if not amount or not 0 < _millionths(amount) <= MAX_MONEY_MILLIONTHS:
        raise BadValue(text, f"an amount above 0 such as 12.50, of at most {MONEY_PLACES} places")
    return amount[0]


def daily_eth(text: str) -> float:
    amount = re.match(_MONEY_PREFIX, text)
    if not amount or not 0 < _millionths(amount) <= MAX_DAILY_ETH_MILLIONTHS:
        raise BadValue(text, f"an amount above 0 such as 0.5, of at most {MONEY_PLACES} places")
    return _stored(float(amount[0]))


def confidence(text: str) -> float:
    if not re.fullmatch(_CONFIDENCE, text):
        raise BadValue(text, "a decimal from 0 to 1, of at most 4 places, with no trailing zero")
    return _stored(float(text))


def _digits(text: str, lowest: int, highest: int) -> int:
    if not (text.isascii() and text.isdigit() and lowest <= whole_number(text) <= highest):
        raise BadValue(text, f"a whole number from {lowest} to {highest}, in digits only")
    return whole_number(text)


def _leading(regex: str, text: str) -> float:
    number = re.match(regex, text)
    return float(number[0]) if number else math.nan


def _positive(text: str, number: float) -> float:
    if not 0 < number < math.inf:
        raise BadValue(text, "a finite number above 0")
    return _stored(number)


def _stored(number: float) -> float:
    return int(number) if number.is_integer() and number <= MAX_SAFE_INTEGER else number


def _millionths(amount: re.Match[str]) -> int:
    return whole_number(amount[1] + (amount[2] or "").ljust(MONEY_PLACES, "0"))
