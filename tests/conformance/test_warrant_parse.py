"""Sigil's published parse and hash vectors."""

import re

import pytest

from sigil_hook_cli.warrant.hash import canonical_json
from sigil_hook_cli.warrant.model import WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from tests.support.vectors import load_vectors, vector_path

POLICY_2_2_HASH = "1d49a860352a9766ee6485b54d93bbaab3f6d378ec6b77bdd79eb3901a8910d5"
# These record Sign's outcome; consumer-compatibility.json has the parser library's.
SUPERSEDED = {
    "tool-controls-without-allowed-list",
    "token-decimals-numeric-prefix",
    "legacy-daily-evm-limit-precision",
    "soft-limit-below-bound-source-overprecision",
}
CASE_FILES = (
    "sigil-sign-parser-parity",
    "consumer-compatibility",
    "parser-hardening",
    "parser-phase1",
    "execution-limits-control-parity",
)


def load(name):
    return load_vectors(f"warrant/{name}.json")


def listed_cases():
    for name in CASE_FILES:
        for case in load(name)["cases"]:
            if name != "sigil-sign-parser-parity" or case["id"] not in SUPERSEDED:
                yield f"{name}/{case['id']}", case
    yield "generic-control-parity", {**load("generic-control-parity"), "outcome": "accept"}
    response = load("response-policy-format1")
    for case in response["positive"]:
        yield f"response/{case['id']}", {**case, "outcome": "accept"}
    for case in response["negative"]:
        # That one case is older than Policy 2.3.
        outcome = "accept" if case["id"] == "policy-2.3-unsupported" else "reject"
        yield f"response/{case['id']}", {**case, "outcome": outcome}


def cases():
    for name, case in listed_cases():
        if "versions" not in case:
            yield pytest.param(case, id=name)
        for version in case.get("versions", ()):
            markdown = re.sub(r"version: \S+", f"version: {version}", case["markdown"], count=1)
            yield pytest.param({**case, "markdown": markdown}, id=f"{name}@{version}")


@pytest.mark.parametrize("case", list(cases()))
def test_case(case):
    data = case["markdown"].encode()
    if case["outcome"] == "reject":
        with pytest.raises(WarrantError) as caught:
            parse_warrant(data)
        assert 1 <= caught.value.line <= data.count(b"\n") + 1
        return
    warrant = parse_warrant(data)
    found = {
        "canonicalPolicy": warrant.policy,
        "canonicalPolicyJson": canonical_json(warrant.policy).decode(),
        "canonicalPolicySha256": warrant.hash,
        "executionLimits": warrant.policy.get("execution_limits"),
    }
    for member in found.keys() & case.keys():
        assert found[member] == case[member]


@pytest.mark.parametrize("fixture", load("policy-fixtures")["fixtures"], ids=lambda f: f["slug"])
def test_published_warrant(fixture):
    warrant = parse_warrant(fixture["templateBody"].encode())
    assert warrant.policy == fixture["canonicalPolicy"]
    assert canonical_json(warrant.policy).decode() == fixture["canonicalPolicyJson"]
    assert warrant.hash == fixture["policyHashSha256"]


def test_policy_2_2_example():
    data = vector_path("warrant/examples/policy-2.2-source.md").read_bytes()
    assert parse_warrant(data).hash == POLICY_2_2_HASH


def test_policy_2_3_example():
    data = vector_path("warrant/examples/policy-2.3-source.md").read_bytes()
    assert parse_warrant(data).policy["mcp"]["response"]["scanner"]["minConfidence"] == 0.85
