"""Compact JWS and base64url, each with exactly one spelling. No signature is checked here."""

import base64
from typing import NamedTuple

from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.formats.strict_json import JsonError, JsonObject


class JwsError(ValueError):
    """The text is not a strict token or segment. The message never quotes it."""


class Jws(NamedTuple):
    header: JsonObject
    claims: JsonObject
    signature: bytes
    signing_input: bytes
    # As signed, for token kinds that demand a canonical form.
    header_bytes: bytes
    payload_bytes: bytes


def encode_base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).rstrip(b"=").decode()


def decode_base64url(text: str) -> bytes:
    """Refuse padding, foreign characters and stray trailing bits: none of them re-encodes."""
    try:
        raw = base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))
    except ValueError:
        raise JwsError("it is not base64url") from None
    if encode_base64url(raw) != text:
        raise JwsError("it is not canonical, unpadded base64url")
    return raw


def split(token: object, *, max_bytes: int) -> tuple[bytes, bytes, bytes]:
    """Return the decoded header, payload and signature."""
    if not isinstance(token, str):
        raise JwsError("it is not a string")
    if len(token) > max_bytes:  # only ASCII decodes, so characters are bytes
        raise JwsError(f"it is larger than {max_bytes:,} bytes")
    segments = token.split(".")
    if len(segments) != 3 or not all(segments):
        raise JwsError("it does not have three non-empty segments")
    header, payload, signature = map(decode_base64url, segments)
    return header, payload, signature


def parse(token: object, *, max_bytes: int, max_depth: int = strict_json.MAX_DEPTH) -> Jws:
    """Split a token whose header and payload are strict JSON objects."""
    header, payload, signature = split(token, max_bytes=max_bytes)
    return Jws(
        header=_object("header", header, max_depth),
        claims=_object("payload", payload, max_depth),
        signature=signature,
        signing_input=str(token).rpartition(".")[0].encode(),
        header_bytes=header,
        payload_bytes=payload,
    )


def _object(name: str, raw: bytes, max_depth: int) -> JsonObject:
    try:
        return strict_json.parse_object(raw, max_bytes=len(raw), max_depth=max_depth)
    except JsonError as error:
        raise JwsError(f"its {name} is not strict JSON: {error}") from None
