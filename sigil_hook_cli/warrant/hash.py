"""Sigil's policy hash: SHA-256 over compact JSON whose keys are in en-US order."""

import hashlib
import json
from typing import Any

# Collation puts _ before -, and both before the digits.
_PUNCTUATION_FIRST = str.maketrans("_-", "\0\1")


def policy_hash(policy: dict[str, Any]) -> str:
    return hashlib.sha256(canonical_json(policy)).hexdigest()


def canonical_json(value: Any) -> bytes:
    if isinstance(value, dict):
        keys = sorted(value, key=_collation_key)
        members = (_literal(key) + b":" + canonical_json(value[key]) for key in keys)
        return b"{" + b",".join(members) + b"}"
    if isinstance(value, list):
        return b"[" + b",".join(map(canonical_json, value)) + b"]"
    if isinstance(value, str | bool):
        return _literal(value)
    from sigil_hook_cli.formats import commit  # slow to import, and only a number needs it

    return commit.encode(value)


def _collation_key(key: str) -> tuple[str, str]:
    """Order ASCII keys as en-US does: case only breaks ties, and lower case wins them."""
    return key.lower().translate(_PUNCTUATION_FIRST), key.swapcase()


def _literal(value: str | bool) -> bytes:
    # RFC 8785 has no form for a lone surrogate; this hash escapes it.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")
