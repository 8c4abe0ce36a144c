"""Which JSON Web Keys may verify Sign's tokens. No I/O."""

from typing import Any

from sigil_hook_cli.formats import jws, strict_json
from sigil_hook_cli.formats.strict_json import JsonObject

Keys = dict[str, JsonObject]  # usable keys by kid

MAX_KEY_SET_BYTES = 65_536
MAX_KEYS = 16
_ED25519_KEY_BYTES = 32


def only_key(jwk: Any) -> Keys:
    """The set that holds just `jwk`, or the empty set if it is not usable."""
    if not _is_usable(jwk):
        return {}
    # Other members are dropped, so a private part pasted by mistake never reaches the ledger.
    return {jwk["kid"]: {name: jwk[name] for name in ("kty", "crv", "kid", "x")}}


def parse_key(text: str) -> Keys:
    """Raises ValueError with the cause."""
    raw = text.encode(errors="surrogatepass")
    keys = only_key(strict_json.parse_object(raw, max_bytes=MAX_KEY_SET_BYTES))
    if not keys:
        raise ValueError("it is not an Ed25519 verification key (kty OKP, crv Ed25519, kid and x)")
    return keys


def parse_key_set(raw: bytes) -> Keys:
    """Raises ValueError with the cause."""
    entries = strict_json.parse_object(raw, max_bytes=MAX_KEY_SET_BYTES).get("keys")
    if not isinstance(entries, list) or not 1 <= len(entries) <= MAX_KEYS:
        raise ValueError(f"it does not list 1 to {MAX_KEYS} keys")
    kids = [e["kid"] for e in entries if isinstance(e, dict) and isinstance(e.get("kid"), str)]
    if len(set(kids)) != len(kids):
        raise ValueError("it lists a key id twice")
    keys = {kid: jwk for entry in entries for kid, jwk in only_key(entry).items()}
    if not keys:
        raise ValueError("it lists no usable Ed25519 key")
    return keys


def _is_usable(jwk: Any) -> bool:
    if not isinstance(jwk, dict):
        return False
    kid, x, operations = jwk.get("kid"), jwk.get("x"), jwk.get("key_ops", ["verify"])
    if not (isinstance(kid, str) and isinstance(x, str) and isinstance(operations, list)):
        return False
    try:
        public_bytes = jws.decode_base64url(x)
    except jws.JwsError:
        return False
    return (
        kid != ""
        and len(public_bytes) == _ED25519_KEY_BYTES
        and (jwk.get("kty"), jwk.get("crv")) == ("OKP", "Ed25519")
        and (jwk.get("use", "sig"), jwk.get("alg", "EdDSA")) == ("sig", "EdDSA")
        and all(isinstance(operation, str) for operation in operations)
        and "verify" in operations
    )
