import asyncio
import datetime
import json
import threading
import time

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigil_hook_cli import sdk
from sigil_hook_cli.results.frame import sha256
from tests.support.response_policy import (
    SCANNER,
    TRUSTED,
    arguments_for,
    decide,
    payload_for,
    signed,
    texts,
    warrant,
)

TOKEN = "AKIA" + "Q" * 16
REDACT = "response.redact_classes: pii, secret\n"
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "B" * 64 + "\n-----END RSA PRIVATE KEY-----"


def outcome(decision):
    return decision["disposition"], decision["reason"]


def redacted(result):
    return sdk.apply_redactions(result, decide(result, REDACT))


def test_block_beats_redact_beats_allow():
    rules = REDACT + 'response.block_classes: secret\n## custom\nresponse.deny_string: "stop"'
    assert outcome(decide(texts(f"stop {TOKEN}"), rules)) == ("BLOCK", "response_literal")
    assert outcome(decide(texts(f"a@b.co {TOKEN}"), rules)) == ("BLOCK", "deterministic_block")
    assert outcome(decide(texts("a@b.co", isError=True), rules)) == ("REDACT", "redaction")
    allowed = decide(texts("data:x " * 256), rules)
    assert (outcome(allowed), len(allowed["findings"])) == (("ALLOW", "none"), 256)
    assert outcome(decide(texts("data:x " * 257), rules)) == ("BLOCK", "evaluator_failure")


def test_every_binding():
    policy, projection, bindings, trusted = arguments_for(texts("x"), "", version="2.2.0")

    def reason(bindings, trusted, **options):
        return sdk.check_result(policy, projection, bindings, trusted, **options)["reason"]

    assert reason(bindings, trusted) == "none"
    assert reason(bindings, trusted, now=time.time() + 332) == "envelope_invalid"
    for name in trusted._fields:
        other = trusted._replace(**{name: "c" * len(getattr(trusted, name))})
        malformed = trusted._replace(**{name: "C"})
        assert reason(bindings, other) == "binding_mismatch"
        assert reason(bindings._replace(execution=malformed), malformed) == "binding_mismatch"
    for name in bindings._fields[1:]:
        assert reason(bindings._replace(**{name: ""}), trusted) == "binding_mismatch"
    unverified = sdk.check_result(policy.payload, projection, bindings, trusted)
    assert outcome(unverified) == ("BLOCK", "envelope_invalid")


def test_what_does_not_verify():
    payload = payload_for(warrant(REDACT + SCANNER))
    good, policy = signed(payload), payload["policy"]
    changes = [{name: None} for name in (*payload, "more")]
    changes += [{"formatVersion": 1}, {"formatVersion": 1, "policyVersion": "2.2.0"}]
    changes += [{"expiresAt": payload["issuedAt"] + 301}, {"coveredTools": ["demo.x"]}]
    changes += [{"policy": policy | {name: []}} for name in (*policy, "observe", "more")]
    changes += [{"policy": policy | {"redactClasses": ["secret", "pii"]}}]
    changes += [{"policy": policy | {"scanner": policy["scanner"] | {"minConfidence": 0.12345}}}]
    cases = [(signed(payload | change), TRUSTED) for change in changes]
    cases += [(signed(json.dumps(payload).encode()), TRUSTED), (good[:2], TRUSTED)]
    cases += [(signed(payload, Ed25519PrivateKey.generate()), TRUSTED)]
    cases += [(good._replace(**{name: "0" * 64}), TRUSTED) for name in good._fields]
    cases += [(good, TRUSTED._replace(**{name: "other"})) for name in TRUSTED._fields]
    rest = arguments_for(texts("x"), "")[1:]
    assert sdk.verify_and_check_result(good, TRUSTED, *rest)["reason"] == "scanner_failure"
    for triple, trusted in cases:
        assert sdk.verify_and_check_result(triple, trusted, *rest)["reason"] == "envelope_invalid"


def test_observe_is_a_label_that_expires():
    until = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=100)
    rules = f"{REDACT}response.observe_classes: pii\nresponse.observe_until: {until:%FT%TZ}"
    decision = decide(texts("a@b.co"), rules)
    assert (decision["disposition"], decision["observe"]["findingCount"]) == ("REDACT", 1)
    assert not decide(texts("x"), rules, now=until.timestamp() + 30)["observe"]["active"]
    assert decide(texts("x"), rules, now=until.timestamp() + 31)["reason"] == "observe_expired"


