"""sigil-canon/1: the length-prefixed form under the projection and execution-binding digests."""

import hashlib
import math
import re
from typing import Any
from unicodedata import combining, normalize

PROFILE = "sigil-canon/1"
MAX_DEPTH = 32
MAX_SAFE_INTEGER = 2**53 - 1
_MAX_MARKS = 256
_IS_NOT_ASCII = bytes(128) + b"\1" * 128


class CanonError(ValueError):
    """The value has no canonical form. The message never quotes it."""


def encode(value: Any) -> bytes:
    parts = [b"sigil-canon/1|"]
    _encode(value, 1, parts)
    return b"".join(parts)


def digest(value: Any) -> str:
    return hashlib.sha256(encode(value)).hexdigest()


def _encode(value: Any, depth: int, parts: list[bytes]) -> None:
    if depth > MAX_DEPTH:
        raise CanonError(f"it is nested deeper than {MAX_DEPTH} levels")
    if isinstance(value, str):
        raw = _utf8(value)
        parts += (b"s%d:" % len(raw), raw, b";")
    elif value is None:
        parts.append(b"z;")
    elif isinstance(value, bool):
        parts.append(b"t;" if value else b"f;")
    elif isinstance(value, int | float):
        parts.append(b"i%d;" % _safe_integer(value))
    elif isinstance(value, list):
        parts.append(b"a%d:" % len(value))
        for element in value:
            _encode(element, depth + 1, parts)
        parts.append(b";")
    elif isinstance(value, dict):
        members = {_utf8(key): member for key, member in value.items()}
        if len(members) != len(value):
            raise CanonError("two keys are equal after Unicode normalisation")
        parts.append(b"o%d:" % len(members))
        for key in sorted(members):
            parts.append(b"s%d:%s;" % (len(key), key))
            _encode(members[key], depth + 1, parts)
        parts.append(b";")
    else:
        raise CanonError(f"{type(value).__name__} is not a JSON type")


def _utf8(text: Any) -> bytes:
    if not isinstance(text, str):
        raise CanonError("a key is not a string")
    try:
        raw = text.encode()
    except UnicodeEncodeError:
        raise CanonError("a string holds a lone surrogate") from None
    if text.isascii():
        return raw
    if _has_run_of_marks(text, raw):
        raise CanonError(f"a string has more than {_MAX_MARKS} combining marks in a row")
    composed = normalize("NFC", text)
    return raw if composed is text else composed.encode()


def _has_run_of_marks(text: str, raw: bytes) -> bool:
    """Normalising one takes quadratic time."""
    if b"\1" * 2 * _MAX_MARKS not in raw.translate(_IS_NOT_ASCII):  # settles most text quickly
        return False
    for run in re.findall(f"[^\0-\u02ff]{{{_MAX_MARKS + 1},}}", text):
        run = re.sub("[\u0f73\u0f75\u0f81]", "\u0301", run)  # these decompose into marks
        if max(map(len, bytes(map(combining, run)).split(b"\0"))) > _MAX_MARKS:
            return True
    return False


def _safe_integer(number: int | float) -> int:
    if not abs(number) <= MAX_SAFE_INTEGER:
        raise CanonError("a number is outside the range of plus or minus 2^53-1")
    if number != int(number):
        raise CanonError("a number has a fraction")
    if number == 0 and math.copysign(1, number) < 0:
        raise CanonError("a number is negative zero")
    return int(number)
