import pytest

from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.local.warrant_file import load_warrant_file
from sigil_hook_cli.warrant import signed_bytes
from sigil_hook_cli.warrant.lint.report import check_warrant
from sigil_hook_cli.warrant.model import WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.warrant.signature import verified_payload
from tests.support.vectors import load_vectors, vector_path

ENVELOPES = load_vectors("warrant/sigil-envelope-v1.json")
BLOCKS = load_vectors("warrant/signature-blocks.json")


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["id"])


def raw(case):
    if "rawUtf8" in case:
        return case["rawUtf8"].encode()
    return bytes.fromhex(case["rawHex"]) if "rawHex" in case else bytes(case["rawByteLength"])


def outcome(split, *arguments):
    try:
        payload, signature = split(*arguments)
    except signed_bytes.EnvelopeError as error:
        return error.code
    return payload.decode(), signature


@each(ENVELOPES["table"])
def test_envelope(case):
    expected = case.get("code") or (case["payloadUtf8"], case.get("signature"))
    assert outcome(signed_bytes.split, raw(case)) == expected


@each(ENVELOPES["strictCc1"]["table"])
def test_strict_framing(case):
    expected = case.get("code") or (case["unsignedUtf8"], case["signature"])
    assert (
        outcome(signed_bytes.split_strict, raw(case), *case.get("options", {}).values()) == expected
    )
    if proof := case.get("verification"):
        payload = verified_payload(raw(case), proof["publicKeyBase64url"])
        assert payload.decode() == case[proof["preimage"] + "Utf8"]


@pytest.mark.parametrize("name", ["unsignedSource", "emptyPlaceholder", "resignAfterEdit"])
def test_what_is_signed(name):
    case = ENVELOPES["families"][name]
    source = case.get("rawUtf8") or case["editedUtf8"]
    assert signed_bytes.payload_to_sign(source.encode()).decode() == case["payloadUtf8"]


@each([case for case in BLOCKS["vectors"] if "signedMarkdown" in case])
def test_signature_blocks(case):
    payload, data = case["unsigned"].encode(), case["signedMarkdown"].encode()
    assert signed_bytes.join(payload, case["signatureBase64url"]) == data
    assert signed_bytes.split(data) == (payload, case["signatureBase64url"])
    if key := BLOCKS["keys"].get(case.get("key")):
        assert verified_payload(data, key["rawPublicKeyBase64url"]) == payload
        assert verified_payload(data, key["spkiDerBase64url"]) == payload


@each([case for case in BLOCKS["vectors"] if "error" in case])
def test_malformed_blocks(case):
    with pytest.raises(WarrantError):
        parse_warrant(case["markdown"].encode())


@pytest.mark.parametrize("path", sorted(vector_path("warrant/examples").glob("*.md")), ids=str)
def test_the_published_examples_load(path):
    assert load_warrant_file(str(path)).source == path.read_bytes()
    findings = check_warrant(path.read_bytes(), load_manifest("claude-code"), {})
    assert [found for found in findings if found.level == "error"] == []
