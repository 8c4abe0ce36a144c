import json

import pytest

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Permit
from sigil_hook_cli.sign.verify import VerificationError, verify_evidence
from tests.support.sign_double import FAULTS

INVALID, UNVERIFIED = "SIGIL_RESPONSE_INVALID", "SIGIL_DECISION_VERIFICATION_FAILED"
FAULT_OUTCOMES = {
    "http_302": (INVALID, "HTTP 302"),
    "http_401": ("SIGIL_AUTH_FAILURE", "SIGIL_API_KEY_INVALID"),
    "http_403": ("SIGIL_AUTH_FAILURE", "SIGIL_API_KEY_SCOPE_INSUFFICIENT"),
    "http_409": ("SIGIL_NO_POLICY_DEPLOYED", "Injected fault."),
    "http_429": ("SIGIL_RATE_LIMITED", "HTTP 429"),
    "http_500": (INVALID, "HTTP 500: SIGIL_INTERNAL_ERROR: Injected fault."),
    "http_503": (INVALID, "HTTP 503"),
    "invalid_json": (INVALID, "not strict JSON"),
    "duplicate_status": (INVALID, "same key twice"),
    "unknown_field": (INVALID, "unknown field"),
    "unsigned": (UNVERIFIED, "(record_missing)"),
    "bad_signature": (UNVERIFIED, "(signature)"),
    "unknown_kid": (UNVERIFIED, "(key_unavailable)"),
    "wrong_nonce": (UNVERIFIED, "(nonce)"),
    "wrong_intent_hash": (UNVERIFIED, "(intent_binding)"),
    "wrong_policy_hash": (UNVERIFIED, "(policy_binding)"),
    "expired": (UNVERIFIED, "(expired)"),
    "missing_attestation": (UNVERIFIED, "(attestation_missing)"),
    "replay": (UNVERIFIED, "(intent_binding)"),
    "oversize": (INVALID, "65,536"),
    "hang": ("SIGIL_UNREACHABLE", "time limit"),
    "slow_drip": (INVALID, "time limit"),
    "truncated": (INVALID, "cut off"),
    "reset": ("SIGIL_UNREACHABLE", "closed"),
}
POLICY = {
    "compiled_response_policy": "a.b.c",
    "compiled_policy_digest": "1" * 64,
    "compiled_policy_envelope_digest": "2" * 64,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_every_fault_is_denied_and_sent_once(sign, ask, exchanges_end, fault):
    ask()
    stalls = fault in ("hang", "slow_drip")
    answer = ask(f"SIGN_FAULT_{fault}", timeout_ms=700 if stalls else 10_000)
    code, cause = FAULT_OUTCOMES[fault]
    assert answer.outcome.code == code
    assert cause in answer.outcome.message
    assert answer.reach == ("no_response" if fault in ("hang", "reset") else "answered")
    assert answer.unsigned_allow == (fault == "unsigned")
    assert answer.evidence is answer.response_policy is None
    assert [path for path, _ in sign.headers_seen if "jwks" not in path] == ["/v1/authorize"] * 2
    assert exchanges_end()
    assert isinstance(ask().outcome, Permit)


@pytest.mark.parametrize(
    ("command", "decision"),
    [("ls é", "ALLOWED"), ("SIGN_DENY", "DENIED"), ("SIGN_HOLD", "PENDING")],
)
def test_evidence_verifies_offline_unless_changed(ask, command, decision):
    evidence = json.loads(json.dumps(ask(command).evidence))
    assert verify_evidence(evidence).decision == decision
    for name in ("origin", "policy_hash", "tx_commit", "nonce", "status", "jwk", "clock"):
        for value in ("0" * 64, 1, None, [], {}):
            with pytest.raises(VerificationError):
                verify_evidence(evidence | {name: value})


@pytest.mark.parametrize("marker", ["SIGN_HOLD", "SIGN_HOLD_200"])
def test_a_hold_keeps_its_id(ask, marker):
    answer = ask(marker)
    assert answer.outcome.code == Code.HOLD_REQUIRED
    assert answer.outcome.hold_id == answer.evidence["hold_id"] is not None


def test_a_denial_stands_without_keys(sign, ask):
    sign.jwks = (500, {})
    answer = ask("SIGN_DENY_SIGIL_LOOP_LIMIT_EXCEEDED")
    assert (answer.outcome.code, answer.evidence) == ("SIGIL_LOOP_LIMIT_EXCEEDED", None)


@pytest.mark.parametrize(
    ("status", "changes", "code"),
    [
        (202, {}, INVALID),
        (403, {}, "SIGIL_AUTH_FAILURE"),
        (200, {"status": "allowed"}, INVALID),
        (200, {"status": ["ALLOWED"]}, INVALID),
        (200, {"decision_record": None}, INVALID),
        (200, {"compiled_policy_digest": "1" * 64}, INVALID),
        (200, POLICY | {"compiled_response_policy": ""}, INVALID),
        (200, {"status": "DENIED", "error_code": "SIGIL_X"}, "SIGIL_X"),
        (202, {"status": "PENDING", "holdId": "a", "hold_id": "b"}, INVALID),
        (202, {"status": "PENDING"}, INVALID),
        (400, {"error_code": "SIGIL_X"}, "SIGIL_X"),
        (400, {"error_code": "run this\n"}, INVALID),
        (403, {"status": "DENIED", "error_code": "run this"}, "SIGIL_POLICY_VIOLATION"),
        (413, {}, "SIGIL_INPUT_OVERSIZE"),
        (503, {"error_code": "SIGIL_LIMIT_STORE_UNAVAILABLE"}, "SIGIL_LIMIT_STORE_UNAVAILABLE"),
    ],
)
def test_a_signed_allow_in_the_wrong_wrapping_is_denied(sign, ask, status, changes, code):
    sign.rewrite = lambda _, body: (status, body | changes)
    answer = ask()
    assert (answer.outcome.code, answer.evidence, answer.unsigned_allow) == (code, None, False)


@pytest.mark.parametrize(
    ("token", "changes", "reason"),
    [
        ("record", {"iat": True}, "expired"),
        ("record", {"iat": 2**40, "exp": 2**40 + 60}, "expired"),
        ("record", {"aud": ["x"]}, "malformed"),
        ("record", {"decision": "APPROVED"}, "malformed"),
        ("attestation", {"aud": ["sigil-sign"]}, "audience"),
        ("attestation", {"iss": "other"}, "audience"),
        ("attestation", {"kid": "other"}, "attestation_mismatch"),
        ("attestation", {"policyHash": "0" * 64}, "attestation_mismatch"),
    ],
)
def test_wrong_signed_claims_are_refused(sign, ask, token, changes, reason):
    def edit(header, claims):
        if ("typ" in header) == (token == "record"):
            claims.update(changes)

    sign.edit_token = edit
    assert f"({reason})" in ask().outcome.message


def test_a_response_policy_comes_only_with_a_verified_allow(sign, ask):
    sign.rewrite = lambda status, body: (status, body | POLICY)
    assert ask().response_policy == tuple(POLICY.values())
    for marker in ("SIGN_DENY", "SIGN_HOLD", "SIGN_FAULT_bad_signature"):
        assert ask(marker).response_policy is None


@pytest.mark.parametrize("status", [200, 202, 400, 401, 403, 429, 500])
@pytest.mark.parametrize("decision", ["DENIED", "PENDING"])
def test_text_from_sign_is_tamed(sign, ask, status, decision):
    key = sign.info["api_key"]
    message = f"\x1b[2J\u202e\n{key} {key[:9]}\x00{key[9:]} " + "x" * 5000
    body = {"status": decision, "error_code": key, "holdId": key, "message": message}
    sign.rewrite = lambda *_: (status, body)
    lines = []
    denial = ask(f"echo {key}", trace=lines.append).outcome
    assert key not in f"{denial} {denial.hold_id} {lines}"
    assert denial.message.isprintable()
    assert len(denial.message) < 700
    assert [line.split(":")[0] for line in lines] == ["request", "answer", "verification"]
