"""Whether an answer is Sign's, and about this request. No I/O: keys and time are handed in.

The rules, in order. The first that fails gives the reason.

 1. The status is ALLOWED (or its alias APPROVED), DENIED or PENDING.  malformed
 2. A policy hash is expected.                                         policy_binding
 3. The body has a decision record.                                    record_missing
 4. The origin is a canonical HTTPS origin.                            audience
 5. The record is a strict JWS with exactly the header of its kind.    malformed
 6. A trusted key has its kid.                                         key_unavailable
 7. That key signed it.                                                signature
 8. It lives 60 s, and is current to within 30 s.                      expired
 9. Its issuer and audience are the origin.                            audience
10. It was made for this surface.                                      surface
11. Its decision is the body's status.                                 literal_mismatch
12. It names this request's commit,                                    intent_binding
13. the expected policy                                                policy_binding
14. and this request's nonce.                                          nonce
15. A hold names the body's hold id; other surfaces have their claims. surface

Permission to run a call also needs the Intent Attestation.

16. It is present.                                                     attestation_missing
17. It passes rules 5 to 8.
18. It is from the expected issuer, for the audience sigil-sign.       audience
19. It has the record's decision, intent, policy and key.              attestation_mismatch
"""

import hashlib
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from sigil_hook_cli.core.verdicts import Permit
from sigil_hook_cli.formats import jws
from sigil_hook_cli.formats.canon import MAX_SAFE_INTEGER
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.sign import jwks
from sigil_hook_cli.sign.endpoint import is_origin, is_policy_hash

MAX_TOKEN_BYTES = 8_192
TOKEN_LIFETIME_SECONDS = 60
CLOCK_SKEW_SECONDS = 30

_DECISIONS = ("ALLOWED", "DENIED", "PENDING")
_RECORD, _ATTESTATION = "decision_record", "intent_attestation"
_HEADERS = {_RECORD: {"alg": "EdDSA", "typ": "sof-decision+jws"}, _ATTESTATION: {"alg": "EdDSA"}}
_ATTESTATION_AUDIENCE = "sigil-sign"


