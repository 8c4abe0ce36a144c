"""Sigil's decision-record vectors, in enforce mode: the only mode that there is here."""

import json

import pytest

from sigil_hook_cli.formats import jws
from sigil_hook_cli.sign import jwks
from sigil_hook_cli.sign.verify import Expected, VerificationError, verify
from tests.support.vectors import load_vectors

DATA = load_vectors("sign/decision-records.json")
CONTEXT, TOKENS = DATA["context"], DATA["tokens"]
NAMES = ("signOrigin", "attestationIssuer", "expectedPolicyHash", "txCommit", "requestNonce")
EXPECTED = Expected(*(CONTEXT[name] for name in NAMES))
VALID = next(vector for vector in DATA["vectors"] if vector["id"] == "valid_allowed")


def with_header_member(token, member):
    header, rest = token.split(".", 1)
    raw = jws.decode_base64url(header).replace(b'"alg":"EdDSA"', b'"alg":"EdDSA",' + member)
    return f"{jws.encode_base64url(raw)}.{rest}"


MUTATIONS = {
    "append_segment": lambda token: token + ".extra",
    "pad_header": lambda token: token.replace(".", "=.", 1),
    "invalid_header_character": lambda token: "!" + token[1:],
    "oversize": lambda token: token + "x" * 8192,
    "extra_header": lambda token: with_header_member(token, b'"crit":["b64"]'),
    "duplicate_header": lambda token: with_header_member(token, b'"alg":"none"'),
}
MALFORMED = {"expected": {"decision": "DENIED", "reason": "malformed"}}
CASES = DATA["vectors"] + [VALID | case | MALFORMED for case in DATA["malformedJoseVectors"]]


def run(case, now=CONTEXT["nowUnixSeconds"]):
    """The decision, the reason for refusing, and the permit's basis."""
    names = {"decision_record": case["decisionRecord"], "intent_attestation": case["attestation"]}
    body = {"status": case["status"]} | {k: TOKENS[name] for k, name in names.items() if name}
    if case["status"] == "PENDING":
        body["hold_id"] = "hold-fixture-1"
    if "mutation" in case:
        body["decision_record"] = MUTATIONS[case["mutation"]](TOKENS[case["source"]])
    keys = jwks.only_key(DATA["publicJwk"])
    if case.get("keySet") == "rotation_overlap":
        published = {"keys": [DATA["publicJwk"], DATA["rotationPublicJwk"]]}
        keys = jwks.parse_key_set(json.dumps(published).encode())
    options = {name: case[name] for name in ("surface", "execution") if name in case}
    try:
        verified = verify(body, EXPECTED, keys, now, **options)
    except VerificationError as error:
        return "DENIED", error.reason, None
    return verified.decision, None, verified.permit and verified.permit.basis


def wanted(case):
    expected = case["expected"]
    decision = expected.get("decision", expected.get("enforceDecision"))
    return decision, expected.get("reason"), expected.get("capability")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_vector(case):
    assert run(case) == wanted(case)


def test_totals():
    errors = dict.fromkeys(
        ("valid refused", "tampered accepted", "unverified allows", "wrong reasons"), 0
    )
    for case in CASES:
        (_, reason, basis), (_, wanted_reason, wanted_basis) = run(case), wanted(case)
        errors["valid refused"] += bool(reason and not wanted_reason)
        errors["tampered accepted"] += bool(wanted_reason and not reason)
        errors["unverified allows"] += bool(basis and not wanted_basis)
        errors["wrong reasons"] += reason != wanted_reason
    print(f"{len(CASES)} decision records: {errors}")
    assert len(CASES) == 29
    assert not any(errors.values()), errors


@pytest.mark.parametrize(
    ("offset", "reason"), [(-31, "expired"), (-30, None), (90, None), (91, "expired")]
)
def test_clock_edges(offset, reason):
    assert run(VALID, CONTEXT["nowUnixSeconds"] + offset)[1] == reason
