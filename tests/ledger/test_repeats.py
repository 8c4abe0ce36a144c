"""A hook that is registered twice runs twice for one tool use."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigil_hook_cli.ledger.repeats import WINDOW_SECONDS
from sigil_hook_cli.ledger.tail import LENGTH
from tests.support.proxied import Client, answer
from tests.support.response_policy import texts

BASH = "version: 2.0.0\n## tool_calls\nallowed: bash, file_write\n"
HELD = BASH + "require_approval: bash, file_write\n"


def limited(count, warrant=BASH):
    return f"{warrant}## execution_limits\nmax_tool_calls_per_task: {count}\n"


def use(user, use_id, command="make", **more):
    return user.bash(command, **{"session_id": "s", "tool_use_id": use_id} | more)


def passes(user, payload, *flags):
    return user.code(payload, *flags) is None


def approve(user, payload, *flags):
    assert user.approve(user.decide(payload, *flags).outcome.hold_id)[0] == 0


@pytest.mark.parametrize(
    ("warrant", "command"), [(HELD, "make"), (BASH, "git push -f origin main")]
)
def test_two_runs_at_once_share_one_approval(user, warrant, command):
    user.use_warrant(limited(1, warrant))
    approve(user, use(user, "a", command))
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(user.hook, [use(user, "b", command)] * 2)) == [None, None]
    assert not passes(user, use(user, "b", command))
    assert not passes(user, use(user, "c", command))
    assert user.faults() == []
    assert user.run("log", "replay").returncode == 0


def test_interleaved_uses_count_once_each(user):
    user.use_warrant(limited(3))
    results = [passes(user, use(user, use_id)) for use_id in "abbacdcd"]
    assert results == [True] * 5 + [False, True, False]
    assert user.sql("SELECT total FROM counters") == [("3",)]
    assert user.faults() == []
    warrant = user.config.with_name("warranty.md")
    for flags in ([], ["--warrant", warrant]):
        result = user.run("log", "replay", "--json", *flags)
        assert result.returncode == 0, json.loads(result.stdout)


@pytest.mark.parametrize("warrant", [HELD, limited(1)])
@pytest.mark.parametrize(
    "change",
    [
        {"tool_use_id": "a"},  # part of the first's id
        {"tool_use_id": ""},
        {"cwd": "/tmp"},
        {"agent_id": "other"},
        {"tool_input": {"file_path": "a", "content": "2"}},
    ],
)
def test_another_call_shares_nothing(user, warrant, change):
    user.use_warrant(warrant)
    first = user.payload(
        "Write", {"file_path": "a", "content": "1"}, session_id="s", tool_use_id="ab"
    )
    if warrant == HELD:
        approve(user, first)
    assert passes(user, first)
    assert not passes(user, json.dumps(json.loads(first) | change).encode())


def test_another_session_or_a_later_time_shares_nothing(user, monkeypatch):
    user.use_warrant(HELD)
    approve(user, use(user, "a"))
    assert passes(user, use(user, "b"))
    assert not passes(user, use(user, "b", session_id="t"))
    later = time.time() + WINDOW_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not passes(user, use(user, "b"))


def test_a_program_that_reuses_ids_shares_nothing(user):
    user.use_warrant(limited(1))
    call = {"name": "exec", "params": {"command": "ls"}, "sessionId": "s", "toolCallId": "0"}
    payload = json.dumps(call).encode()
    assert [passes(user, payload, "--host", "openclaw") for _ in range(2)] == [True, False]


@pytest.mark.parametrize("stricter", [limited(1), limited(5, HELD)])
def test_the_second_runs_own_warrant_still_applies(user, stricter):
    user.use_warrant(limited(5))
    assert passes(user, use(user, "a")) and passes(user, use(user, "b"))
    user.use_warrant(stricter)
    assert not passes(user, use(user, "b"))


def test_two_runs_hand_one_call_to_the_proxy(user):
    user.use_warrant("version: 2.0.0\n## mcp\nallowed_servers: *\nrequire_approval: demo.read\n")
    said = answer(texts("the result"))
    payload = user.payload("mcp__demo__read", {"say": [said]}, session_id="s", tool_use_id="a")
    approve(user, payload)
    assert passes(user, payload) and passes(user, payload)
    with Client(user) as client:
        assert "the result" in client.call("read", said)
        assert "HOLD_REQUIRED" in client.call("read", said)


def test_a_process_that_stays_heeds_what_others_wrote(user):
    user.use_warrant(limited(LENGTH + 3))
    assert all(passes(user, use(user, f"id{number}")) for number in range(LENGTH + 1))
    assert passes(user, use(user, f"id{LENGTH}"))
    assert user.hook(use(user, "other")) is None
    user.sql("UPDATE counters SET total = ?", str(LENGTH + 1))
    assert [passes(user, use(user, name)) for name in ("other", "x", "y")] == [True, True, False]