class VerificationError(Exception):
    """`reason` is a stable code. `detail` quotes nothing from the answer but digests and times."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason = reason
        self.detail = detail


class Expected(NamedTuple):
    origin: str
    issuer: str
    policy_hash: str
    tx_commit: str
    nonce: str


class Verified(NamedTuple):
    decision: str
    permit: Permit | None
    evidence: JsonObject


def verify(
    body: JsonObject,
    expected: Expected,
    keys: jwks.Keys,
    now: int,
    *,
    surface: str = "authorize",
    execution: bool = True,
) -> Verified:
    """Apply the rules. With `execution` off, only the record is checked and nothing permitted."""
    status = body.get("status")
    decision = "ALLOWED" if status == "APPROVED" else str(status)
    _need(decision in _DECISIONS, "malformed", "the status is not a decision")
    _need(is_policy_hash(expected.policy_hash), "policy_binding", "no policy hash is expected")
    _need(_RECORD in body, "record_missing", "the answer has no decision_record")
    _need(is_origin(expected.origin), "audience", "the origin is not an HTTPS origin")
    record = _open(body, _RECORD, keys, now)
    _check_record(record.claims, decision, expected, surface)
    hold_id = body.get("hold_id", body.get("holdId")) if decision == "PENDING" else None
    _check_surface_claims(record.claims, decision, hold_id, surface)
    evidence = {
        **expected._asdict(),
        "status": status,
        "hold_id": hold_id,
        _RECORD: body[_RECORD],
        _ATTESTATION: None,
        "jwk": keys[record.header["kid"]],
        "clock": now,
    }
    if decision != "ALLOWED" or not execution:
        return Verified(decision, None, evidence)
    _need(body.get(_ATTESTATION) is not None, "attestation_missing", "the allow is not attested")
    _check_attestation(_open(body, _ATTESTATION, keys, now), record, expected.issuer)
    evidence[_ATTESTATION] = body[_ATTESTATION]
    return Verified(decision, Permit("verified", expected.policy_hash), evidence)


def verify_evidence(evidence: JsonObject) -> Verified:
    """Verify a recorded answer again, with its recorded key and clock."""
    for name in Expected._fields:
        _need(isinstance(evidence.get(name), str), "malformed", f"the evidence has no {name}")
    _need(_is_integer(evidence.get("clock")), "malformed", "the evidence has no clock")
    expected = Expected(*(evidence[name] for name in Expected._fields))
    keys = jwks.only_key(evidence.get("jwk"))
    return verify(evidence, expected, keys, evidence["clock"])


def _open(body: JsonObject, name: str, keys: jwks.Keys, now: int) -> jws.Jws:
    try:
        token = jws.parse(body[name], max_bytes=MAX_TOKEN_BYTES)
    except jws.JwsError as error:
        raise VerificationError("malformed", f"the {name} is not a token: {error}") from None
    kid = _text(token.header, "kid")
    header = {**_HEADERS[name], "kid": kid}
    _need(token.header == header, "malformed", f"the {name} has the wrong header")
    _need(kid in keys, "key_unavailable", f"no trusted key has the key id of the {name}")
    key = Ed25519PublicKey.from_public_bytes(jws.decode_base64url(keys[kid]["x"]))
    try:
        key.verify(token.signature, token.signing_input)
    except InvalidSignature:
        raise VerificationError("signature", f"the signature of the {name} is wrong") from None
    _check_time(name, token.claims.get("iat"), token.claims.get("exp"), now)
    return token


def _check_time(name: str, issued: Any, expires: Any, now: int) -> None:
    _need(
        _is_integer(issued) and _is_integer(expires) and expires == issued + TOKEN_LIFETIME_SECONDS,
        "expired",
        f"the {name} does not have a lifetime of {TOKEN_LIFETIME_SECONDS} s",
    )
    _need(
        issued - CLOCK_SKEW_SECONDS <= now <= expires + CLOCK_SKEW_SECONDS,
        "expired",
        f"the {name} is valid from {issued} to {expires}, but this machine's clock reads {now}",
    )


def _check_record(claims: JsonObject, decision: str, expected: Expected, surface: str) -> None:
    for name in ("iss", "aud"):
        problem = f"the record's {name} is not {expected.origin}"
        _need(_text(claims, name) == expected.origin, "audience", problem)
    _need(claims.get("surface") == surface, "surface", f"the record was not made for {surface}")
    signed = claims.get("decision")
    _need(signed in _DECISIONS, "malformed", "the record holds no decision")
    _need(signed == decision, "literal_mismatch", f"the body says {decision}, the record {signed}")
    intent_hash = hashlib.sha256(expected.tx_commit.encode(errors="replace")).hexdigest()
    same_intent = _text(claims, "intentHash") == intent_hash
    _need(same_intent, "intent_binding", "the record is about another call")
    policy = _text(claims, "policyHash")
    _need(is_policy_hash(policy), "policy_binding", "the record's policyHash is not a digest")
    problem = f"Sign applied policy {policy}, but {expected.policy_hash} is expected"
    _need(policy == expected.policy_hash, "policy_binding", problem)
    same_nonce = claims.get("requestNonce") == expected.nonce
    _need(same_nonce, "nonce", "the record answers another request")


def _check_surface_claims(claims: JsonObject, decision: str, hold_id: Any, surface: str) -> None:
    if decision == "PENDING":
        same_hold = isinstance(hold_id, str) and claims.get("holdId") == hold_id
        _need(same_hold, "surface", "the record is about another hold")
    if surface == "test_run":
        _need(claims.get("test_run") is True, "surface", "the record is not marked as a test run")
    if surface == "hold_resolve":
        resolved = isinstance(claims.get("holdId"), str) and _is_integer(claims.get("resolvedAt"))
        _need(resolved, "surface", "the record resolves no hold")


def _check_attestation(attestation: jws.Jws, record: jws.Jws, issuer: str) -> None:
    claims = attestation.claims
    _need(
        claims.get("iss") == issuer and claims.get("aud") == _ATTESTATION_AUDIENCE,
        "audience",
        f"the attestation is not from {issuer} for {_ATTESTATION_AUDIENCE}",
    )
    for name in ("decision", "intentHash", "policyHash"):
        problem = f"the attestation and the record differ in {name}"
        _need(claims.get(name) == record.claims[name], "attestation_mismatch", problem)
    same_key = claims.get("kid") == attestation.header["kid"] == record.header["kid"]
    _need(same_key, "attestation_mismatch", "the attestation and the record name different keys")


def _text(members: JsonObject, name: str) -> str:
    value = members.get(name)
    if not isinstance(value, str) or not value:
        raise VerificationError("malformed", f"a token has no {name}")
    return value


def _is_integer(value: Any) -> bool:
    """As JavaScript sees it: 60.0 is an integer and true is not."""
    return type(value) in (int, float) and abs(value) <= MAX_SAFE_INTEGER and value == int(value)


def _need(condition: bool, reason: str, detail: str) -> None:
    if not condition:
        raise VerificationError(reason, detail)
