"""A response policy that can be trusted: Sign's, verified, or the local Warrant's own.

Sign's must be a canonical compact JWS with exactly the expected header, a well-formed payload and
the trusted key's signature. Every claim must equal a value that came from local state, never from
the token. It must be current, and both digests of the triple must be its own.
"""

from dataclasses import dataclass
from typing import NamedTuple

from sigil_hook_cli.formats import commit, jws
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results import frame
from sigil_hook_cli.results.policy_format import (
    LIFETIME_SECONDS,
    SKEW_SECONDS,
    PolicyError,
    check_payload,
    compile_payload,
    need,
)

_TYPE = "sof-compiled-response-policy+jws"
_MAX_TOKEN, _MAX_HEADER, _MAX_PAYLOAD = 92_932, 4096, 65_536
_LOCAL = {"issuer": "local", "keyId": "local", "tenantId": "local", "revocationEpoch": 0}


class Triple(NamedTuple):
    """As an allow from Sign carries it: all three, or none."""

    compact_jws: str
    compiled_policy_digest: str
    envelope_digest: str


class Trusted(NamedTuple):
    public_key: str  # base64 or base64url, raw or SPKI
    key_id: str
    issuer: str
    tenant_id: str
    task_id: str
    policy_hash: str
    revocation_epoch: int
    format_version: int | None = None  # for a caller that can handle only one


@dataclass(frozen=True)
class ResponsePolicy:
    """Only the two functions below construct one."""

    payload: JsonObject
    digest: str
    is_local: bool = False  # the Warrant's own, which Sign's pinned ruleset does not bind

    def is_current(self, now: float) -> bool:
        start, end = self.payload["issuedAt"], self.payload["expiresAt"]
        return bool(start - SKEW_SECONDS <= now <= end + SKEW_SECONDS)


def verify_response_policy(
    triple: tuple[str, str, str], trusted: Trusted, now: float
) -> ResponsePolicy:
    """Return Sign's response policy once it is verified, or raise PolicyError."""
    need(isinstance(triple, tuple | list) and len(triple) == 3, "it is not a triple")
    text, payload_digest, envelope_digest = triple
    try:
        token = jws.parse(text, max_bytes=_MAX_TOKEN, max_depth=frame.MAX_DEPTH)
        is_canonical = token.payload_bytes == commit.encode(token.claims)
        header = commit.encode({"alg": "EdDSA", "kid": trusted.key_id, "typ": _TYPE})
    except ValueError:
        raise PolicyError("it is not a compact JWS of strict JSON") from None
    is_short = len(token.header_bytes) <= _MAX_HEADER and len(token.payload_bytes) <= _MAX_PAYLOAD
    need(is_short and is_canonical, "it is too long, or not canonical")
    need(token.header_bytes == header, "its header is not that of the trusted key_id")
    check_payload(token.claims)
    _check_signature(token, trusted.public_key)
    expected = {
        "keyId": trusted.key_id,
        "issuer": trusted.issuer,
        "tenantId": trusted.tenant_id,
        "taskId": trusted.task_id,
        "policyHash": trusted.policy_hash,
        "revocationEpoch": trusted.revocation_epoch,
        "formatVersion": trusted.format_version or token.claims["formatVersion"],
    }
    for name, value in expected.items():
        need(token.claims[name] == value, f"its {name} is not the trusted one")
    policy = ResponsePolicy(token.claims, frame.sha256(token.payload_bytes))
    need(policy.is_current(int(now)), "it has expired or is not yet valid")
    digests = (policy.digest, frame.sha256(text.encode()))
    need((payload_digest, envelope_digest) == digests, "the triple's digests are not its own")
    return policy


def local_response_policy(
    warrant_policy: JsonObject, policy_hash: str, task_id: str, now: float
) -> ResponsePolicy:
    """Compile the local Warrant's response policy, or raise PolicyError."""
    times = {"issuedAt": int(now), "expiresAt": int(now) + LIFETIME_SECONDS}
    claims = _LOCAL | times | {"policyHash": policy_hash, "taskId": task_id}
    payload = compile_payload(warrant_policy, claims)
    check_payload(payload)
    return ResponsePolicy(payload, commit.digest(payload), is_local=True)


def _check_signature(token: jws.Jws, public_key: str) -> None:
    from sigil_hook_cli.formats import ed25519

    try:
        ed25519.read_public_key(public_key).verify(token.signature, token.signing_input)
    except ValueError:
        raise PolicyError("the trusted public_key is not an Ed25519 key") from None
    except ed25519.InvalidSignature:
        raise PolicyError("the trusted key did not sign it") from None
