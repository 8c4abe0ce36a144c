"""What the Sign double answers: signed decisions, and the faults that spoil them."""

import base64
import hashlib
import json
import re
import time
import uuid
from typing import Any

from cryptography.hazmat.primitives.asymmetric import ed25519

Json = dict[str, Any]
HTTP_FAULTS = {  # HTTP status: (body status, error_code)
    302: ("ERROR", "SIGIL_INTERNAL_ERROR"),
    401: ("UNAUTHORIZED", "SIGIL_API_KEY_INVALID"),
    403: ("ERROR", "SIGIL_API_KEY_SCOPE_INSUFFICIENT"),
    409: ("DENIED", "SIGIL_NO_POLICY_DEPLOYED"),
    429: ("RATE_LIMITED", "SIGIL_RATE_LIMIT_EXCEEDED"),
    500: ("DENIED", "SIGIL_INTERNAL_ERROR"),
    503: ("UNAVAILABLE", "SIGIL_RATE_LIMIT_STORE_UNAVAILABLE"),
}
FAULTS = [
    *(f"http_{status}" for status in HTTP_FAULTS),
    "invalid_json",
    "duplicate_status",
    "unknown_field",
    "unsigned",
    "bad_signature",
    "unknown_kid",
    "wrong_nonce",
    "wrong_intent_hash",
    "wrong_policy_hash",
    "expired",
    "missing_attestation",
    "replay",
    "oversize",
    "hang",
    "slow_drip",
    "truncated",
    "reset",
]


def _b64(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).rstrip(b"=").decode()


def dump(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def error(status: str, code: str, message: str) -> Json:
    return {"status": status, "error_code": code, "message": message, "intent_attestation": None}


class Signer:
    """The half of SignDouble that holds the key. It uses `info`, `published` and `legacy`."""

    edit_token = None
    _last_allowed = b""

    def rotate_key(self) -> None:
        """Sign with a new key from now on. The old ones stay in `published`."""
        self._key = ed25519.Ed25519PrivateKey.generate()
        x = _b64(self._key.public_key().public_bytes_raw())
        kind = {"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "use": "sig"}
        self.info["jwk"] = {**kind, "kid": f"double-{x[:8]}", "x": x}
        self.published.append(self.info["jwk"])

    def _sign(self, header: Json, claims: Json, fault: str) -> str:
        header = {"alg": "EdDSA", **header}
        if self.edit_token:
            self.edit_token(header, claims)
        text = f"{_b64(dump(header))}.{_b64(dump(claims))}"
        key = ed25519.Ed25519PrivateKey.generate() if fault == "bad_signature" else self._key
        return f"{text}.{_b64(key.sign(text.encode()))}"

    def _tokens(self, request: Json, decision: str, fault: str = "", **extra: str) -> Json:
        """The decision record and, for ALLOWED, the attestation, spoiled as `fault` says."""
        origin, kid = (
            self.info["origin"],
            "stranger" if fault == "unknown_kid" else self.info["jwk"]["kid"],
        )
        iat = int(time.time()) - (600 if fault == "expired" else 0)
        commit = "another intent" if fault == "wrong_intent_hash" else request["txCommit"]
        policy = "0" * 64 if fault == "wrong_policy_hash" else self.info["policy_hash"]
        nonce = str(uuid.uuid4()) if fault == "wrong_nonce" else request.get("request_nonce")
        intent_hash = hashlib.sha256(commit.encode()).hexdigest()
        shared = {
            "decision": decision,
            "intentHash": intent_hash,
            "policyHash": policy,
            "iat": iat,
            "exp": iat + 60,
        }
        claims = {
            "iss": origin,
            "aud": origin,
            "surface": "authorize",
            "requestNonce": nonce,
            **shared,
            **extra,
        }
        tokens = {
            "decision_record": self._sign({"kid": kid, "typ": "sof-decision+jws"}, claims, fault)
        }
        if decision == "ALLOWED" and fault != "missing_attestation":
            claims = {
                "iss": "sigil-core",
                "aud": "sigil-sign",
                "kid": kid,
                "provenance": "agent",
                **shared,
            }
            claims |= {
                name: request[name]
                for name in ("agentId", "framework", "chainId")
                if name in request
            }
            claims["pqc"] = {"alg": "ML-DSA-65", "sig": "A" * 4412}  # of the real size
            tokens["intent_attestation"] = self._sign({"kid": kid}, claims, fault)
        return {} if self.legacy or fault == "unsigned" else tokens

    def answer(self, request: Json, text: str, fault: str) -> tuple[int, bytes]:
        """The HTTP status and body for a valid request whose raw text is `text`."""
        if fault.startswith("http_"):
            return int(fault[5:]), dump(error(*HTTP_FAULTS[int(fault[5:])], "Injected fault."))
        if not fault and (deny := re.search(r"SIGN_DENY(?:_(SIGIL_[A-Z_]+))?", text)):
            denial = error(
                "DENIED", deny[1] or "SIGIL_POLICY_VIOLATION_CUSTOM_RULE", "Denied by marker."
            )
            return 403, dump(denial | self._tokens(request, "DENIED"))
        if not fault and "SIGN_HOLD" in text:
            hold = str(uuid.uuid4())
            body = {
                "status": "PENDING",
                "message": "Held by marker.",
                **self._tokens(request, "PENDING", holdId=hold),
            }
            if self.legacy or "SIGN_HOLD_200" in text:
                return 200, dump(body | {"hold_id": hold})
            body |= {
                "holdId": hold,
                "expiresAt": int(time.time()) + 86400,
                "policyRule": "require_approval",
            }
            return 202, dump(body | {"error_code": "SIGIL_POLICY_HOLD_APPROVAL_REQUIRED"})
        body = (
            {"status": "APPROVED"} if self.legacy else {"status": "ALLOWED", "message": "Allowed."}
        )
        body |= self._tokens(request, "ALLOWED", "wrong_nonce" if fault == "replay" else fault)
        body |= {"oversize": {"message": "x" * 70_000}, "unknown_field": {"surprise": "x"}}.get(
            fault, {}
        )
        raw = dump(body)
        if not fault:
            self._last_allowed = raw
        spoiled = {"invalid_json": raw[:-1], "duplicate_status": b'{"status":"DENIED",' + raw[1:]}
        return 200, (self._last_allowed or raw) if fault == "replay" else spoiled.get(fault, raw)
