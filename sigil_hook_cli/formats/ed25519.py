"""Ed25519 public keys, and the one check that is made with them. Slow to import."""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from sigil_hook_cli.formats.jws import decode_base64url

__all__ = ["Ed25519PublicKey", "InvalidSignature", "read_public_key"]

_SPKI_PREFIX = bytes.fromhex("302a300506032b6570032100")
_KEY_BYTES = 32


def read_public_key(text: str) -> Ed25519PublicKey:
    """From base64 of either alphabet: the raw key, or its SPKI form. Raises ValueError."""
    raw = decode_base64url(text.strip().rstrip("=").replace("+", "-").replace("/", "_"))
    return Ed25519PublicKey.from_public_bytes(
        raw.removeprefix(_SPKI_PREFIX) if len(raw) > _KEY_BYTES else raw
    )
