"""The typed entry reads and writes the very bytes that released versions have stored."""

import json

import pytest

from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.call_entry import CallEntry
from tests.support.user import ROOT

BODIES = (ROOT / "golden/ledger-format-1.jsonl").read_text().splitlines()


@pytest.mark.parametrize("body", BODIES, ids=range(len(BODIES)))
def test_a_stored_body_is_written_back_unchanged(body):
    assert chain.dump(CallEntry.from_json(json.loads(body)).as_json()) == body


def test_a_denial_by_the_warrant_keeps_its_evidence(user):
    user.use_warrant("## tool_calls\nallowed: http\n")
    decision = user.decide(user.bash("ls"))
    [entry] = user.entries()
    assert (entry["verdict"], entry["stage"]) == ("DENIED", "authority")
    assert entry["policy_hash"] == decision.evidence.warrant.hash


def test_a_hold_at_sign_keeps_its_evidence(user, sign):
    decision = user.decide(user.bash("echo SIGN_HOLD"))
    [entry] = user.entries()
    assert entry["evidence"] == list(decision.evidence.signed_answers) != []
    assert entry["call"]["task_id"] == sign.requests[0]["intent"]["task_id"]