def test_a_redacted_copy_keeps_its_shape():
    data = {"z": ["é\na@b.co\\", 2**63 + 1], "a": 1.0}
    result = texts(f"é {TOKEN}, a@b.co", " clean", structuredContent=data, isError=False)
    before = json.dumps(result)
    data = {"z": ["é[REDACTED]\\", 2**63 + 1], "a": 1.0}
    expected = texts("é [REDACTED], [REDACTED]", " clean", structuredContent=data, isError=False)
    assert json.dumps(redacted(result)) == json.dumps(expected) and json.dumps(result) == before


def test_a_private_keys_body_goes_too():
    result = texts(f"a {KEY} b", structuredContent={"key": KEY})
    assert redacted(result) == texts("a [REDACTED] b", structuredContent={"key": "[REDACTED]"})
    assert redacted(texts("a " + KEY[:38])) == texts("a [REDACTED]")


@pytest.mark.parametrize(
    "result",
    [
        texts(*KEY.split("\n")),
        texts(KEY[:10], KEY[10:]),
        texts(KEY, structuredContent={"body": KEY.split("\n")[1]}),
        texts(structuredContent=KEY.split("\n")),
        texts(structuredContent={"a@b.co": 1}),
        texts(f"x\n{TOKEN}", structuredContent=f"x\n{TOKEN}"),
    ],
)
def test_what_cannot_be_redacted_is_refused(result):
    with pytest.raises(sdk.RedactionError):
        redacted(result)


def replying(finding=None, **changes):
    def transport(request):
        reply = {name: request[name] for name in request.keys() - {"content", "deadlineMs"}}
        found = {"class": "pii", "confidence": "0.85", "start": 51, "end": 53}
        found |= {"evidenceDigest": sha256(request["content"][51:53])} | (finding or {})
        reply |= {"scannerId": "s", "rulesetVersion": "v1", "findings": [found]}
        return json.dumps(reply | changes).encode()

    return transport


def failing(error):
    def transport(request):
        raise error

    return transport


def scanned(transport, rules=REDACT + SCANNER, text="é name"):
    """The same from plain and from async code."""
    arguments = arguments_for(texts(text), rules)
    scanner = sdk.Scanner(transport, 300)
    decision = sdk.check_result(*arguments, scanner=scanner)
    assert asyncio.run(sdk.check_result_async(*arguments, scanner=scanner)) == decision
    return decision


def test_a_scanners_findings():
    assert sdk.apply_redactions(texts("é name"), scanned(replying())) == texts("[REDACTED] name")
    assert outcome(scanned(replying({"confidence": "0.8499"}))) == ("ALLOW", "none")
    assert (
        scanned(replying(), "response.block_classes: pii\n" + SCANNER)["reason"] == "scanner_block"
    )
    assert scanned(failing(OSError), text=TOKEN)["scannerEvidence"]["status"] == "skipped_terminal"


@pytest.mark.parametrize(
    ("reason", "transport"),
    [
        ("transport", failing(OSError("QUOTED"))),
        ("transport", lambda request: "text"),
        ("deadline", lambda request: threading.Event().wait(5)),
        ("authentication", failing(sdk.NotAuthenticated())),
        ("oversize", lambda request: b" " * (2**20 + 1)),
        ("schema", lambda request: b'{"QUOTED'),
        ("schema", replying(more=1)),
        ("schema", replying(scannerId="a b")),
        ("schema", replying({"more": 1})),
        ("binding", replying(classes=["secret", "pii"])),
        ("findings_limit", replying(findings=[{}] * 257)),
        ("class", replying({"class": "malicious_url"})),
        ("confidence", replying({"confidence": 0.9})),
        ("confidence", replying({"confidence": "0.90"})),
        ("offset", replying({"start": 50})),
        ("offset", replying({"end": 52})),
        ("offset", replying({"end": 99})),
        ("evidence_digest", replying({"end": 54})),
    ],
)
def test_a_scanner_that_fails(reason, transport):
    decision = scanned(transport)
    assert decision["scannerEvidence"] == {"status": "failed", "reason": reason, "required": True}
    assert outcome(decision) == ("BLOCK", "scanner_failure") and "QUOTED" not in str(decision)
    assert outcome(scanned(transport, SCANNER.replace("true", "false"))) == ("ALLOW", "none")


def test_an_async_scanner_is_cancelled_at_its_deadline():
    async def transport(request):
        await asyncio.Event().wait()

    check = sdk.check_result_async(
        *arguments_for(texts("x"), SCANNER), scanner=sdk.Scanner(transport, 50)
    )
    assert asyncio.run(check)["scannerEvidence"]["reason"] == "deadline"
