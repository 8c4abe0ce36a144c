"""The local authority reaches the decisions that were observed from Sign."""

import pytest

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.warrant.evaluate import evaluate
from sigil_hook_cli.warrant.parse import parse_warrant
from tests.support.vectors import load_vectors

SCENARIOS = load_vectors("warrant/launch-scenarios.json")
TEMPLATES = {
    fixture["slug"]: fixture["templateBody"]
    for fixture in load_vectors("warrant/policy-fixtures.json")["fixtures"]
}


@pytest.mark.parametrize("vector", SCENARIOS["vectors"], ids=lambda vector: vector["id"])
def test_launch_scenario(vector):
    text = TEMPLATES[vector["templateId"]]
    for old, new in SCENARIOS["resolvedFixtureDependencies"].get(vector["templateId"], {}).items():
        text = text.replace(old, new)
    request, expected = vector["request"], vector["expected"]
    try:
        evaluation = evaluate(
            parse_warrant(text.encode()),
            request["intent"],
            chain_id=request.get("chainId"),
            now=0,
            spellings=lambda path: [path],
        )
    except Denial as denial:
        assert (expected["status"], expected["errorCode"]) == ("DENIED", denial.code)
    else:
        assert expected["status"] == ("PENDING" if evaluation.hold_rule else "APPROVED")
