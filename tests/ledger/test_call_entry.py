"""The typed entry reads and writes the very bytes that released versions have stored."""

import json

import pytest

from sigil_hook_cli.ledger import chain, store
from sigil_hook_cli.ledger.call_entry import CallEntry
from tests.support.user import ROOT

BODIES = (ROOT / "golden/ledger-format-1.jsonl").read_text().splitlines()


@pytest.mark.parametrize("body", BODIES, ids=range(len(BODIES)))
def test_a_stored_body_is_written_back_unchanged(body):
    assert chain.dump(CallEntry.from_json(json.loads(body)).as_json()) == body


@pytest.mark.parametrize("body", BODIES, ids=range(len(BODIES)))
@pytest.mark.parametrize("extra", [{}, {"backup": 7, "user": "é\ud800", "amount": 10**30}])
def test_storing_an_entry_in_two_parts_changes_nothing(user, body, extra):
    details = CallEntry.from_json(json.loads(body))._replace(extra=extra).as_json()
    with store.ledger_in(str(user.ledger.parent)).writing() as connection:
        chain.append(connection, 1.0, chain.DENIED, details, session="s", tool="Bash")
    [entry] = user.stored_entries()
    assert entry.is_intact()
    assert chain.dump(entry.details()) == chain.dump(json.loads(body) | extra)
    assert CallEntry.from_json(entry.details()).extra == extra


def test_what_repeats_is_stored_once(user):
    for number in range(50):
        user.decide(user.bash(f"make target-{number}-of-many", session_id=f"session {number}"))
    store.close_all()
    assert user.stored_bytes().count(b"make target-7-of-many") == 1
    assert user.stored_bytes().count(b'"installed"') == 1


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
