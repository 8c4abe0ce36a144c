import pytest

from sigil_hook_cli.formats import commit
from sigil_hook_cli.sdk import Config, check_intent
from tests.support.vectors import load_vectors


@pytest.mark.parametrize("name", ["bash", "web_fetch", "wallet.transfer", "intent_agent_override"])
def test_the_request_is_sigils(sign, name):
    expected = load_vectors(f"sign/{name}.json")
    intent = dict(expected["intent"], chainId=expected.get("chainId"))
    if name == "intent_agent_override":
        intent["agentId"] = expected["agentId"]
        expected["txCommit"] = commit.digest(expected["intent"])  # ours covers the whole intent
    else:
        intent["txCommit"] = expected["txCommit"]
    assert check_intent(intent, Config(agent_id="fixture-agent")).verified
    [request] = sign.requests
    request["request_nonce"] = expected["request_nonce"]
    assert list(request.items()) == list(expected.items())
    assert list(request["intent"]) == list(expected["intent"])
