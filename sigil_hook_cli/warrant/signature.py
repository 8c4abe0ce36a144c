"""Ed25519 signatures on a Warrant. Slow to import, so only for an operator who set a key."""

import contextlib

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from sigil_hook_cli.formats.ed25519 import read_public_key
from sigil_hook_cli.formats.jws import JwsError, decode_base64url, encode_base64url
from sigil_hook_cli.warrant import signed_bytes
from sigil_hook_cli.warrant.signed_bytes import Envelope, EnvelopeError, SignatureError


def public_text(key: Ed25519PrivateKey) -> str:
    return encode_base64url(key.public_key().public_bytes_raw())


def signed(data: bytes, key: Ed25519PrivateKey) -> bytes:
    payload = signed_bytes.payload_to_sign(data)
    return signed_bytes.join(payload, encode_base64url(key.sign(payload)))


def verified_payload(data: bytes, public_key: str) -> bytes:
    """Return the bytes that the key signed. Only these may be parsed."""
    key = _read_public_key(public_key)
    if signed_bytes.split(data).signature is None:
        raise EnvelopeError("UNEXPECTED_HEADER")
    if payload := _signed_part(data, key):
        return payload
    with_lf = data.replace(b"\r\n", b"\n")
    if _signed_part(with_lf, key) or _signed_part(with_lf.replace(b"\n", b"\r\n"), key):
        raise SignatureError(
            "its line endings were converted between LF and CRLF after it was signed",
            "convert them back or sign it again, and mark the file -text in .gitattributes",
        )
    raise SignatureError(
        "its signature does not match: the file changed after signing, or another key signed it",
        "review the file, then sign it with `sigil-hook warrant sign`",
    )


def _signed_part(data: bytes, key: Ed25519PublicKey) -> bytes | None:
    for split in (signed_bytes.split, signed_bytes.split_strict):
        with contextlib.suppress(EnvelopeError, JwsError, InvalidSignature):
            found: Envelope = split(data)
            key.verify(decode_base64url(found.signature or ""), found.payload)
            return found.payload
    return None


def _read_public_key(text: str) -> Ed25519PublicKey:
    with contextlib.suppress(ValueError):
        return read_public_key(text)
    raise SignatureError(
        "the public key is not an Ed25519 key in base64url",
        "give the 43 characters that `sigil-hook warrant keygen` printed",
    )
