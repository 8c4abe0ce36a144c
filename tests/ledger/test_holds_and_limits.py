import json
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.user import code_of, hold_in, wait_for

BASH = "version: 2.0.0\n## tool_calls\nallowed: bash, file_read\n"
HELD = BASH + "require_approval: bash\n"
HOLD = "SIGIL_CONSENSUS_HOLD_REQUIRED"


def limited(count, warrant=BASH):
    return f"{warrant}## execution_limits\nmax_tool_calls_per_task: {count}\n"


@pytest.fixture
def hold(user):
    user.use_warrant(HELD)
    denial = user.hook(user.payload("Bash", {"command": "make deploy", "description": "Ship"}))
    assert code_of(denial) == HOLD
    return hold_in(denial)


def test_an_approval_permits_that_exact_call_once(user, hold):
    assert hold_in(user.hook(user.bash("make deploy"))) == hold
    status, screen = user.approve(hold)
    assert (status, "make deploy" in screen) == (0, True)
    others = [
        user.bash("make  deploy"),
        user.bash("make deploy", cwd="/"),
        user.payload("Bash", {"command": "make deploy", "run_in_background": True}),
    ]
    assert [user.code(other) for other in others] == [HOLD] * 3
    assert user.code(user.payload("Bash", {"command": "make deploy", "timeout": 9})) is None
    assert hold_in(user.hook(user.bash("make deploy"))) != hold
    assert user.run("log", "replay").returncode == 0


def test_no_terminal_no_yes_or_no_time_left_means_no_approval(user, hold):
    assert "terminal" in user.run("holds", "approve", hold, stdin=b"y\n").stderr
    assert user.approve(hold, answer="")[0] == 1
    assert user.code(user.bash("make deploy")) == HOLD
    user.approve(hold)
    user.sql("UPDATE holds SET expires = expires - 86401")
    assert user.code(user.bash("make deploy")) == HOLD


def test_list_and_deny(user, hold):
    assert hold in user.run("holds", "list").stdout
    user.approve(hold)
    assert user.run("holds", "deny", hold).returncode == 0
    assert json.loads(user.run("holds", "list", "--json").stdout) == []
    assert user.code(user.bash("make deploy")) == HOLD


def test_signs_holds_are_not_ours_to_approve(user, sign):
    status, screen = user.approve(hold_in(user.hook(user.bash("echo SIGN_HOLD"))))
    assert (status, "Sigil Command" in screen) == (1, True)


def test_only_an_allow_spends_a_counter_or_an_approval(user):
    user.use_warrant(limited(1, HELD))
    deploy, read = user.bash("make", session_id="s"), {"file_path": "a"}
    user.approve(user.decide(deploy).outcome.hold_id)
    assert user.code(user.payload("Read", read, session_id="s")) is None
    assert user.code(deploy) == "SIGIL_LOOP_LIMIT_EXCEEDED"
    assert user.code(user.bash("make", session_id="another")) is None


def test_sixteen_processes_racing_for_a_limit_of_fifty(user):
    def race(racer):
        flags = ["--no-resident"] if racer % 2 else []
        return [code_of(user.hook(user.bash("ls", session_id="s"), *flags)) for _ in range(5)]

    user.use_warrant(limited(50))
    user.warm_up()
    with ThreadPoolExecutor(16) as pool:
        codes = [code for codes in pool.map(race, range(16)) for code in codes]
    assert (codes.count(None), codes.count("SIGIL_LOOP_LIMIT_EXCEEDED")) == (50, 30)
    assert len(user.entries()) == 80
    assert user.run("log", "verify").returncode == 0


def test_a_runaway_regex_is_denied_and_stalls_nobody(user):
    user.use_warrant(BASH + "## custom\ndeny_if.command matches ^(a|aa)+$\n")
    user.warm_up()
    with user.start() as slow:
        slow.stdin.write(user.bash("a" * 60 + "!"))
        slow.stdin.close()
        assert user.hook(user.bash("ls")) is None
        assert b"SIGIL_POLICY_VIOLATION_CUSTOM_RULE" in slow.stdout.read()


def test_every_printed_allow_survives_two_hundred_kills(user):
    """Two callers keep the resident busy while it is killed at random moments."""

    def call(caller):
        allowed = []
        while kills < 200:
            command = f"echo {caller} {time.monotonic_ns()}"
            if user.hook(user.bash(command, session_id="s")) is None:
                allowed.append(command)
        return allowed

    kills, chance = 0, random.Random(1)
    user.warm_up()
    with ThreadPoolExecutor(2) as pool:
        callers = [pool.submit(call, caller) for caller in range(2)]
        try:
            while kills < 200:
                [resident] = wait_for(user.residents)
                time.sleep(chance.uniform(0, 0.05))
                os.kill(resident.pid, signal.SIGKILL)
                wait_for(lambda: resident not in user.residents())  # noqa: B023
                kills += 1
        finally:
            kills = 200
    printed = {command for caller in callers for command in caller.result()}
    entries = user.entries("--verdict", "allowed")
    assert len(printed) > 100
    assert printed <= {entry["call"]["parts"][0]["intent"]["command"] for entry in entries}
    assert user.run("log", "verify").returncode == 0


def test_an_approval_does_not_cover_a_reason_that_was_not_shown(user):
    user.use_warrant("version: 2.0.0\n## tool_calls\nallowed: bash\nrequire_approval: bash\n")
    user.approve(hold_in(user.hook(user.bash("rm -rf build/"))))
    (user.project / "build").symlink_to(user.home)
    assert user.code(user.bash("rm -rf build/")).startswith("SIGIL_GUARD")
