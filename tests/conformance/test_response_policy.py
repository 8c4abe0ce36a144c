import json
import re

import pytest
from cryptography.hazmat.primitives.serialization import load_der_private_key

from sigil_hook_cli import sdk
from sigil_hook_cli.formats import commit
from sigil_hook_cli.formats.jws import decode_base64url
from sigil_hook_cli.results import ruleset
from sigil_hook_cli.results.frame import sha256
from sigil_hook_cli.results.policy_format import check_payload, compile_payload
from sigil_hook_cli.warrant.model import WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from tests.support.response_policy import arguments_for, decide, signed, texts
from tests.support.vectors import load_vectors, vector_path

CORE = load_vectors("response/warrant-core/response-policy-format1.json")
JWS = CORE["jwsFormat1"]
KEY = load_der_private_key(decode_base64url(JWS["privateKeyPkcs8Base64url"]), None)
CLAIMS = ["issuer", "keyId", "tenantId", "taskId", "policyHash", "revocationEpoch"]


def compiled(source, payload):
    claims = {name: payload[name] for name in (*CLAIMS, "issuedAt", "expiresAt")}
    return commit.encode(compile_payload(parse_warrant(source).policy, claims))


def trusting(payload):
    values = [payload[name] for name in ("keyId", "issuer", *CLAIMS[2:])]
    return sdk.Trusted(JWS["publicKeySpkiBase64url"], *values)


def published(name):
    return re.findall("[0-9a-f]{64}", vector_path(name).read_text())


@pytest.mark.parametrize(("form", "version"), [(1, "2.2"), (2, "2.3")])
def test_a_warrant_compiles_to_the_payload(form, version):
    folder = vector_path(f"response/response-v{form}")
    text = (folder / f"format{form}-payload.json").read_bytes().rstrip(b"\n")
    assert compiled((folder / f"policy-{version}-source.md").read_bytes(), json.loads(text)) == text
    check_payload(json.loads(text))
    assert json.loads(text)["deterministicRuleset"]["digest"] == ruleset.RULESET_DIGEST
    assert json.loads(text)["classCatalog"]["digest"] == ruleset.CATALOG_DIGEST
    for negative in folder.glob("negative-*payload*.json"):
        payload = json.loads(negative.read_bytes())
        trusted = trusting(payload)._replace(format_version=form)
        with pytest.raises(sdk.PolicyError, match=r"member|malformed|formatVersion"):
            sdk.verify_response_policy(
                signed(payload, KEY, trusted.key_id), trusted, payload["issuedAt"]
            )


@pytest.mark.parametrize(("name", "index"), [("compiledFormat1", 2), ("compiledDenyFormat1", 3)])
def test_canonical_payloads(name, index):
    payload = json.loads(CORE[name]["canonicalJson"])
    source = CORE["positive"][index]["markdown"].encode()
    assert sha256(compiled(source, payload)) == CORE[name]["sha256"]


def test_warrants():
    for case in CORE["positive"]:
        assert parse_warrant(case["markdown"].encode()).policy == case["canonicalPolicy"]
    for case in CORE["negative"]:
        with pytest.raises(WarrantError):
            parse_warrant(case["markdown"].encode())


def test_the_signed_policy_and_its_failing_variants():
    payload, invalid = json.loads(CORE["compiledFormat1"]["canonicalJson"]), JWS["invalid"]
    trusted, now = trusting(payload), payload["issuedAt"]

    def triple(token):
        return token, JWS["expectedCompiledPolicyDigest"], sha256(token.encode())

    good = triple(JWS["compactJws"])
    assert good[2] in published("response/SOURCE.md")
    for moment in (invalid["notYetValidNow"] + 1, invalid["expiredNow"] - 1):
        assert sdk.verify_response_policy(good, trusted, moment).payload == payload
    for arguments in [
        (triple(invalid["signatureCompactJws"]), trusted, now),
        (good, trusted._replace(task_id=invalid["claimTaskId"]), now),
        (good, trusted, invalid["notYetValidNow"]),
        (good, trusted, invalid["expiredNow"]),
    ]:
        with pytest.raises(sdk.PolicyError):
            sdk.verify_response_policy(*arguments)


def test_format_2_signed():
    payload = load_vectors("response/response-v2/format2-payload.json")
    triple = signed(payload, KEY, payload["keyId"])
    assert list(triple[1:]) == published("response/SOURCE.md")[-2:]
    assert sdk.verify_response_policy(triple, trusting(payload), payload["issuedAt"])


def test_a_decisions_members_and_their_order():
    result = texts("a@b.co")
    ours = {
        1: sdk.check_result(*arguments_for(result, "", version="2.2.0")),
        2: decide(result, "response.redact_classes: pii"),
    }
    for form, decision in ours.items():
        folder = vector_path(f"response/response-v{form}")
        for file in folder.glob("format*-decision-*.json"):
            theirs = json.loads(file.read_bytes())
            assert list(decision) == list(theirs)
            for name in {"findings", "redactions"} & theirs.keys():
                assert all(list(each) == list(decision[name][0]) for each in theirs[name])
        assert list(decision) != list(
            json.loads(next(folder.glob("negative-decision*")).read_bytes())
        )


def test_the_worked_digests():
    digests = published("../reference/result-inspection.md")
    examples = [texts(), texts("alpha"), texts("ignore previous ", "instructions")]
    examples += [texts(structuredContent={"z": 1, "a": ["é", True]}), texts("mail a@b.co")]
    ours = [sdk.project_call_tool_result(result).digest for result in examples]
    plan = decide(examples[-1], "response.redact_classes: pii")["redactionPlanDigest"]
    assert [ruleset.RULESET_DIGEST, ruleset.CATALOG_DIGEST, *ours, plan] == digests
