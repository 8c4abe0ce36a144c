"""pg-commit-v1: RFC 8785 canonical JSON, with every number read as a double."""

import hashlib
from typing import Any

import rfc8785

from sigil_hook_cli.formats.canon import MAX_SAFE_INTEGER, CanonError

PROFILE = "pg-commit-v1"


def encode(value: Any) -> bytes:
    try:
        return rfc8785.dumps(_as_doubles(value))
    except (rfc8785.CanonicalizationError, OverflowError, UnicodeError):
        # The library's message quotes the value, which may be one that is withheld.
        raise CanonError("it holds a number or a string that has no JSON form") from None


def digest(value: Any) -> str:
    return hashlib.sha256(encode(value)).hexdigest()


def _as_doubles(value: Any) -> Any:
    """Round large integers as JavaScript does; the library would refuse them."""
    if isinstance(value, dict):
        return {key: _as_doubles(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_as_doubles(element) for element in value]
    if isinstance(value, int) and abs(value) > MAX_SAFE_INTEGER:
        return float(value)
    return value
