"""pg-commit-v1: RFC 8785 canonical JSON, with every number read as a double.

orjson writes the same text many times faster, once keys are in order and odd numbers spelt out.
"""

import functools
import hashlib
from typing import Any

import orjson

from sigil_hook_cli.formats.canon import MAX_SAFE_INTEGER, CanonError

PROFILE = "pg-commit-v1"
_SMALLEST_PLAIN = 1e-4  # below this, writers differ on when to use an exponent


def encode(value: Any) -> bytes:
    try:
        return orjson.dumps(_prepared(value))
    except (ValueError, TypeError, OverflowError, RecursionError):
        # A library's message quotes the value, which may be one that is withheld.
        raise CanonError("it holds a number or a string that has no JSON form") from None


def digest(value: Any) -> str:
    return hashlib.sha256(encode(value)).hexdigest()


def utf16(text: str) -> bytes:
    """The key by which JavaScript sorts."""
    return str.encode(text, "utf-16-be")


def _prepared(value: Any) -> Any:
    if isinstance(value, str) or value is None:
        return value
    if isinstance(value, int):
        return value if abs(value) <= MAX_SAFE_INTEGER else _number(float(value))
    if isinstance(value, list):
        return list(map(_prepared, value))
    if isinstance(value, dict):
        keys = sorted(value, key=utf16) if len(value) > 1 else value
        return {key: _prepared(value[key]) for key in keys}
    if isinstance(value, float):
        return _number(value)
    raise TypeError


def _number(value: float) -> Any:
    if value == 0 or _SMALLEST_PLAIN <= abs(value) <= MAX_SAFE_INTEGER:
        return int(value) if value.is_integer() else value
    return _odd_number(value)


@functools.lru_cache(maxsize=8192)  # all the short ones, of which a text can hold the most
def _odd_number(value: float) -> orjson.Fragment:
    import rfc8785

    return orjson.Fragment(rfc8785.dumps(value))
