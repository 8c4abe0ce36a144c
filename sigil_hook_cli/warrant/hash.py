"""Sigil's policy hash: SHA-256 over compact JSON whose keys are in en-US order."""

import hashlib
import re
from typing import Any

from sigil_hook_cli.formats import commit

# Collation puts _ before -, and both before the digits.
_PUNCTUATION_FIRST = str.maketrans("_-", "\0\1")
_LONE_SURROGATE = "([\ud800-\udfff])"


def policy_hash(policy: dict[str, Any]) -> str:
    return hashlib.sha256(canonical_json(policy)).hexdigest()


def canonical_json(value: Any) -> bytes:
    if isinstance(value, dict):
        keys = sorted(value, key=_collation_key)
        members = (_string(key) + b":" + canonical_json(value[key]) for key in keys)
        return b"{" + b",".join(members) + b"}"
    if isinstance(value, list):
        return b"[" + b",".join(map(canonical_json, value)) + b"]"
    return _string(value) if isinstance(value, str) else commit.encode(value)


def _collation_key(key: str) -> tuple[str, str]:
    """Keys are ASCII. Case only breaks ties, and lower case wins them."""
    return key.lower().translate(_PUNCTUATION_FIRST), key.swapcase()


def _string(text: str) -> bytes:
    if text.isascii():
        return commit.encode(text)
    # RFC 8785 has no form for a lone surrogate; this hash escapes it. Odd pieces are those.
    pieces = (
        b"\\u%04x" % ord(piece) if index % 2 else commit.encode(piece)[1:-1]
        for index, piece in enumerate(re.split(_LONE_SURROGATE, text))
    )
    return b'"' + b"".join(pieces) + b'"'
