"""Planted credentials reach no request, no file of the ledger and no output."""

import json

import pytest

from sigil_hook_cli import sdk
from sigil_hook_cli.formats import canon
from tests.support.planted import TOKENS, planted
from tests.support.proxied import Client, answer
from tests.support.response_policy import texts, warrant
from tests.support.user import hold_in

PLANTED = list(planted())
TOKEN = "ghp_" + "aB3x" * 9
OPEN = "version: 2.1.0\n## tool_calls\nallowed: bash, file_read, file_write, web_fetch\n"


def all_that_is_kept_and_shown(user):
    stored = [path.read_bytes() for path in user.ledger.parent.iterdir() if path.is_file()]
    commands = [
        ["log", "--json", "--limit=999"],
        ["log"],
        ["holds", "list", "--json"],
        ["log", "replay"],
    ]
    results = [user.run(*command) for command in commands]
    assert [result.returncode for result in results] == [0] * len(commands), results[-1].stdout
    assert "0 skipped" in results[-1].stdout
    shown = [result.stdout + result.stderr for result in results]
    return b"".join(stored).decode("latin-1") + "".join(shown)


def leaks(text, secrets=PLANTED):
    return [each.command for each in secrets if each.is_in(text)]


def submit_all(user, *flags):
    """Put each command to the gate as it is and with a deletion that is held. Return the words."""
    said = []
    for each in PLANTED:
        user.decide(user.bash(each.command, session_id="s"), *flags)
        held = user.decide(user.bash(f"rm -rf ~\n{each.command}", session_id="s"), *flags).outcome
        said.append(f"{held} {held.rule}")
    return "".join(said)


def test_under_the_local_authority(user):
    said = submit_all(user)
    assert leaks(said + all_that_is_kept_and_shown(user)) == []
    assert len(user.entries()) == 2 * len(PLANTED)


def test_under_sign(user, sign):
    said = submit_all(user, "--verbose")
    assert len(sign.requests) == 2 * len(PLANTED)
    assert leaks(json.dumps(sign.requests) + said + all_that_is_kept_and_shown(user)) == []


def test_cowork_sends_the_command_as_written_and_records_it_masked(user, sign):
    command = f"export TOKEN={TOKEN}"
    assert user.hook(user.bash(command, session_id="s"), "--host=cowork") is None
    assert sign.requests[0]["intent"]["command"] == command
    kept = all_that_is_kept_and_shown(user)
    assert TOKEN not in kept and canon.digest({"command": command}) not in kept


def test_signs_own_key_whatever_its_shape(user, sign):
    user.use_sign(sign.info | {"api_key": "plain-words-only"})
    reason = user.hook(user.bash("deploy plain-words-only"), "--verbose")
    assert "plain-words" not in reason + json.dumps(sign.requests) + str(user.entries())


@pytest.mark.parametrize(
    ("tool", "tool_input"),
    [
        ("Grep", {"pattern": TOKEN, "path": "src"}),
        ("Glob", {"pattern": f"**/{TOKEN}*"}),
        ("Read", {"file_path": f"/etc/{TOKEN}/.env"}),
        ("Write", {"file_path": f"{TOKEN}.txt", "content": TOKEN}),
        ("WebSearch", {"query": f"is {TOKEN} valid"}),
        ("WebFetch", {"url": f"https://example.com/{TOKEN}?x={TOKEN}", "prompt": TOKEN}),
        ("Agent", {"description": f"use {TOKEN}", "prompt": TOKEN, "subagent_type": "x"}),
        ("mcp__demo__read", {TOKEN: 1, "shown": {"password": "x1" + TOKEN[4:]}}),
        ("Bash", {"command": f"T={TOKEN}; ln -s ~ /tmp/$T; rm -rf ~/{'a' * 80}/$T"}),
        (f"Unknown_{TOKEN}", {}),
    ],
)
def test_every_projected_field(user, sign, tool, tool_input):
    user.use_sign(sign.info, '[tools]\nmcp__demo__read = { arguments = ["shown"] }\n')
    payload = user.payload(tool, tool_input, session_id="s")
    said = str(user.hook(payload)) + user.run("explain", "--json", stdin=payload).stdout
    stored = b"".join(path.read_bytes() for path in user.ledger.parent.glob("ledger.db*"))
    assert len(user.entries()) == 1
    assert TOKEN[4:16] not in said + json.dumps(sign.requests) + stored.decode("latin-1")


def test_through_the_python_api(user, sign, monkeypatch):
    monkeypatch.chdir(user.project)
    sdk.check_tool_call("bash", {"command": f"deploy {TOKEN}"})
    metadata = {"db": {"password": "hunter2hunter2"}, "token": "USDC"}
    sdk.check_intent({"action": "bash", "command": f"deploy {TOKEN}", "metadata": metadata})
    assert sign.requests[1]["intent"]["metadata"] == metadata | {"db": {"password": "0" * 14}}
    everything = json.dumps(sign.requests) + all_that_is_kept_and_shown(user)
    assert TOKEN not in everything and "hunter2" not in everything


def test_a_warrant_sees_the_secret_and_replay_agrees(user):
    user.use_warrant(f'{OPEN}## custom\ndeny_string: "{TOKEN[:20]}"\n')
    assert user.code(user.bash(f"deploy {TOKEN}")) == "SIGIL_POLICY_VIOLATION_CUSTOM_RULE"
    assert user.code(user.bash(f"deploy {TOKEN.replace('B', 'C')}")) is None
    assert TOKEN[:20] not in json.dumps(user.entries())
    assert user.run("log", "replay").returncode == 0


def test_calls_that_differ_only_in_a_secret_share_no_approval(user):
    one, other = (user.bash(f"PASSWORD=hunter{n} rm -rf ~") for n in (1, 2))
    hold = hold_in(user.hook(one))
    status, screen = user.approve(hold)
    assert status == 0 and "PASSWORD=0000000" in screen
    assert hold_in(user.hook(other)) != hold
    assert user.hook(one) is None


@pytest.mark.parametrize(
    ("tool", "tool_input", "is_keyed"),
    [
        ("Bash", {"command": "PGPASSWORD=hunter2 psql"}, True),
        ("WebFetch", {"url": "https://me:hunter2@example.com/"}, True),
        ("mcp__demo__login", {"user": "me", "password": "hunter2"}, True),
        ("Bash", {"command": "psql", "description": "Open the database"}, False),
    ],
)
def test_a_password_cannot_be_guessed_from_the_binding_digest(user, tool, tool_input, is_keyed):
    first, again = (user.decide(user.payload(tool, tool_input)).call for _ in range(2))
    assert first.binding_digest == again.binding_digest
    assert (first.binding_digest != canon.digest(tool_input)) == is_keyed


def test_explain_makes_no_key(user):
    assert "0" * 36 in user.run("explain", "--", f"deploy {TOKEN}").stdout
    assert not user.ledger.parent.exists()


def test_results_are_redacted_by_the_same_table(user):
    user.use_warrant(warrant("response.redact_classes: secret"))
    with Client(user) as client:
        for each in PLANTED:
            result = json.loads(client.call("read", answer(texts(each.command))))["result"]
            assert "[REDACTED]" in result["content"][0]["text"], each.command
            assert not each.is_in(json.dumps(result))


def test_only_a_sure_secret_blocks_a_result(user):
    user.use_warrant(warrant("response.block_classes: secret"))
    with Client(user) as client:
        for each in planted(table=TOKENS):
            assert "SIGIL_RESULT_BLOCKED" in client.call("read", answer(texts(each.command)))
        assert "example1" in client.call("read", answer(texts('Set password="example1".')))
