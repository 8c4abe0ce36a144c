"""Holds and counters count only as the chain leaves them."""

import hashlib
import json
import time

import pytest

from sigil_hook_cli.core.locations import KEY_FILE
from tests.support.proxied import Client, answer
from tests.support.response_policy import texts
from tests.support.user import hold_in

WARRANT = """version: 2.0.0
## tool_calls
allowed: bash
## execution_limits
max_tool_calls_per_task: 5
max_tool_calls_per_hour: 50
"""
RESET, CLEAN = "git reset --hard", "git clean -fdx"
HELD = "SIGIL_GUARD_DISCARD"


def prune_all(user):
    return user.run("log", "prune", "--before", "2999-01-01")


@pytest.fixture(params=["as it is", "pruned"])
def maybe_prune(user, request):
    user.use_warrant(WARRANT)

    def run():
        assert request.param == "as it is" or prune_all(user).returncode == 0
        assert user.faults() == []

    return run


def hold_for(user, command):
    return user.decide(user.bash(command, session_id="s")).outcome.hold_id


def code(user, command):
    return user.code(user.bash(command, session_id="s"))


def test_a_hold_that_was_approved_by_sql_releases_nothing(user, maybe_prune):
    hold = hold_for(user, RESET)
    maybe_prune()
    user.sql("UPDATE holds SET state = 'approved'")
    again = hold_for(user, RESET)
    assert again != hold
    assert hold not in user.run("holds", "list").stdout
    assert "do not account" in user.approve(hold)[1]
    prune_all(user)
    assert user.faults() == [f"Hold {hold} is approved; the entries leave it pending."]
    user.approve(again)
    assert code(user, RESET) is None


@pytest.mark.parametrize("ending", ["used", "denied"])
def test_a_closed_hold_cannot_be_set_back(user, maybe_prune, ending):
    hold = hold_for(user, RESET)
    user.approve(hold)
    [row] = user.sql("SELECT * FROM holds")
    assert ending == "denied" or code(user, RESET) is None
    user.run("holds", "deny", hold)
    maybe_prune()
    user.sql("REPLACE INTO holds VALUES (?, ?, ?, ?, ?, ?)", *row)
    assert code(user, RESET) == HELD
    assert [hold in fault for fault in user.faults()] == [True]


@pytest.mark.parametrize("hiding", ["DELETE FROM entries", "UPDATE entries SET verdict = 'DENIED'"])
@pytest.mark.parametrize("later_calls", [0, 2])
def test_hiding_the_use_does_not_revive_an_approval(user, hiding, later_calls):
    user.approve(hold_for(user, RESET))
    for command in [RESET, *["ls"] * later_calls]:
        assert code(user, command) is None
    user.sql(hiding + " WHERE seq = 3")
    user.sql("UPDATE holds SET state = 'approved'")
    assert code(user, RESET) == HELD


@pytest.mark.parametrize(
    "change",
    [
        "binding = (SELECT binding FROM holds WHERE state = 'pending')",
        "expires = expires + 1e6",
        "shown = replace(shown, 'reset', 'status')",
    ],
)
def test_an_edited_hold_releases_nothing(user, maybe_prune, change):
    hold = hold_for(user, RESET)
    user.approve(hold)
    hold_for(user, CLEAN)
    maybe_prune()
    user.sql(f"UPDATE holds SET {change} WHERE id = ?", hold)
    assert [code(user, RESET), code(user, CLEAN)] == [HELD, HELD]
    assert user.faults() == [f"Hold {hold} was edited: it differs from its entry."]


def test_an_approval_outlives_a_prune_and_a_removed_hold_is_named(user, maybe_prune):
    user.approve(hold_for(user, RESET))
    other = hold_for(user, CLEAN)
    maybe_prune()
    assert [code(user, RESET), code(user, RESET)] == [None, HELD]
    user.sql("DELETE FROM holds WHERE id = ?", other)
    assert user.faults() == [f"Hold {other} was removed."]


@pytest.mark.parametrize(
    "tampering",
    ["UPDATE counters SET total = '1'", "DELETE FROM counters", "UPDATE counters SET total = '0'"],
)
def test_a_changed_counter_is_named_and_stays_so(user, maybe_prune, tampering):
    assert [code(user, "ls") for _ in range(3)] == [None] * 3
    maybe_prune()
    user.sql(tampering + " WHERE name LIKE '%task%'")
    for next_step in (lambda: None, lambda: prune_all(user), lambda: code(user, "ls")) * 2:
        next_step()
        [fault] = user.faults()
        assert fault.startswith("Counter max_tool_calls_per_task/task:")


def test_a_binding_cannot_be_guessed_without_the_key(user):
    command = RESET + " && mysql -phunter2"
    hold = user.decide(user.bash(command)).outcome
    bound = [
        "Bash",
        None,
        None,
        str(user.project),
        {"command": command},
        [False, {}, {}],
        str(hold),
    ]
    guess = hashlib.sha256(json.dumps(bound, sort_keys=True).encode()).hexdigest()
    assert guess.encode() not in user.stored_bytes()
    user.approve(hold.hold_id)
    assert user.code(user.bash(command.replace("hunter2", "hunter3"))) == HELD
    key = user.ledger.with_name(KEY_FILE)
    secret = key.read_bytes()
    key.write_bytes(secret[::-1])
    assert user.code(user.bash(command)) == HELD
    key.write_bytes(secret)
    assert user.code(user.bash(command)) is None


@pytest.mark.parametrize(("proxys_rule", "passes"), [("demo.read", True), ("demo.*", False)])
def test_the_proxy_skips_only_the_hold_that_was_approved(user, proxys_rule, passes):
    warrant = "version: 2.0.0\n## mcp\nallowed_servers: *\nrequire_approval: "
    said = answer(texts("the result"))
    payload = user.payload("mcp__demo__read", {"say": [said]}, session_id="s")
    user.use_warrant(warrant + "demo.read\n")
    user.approve(hold_in(user.hook(payload)))
    assert user.hook(payload) is None
    user.use_warrant(warrant + proxys_rule + "\n")
    with Client(user) as client:
        assert ("the result" if passes else "HOLD_REQUIRED") in client.call("read", said)
        user.sql("DELETE FROM counters")  # the mark that the hook's allow was claimed
        assert "HOLD_REQUIRED" in client.call("read", said)


@pytest.mark.parametrize(
    "limit",
    [
        "execution_limits\nmax_tool_calls_per_task",
        "execution_limits\nmax_tool_calls_per_hour",
        "soft_limits\ndaily_tool_calls",
    ],
)
@pytest.mark.parametrize("is_pruned", [False, True])
@pytest.mark.parametrize(
    "tampering",
    [
        "DELETE FROM counters",
        "UPDATE counters SET name = name || 'x'",
        *(f"UPDATE counters SET total = '{total}'" for total in ("1", "-Infinity", "NaN", "x")),
    ],
)
def test_a_lowered_counter_admits_no_call(user, monkeypatch, limit, is_pruned, tampering):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)  # so that the hour does not end
    user.use_warrant(f"version: 2.0.0\n## tool_calls\nallowed: bash\n## {limit}: 3\n")
    assert [code(user, "ls"), code(user, "ls")] == [None, None]
    assert not is_pruned or prune_all(user).returncode == 0
    user.sql(tampering)
    assert code(user, "ls") is None
    user.sql("DELETE FROM counters")
    assert "LIMIT" in code(user, "ls")
