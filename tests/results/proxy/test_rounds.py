"""Calls that ask the client for input, and errors that have no id."""

import json

import pytest

from tests.support.proxied import Client, answer
from tests.support.response_policy import texts, warrant
from tests.support.user import hold_in

RULES = "response.redact_classes: pii\nresponse.block_classes: secret\n"
ONE_CALL = "## execution_limits\nmax_tool_calls_per_hour: "


def asks(state, message="Sure?"):
    question = {"q": {"method": "elicitation/create", "params": {"message": message}}}
    result = {"resultType": "input_required", "inputRequests": question}
    return answer(result | ({} if state is None else {"requestState": state}))


def retry(client, said, **params):
    client.send(client.request("read", {"say": [said]}, inputResponses={}, **params))
    return client.line()


@pytest.mark.parametrize("state", ["for a@b.co", "AKIA" + "Q" * 16, "e\u0301\n\ud83d", ""])
def test_the_state_is_echoed_exactly_while_the_question_is_redacted(user, state):
    user.use_warrant(warrant(RULES + ONE_CALL + "1"))
    said = asks(state, "Mail a@b.co?")
    with Client(user) as client:
        result = json.loads(client.call("read", said))["result"]
        assert result["requestState"] == state
        assert result["inputRequests"]["q"]["params"]["message"] == "Mail [REDACTED]?"
        assert "input_required" in retry(client, said, requestState=state)
    assert json.loads(client.received()[1])["params"]["requestState"] == state


def test_only_the_answer_to_a_question_goes_uncounted(user):
    user.use_warrant(warrant(RULES + ONE_CALL + "4"))
    said, blocked = asks("s"), asks("s", "AKIA" + "Q" * 16)
    with Client(user) as client:
        assert "RESULT_BLOCKED" in client.call("read", blocked)
        for line in (said, said, asks(None)):
            assert "input_required" in client.call("read", line)
        assert "LIMIT_EXCEEDED" in retry(client, said, requestState="another")
        assert "LIMIT_EXCEEDED" in retry(client, blocked, requestState="s")
        assert "LIMIT_EXCEEDED" in retry(client, answer(texts("x")), requestState="s")
        assert "input_required" in retry(client, asks(None))
        for _ in range(2):  # both at once, as the two calls were
            client.send(client.request("read", {"say": [said]}, requestState="s"))
        assert "input_required" in client.line() and "input_required" in client.line()


def test_a_later_round_is_not_held_again(user):
    user.use_warrant(warrant(RULES + "require_approval: demo.read"))
    with Client(user) as client:
        held = json.loads(client.call("read", asks("s")))["result"]["content"][0]["text"]
        user.approve(hold_in(held))
        assert "input_required" in client.call("read", asks("s"))
        assert "input_required" in retry(client, asks("s"), requestState="s")


def test_an_error_has_an_id_only_if_one_is_known(user):
    with Client(user) as client:
        for line in (b"not JSON", b"[1]", b'{"jsonrpc":"2.0","id":[],"method":"ping"}'):
            client.send(line)
            assert json.loads(client.line()).keys() == {"jsonrpc", "error"}
        client.send(b'{"id":0,"method":')
        assert json.loads(client.line())["id"] == 0
