import json
import random

import pytest

WARRANT = """version: 2.0.0
## tool_calls
allowed: bash, file_write, web_fetch
bash.blocked_commands: halt
file_write.blocked_paths: ~/locked/
web_fetch.blocked_domains: bad.example
## mcp
allowed_servers: *
require_approval: deploy
## execution_limits
max_tool_calls_per_task: 100
"""


@pytest.fixture
def five(user):
    user.use_warrant(WARRANT)
    for number, command in enumerate(["ls", "halt", "pwd", "date", "id"]):
        user.decide(user.bash(command, session_id=f"s{number % 2}"))


def rewrite_chain(user, change):
    """What somebody would do who knows how the hashes are made."""
    previous = "0" * 64
    for row in user.stored_entries():
        entry = change(row)._replace(previous=previous)
        previous = entry.compute_hash()
        query = "UPDATE entries SET verdict = ?, body = ?, previous = ?, hash = ? WHERE seq = ?"
        user.sql(query, entry.verdict, entry.body, entry.previous, previous, entry.seq)
    user.sql("UPDATE head SET hash = ?", previous)


def test_an_empty_ledger(user):
    assert [user.run("log", *more).returncode for more in ([], ["verify"], ["replay"])] == [0] * 3
    assert not user.ledger.exists()


def test_filters(user, five):
    def numbers(*flags):
        return [entry["seq"] for entry in user.entries(*flags)]

    assert numbers("--session", "s1") == [2, 4]
    assert numbers("--session", "s1", "--verdict", "allowed", "--tool", "Bash") == [4]
    assert numbers("--since", "1h", "-n", "2") == [4, 5]
    assert numbers("--since", "2999-01-01") == numbers("--tool", "Read") == []
    assert "line 4: bash.blocked_commands: halt" in user.run("log", "2").stdout


def test_the_agents_text_has_no_effect_on_a_terminal(user):
    user.decide(user.bash("echo '\x1b[2J\x9b1m\u202e[red]\r\nverdict: x'", session_id="\x1b]0;"))
    for view in (["log"], ["log", "1"], ["log", "--json"]):
        status, screen = user.run_on_terminal(*view)
        assert (status, "[red]" in screen) == (0, True)
        assert screen.replace("\r\n", "").isprintable()
        assert "\nverdict: x" not in screen


def test_follow(user, five):
    with user.start("log", "--follow", "--json", "-n", "1") as follower:
        try:
            assert json.loads(follower.stdout.readline())["seq"] == 5
            user.decide(user.bash("ls"))
            assert json.loads(follower.stdout.readline())["seq"] == 6
        finally:
            follower.terminate()


@pytest.mark.parametrize(
    ("tampering", "named"),
    [
        (["UPDATE entries SET body = replace(body, 'halt', 'help')"], "Entry 2 was edited"),
        (["UPDATE entries SET verdict = 'ALLOWED'"], "Entry 2 was edited"),
        (["UPDATE entries SET tool = x'ff', body = x'ff' WHERE seq = 3"], "Entry 3 was edited"),
        (["UPDATE shared SET text = replace(text, 'local', 'sign')"], "Entry 1 was edited"),
        (["UPDATE shared SET text = x'ff'"], "Entry 1 was edited"),
        (["DELETE FROM shared"], "Entry 5 was edited"),
        (["UPDATE entries SET shared = (SELECT shared FROM entries WHERE seq = 1)"], "Entry 2 was"),
        (["UPDATE warrants SET source = replace(source, 'halt', 'help')"], "Warrant of entry 5"),
        (["UPDATE warrants SET source = 'no Warrant'"], "Warrant of entry 5"),
        (["DELETE FROM warrants"], "Warrant of entry 5"),
        (["DELETE FROM entries WHERE seq = 3"], "Entry 3 was removed"),
        (["DELETE FROM entries WHERE seq = 1"], "Entry 1 was removed"),
        (["DELETE FROM entries WHERE seq > 3"], "Entries 4-5 were removed"),
        (
            [f"UPDATE entries SET seq = {to} WHERE seq = {at}" for at, to in ("29", "32", "93")],
            "Entry 2 does not follow",
        ),
    ],
)
def test_verify_names_the_entry(user, five, tampering, named):
    for statement in tampering:
        user.sql(statement)
    result = user.run("log", "verify")
    assert (result.returncode, named in result.stdout) == (1, True)


def test_a_saved_head_exposes_a_rewritten_chain(user, five):
    head = json.loads(user.run("log", "verify", "--json").stdout)["head"]
    user.decide(user.bash("ls"))
    assert user.run("log", "verify", "--head", head).returncode == 0
    rewrite_chain(user, lambda entry: entry._replace(verdict="ALLOWED"))
    assert user.run("log", "verify").returncode == 0
    assert user.run("log", "verify", "--head", head).returncode == 1
    assert "was ALLOWED" in user.run("log", "replay").stdout


def test_this_programs_own_guard_verdict_is_a_real_difference(user, five):
    rewrite_chain(user, lambda row: row._replace(body=row.body.replace('"pwd"', '"rm -rf ~"')))
    result = user.run("log", "replay")
    assert (result.returncode, "4 same, 1 different, 0 skipped." in result.stdout) == (1, True)


def test_signs_answers_are_verified_again(user, sign):
    for command in ["ls", "echo SIGN_DENY", "echo SIGN_HOLD", "echo SIGN_FAULT_http_503"]:
        user.decide(user.bash(command))
    assert user.run("log", "verify").returncode == 0
    assert user.run("log", "replay").stdout == "3 same, 0 different, 1 skipped.\n"
    assert len(sign.requests) == 4
    rewrite_chain(user, lambda entry: entry._replace(body=entry.body.replace('"ls"', '"id"')))
    assert "about another call" in user.run("log", "replay").stdout
    nonce = user.entries()[0]["evidence"][0]["nonce"]
    rewrite_chain(user, lambda entry: entry._replace(body=entry.body.replace(nonce, "0" + nonce)))
    assert "does not verify" in user.run("log", "verify").stdout


def test_a_thousand_varied_decisions_replay_after_the_world_has_changed(user):
    user.use_warrant(WARRANT)
    link = user.project / "link"
    link.symlink_to(user.home / "locked")
    calls = [
        *(("Bash", {"command": command}) for command in ("ls", "halt", "echo é > link/a")),
        *(("Write", {"file_path": path}) for path in ("a", "link/a", "~/locked/b")),
        *(("WebFetch", {"url": f"https://{host}.example/"}) for host in ("good", "a.bad")),
        *((f"mcp__ops__{tool}", {"share": 0.5}) for tool in ("status", "deploy")),
        ("Read", {"file_path": "a"}),
    ]
    chance = random.Random(1)
    for _ in range(1000):
        user.decide(user.payload(*chance.choice(calls), session_id=chance.choice("abc")))
    user.decide(b"{")
    assert len({entry.get("code") for entry in user.entries()}) == 9
    link.unlink()
    user.use_warrant("## tool_calls\nallowed: http\n")
    assert user.run("log", "replay").stdout == "1000 same, 0 different, 1 skipped.\n"


def test_trying_a_new_warrant_on_old_work(user, five):
    new = user.project / "new.md"
    new.write_text(WARRANT)
    assert user.run("log", "replay", "--warrant", new).returncode == 0
    new.write_text(WARRANT.replace("halt", "pwd").replace("100", "1"))
    result = user.run("log", "replay", "--warrant", new, "--json")
    changes = {
        each["seq"]: each["now"]["code"] for each in json.loads(result.stdout)["differences"]
    }
    over = "SIGIL_LOOP_LIMIT_EXCEEDED"
    assert changes == {2: None, 3: "SIGIL_POLICY_VIOLATION_BLOCKED_COMMAND", 4: over, 5: over}
    assert result.returncode == 1


def test_prune_keeps_the_chain_the_counters_and_open_holds(user, five):
    hold = user.decide(user.payload("mcp__ops__deploy", {})).outcome.hold_id
    counters = user.sql("SELECT * FROM counters")
    for before, left in [(user.entries()[2]["time"], (4, 5)), ("2999-01-01", (1, 1))]:
        assert user.run("log", "prune", "--before", before).returncode == 0
        assert left[0] <= len(user.entries()) <= left[1]
        assert user.run("log", "verify").returncode == user.run("log", "replay").returncode == 0
    assert user.sql("SELECT * FROM counters") == counters
    assert user.approve(hold)[0] == 0
    user.sql("DELETE FROM entries WHERE seq = 8")
    assert user.run("log", "verify").returncode == 1


@pytest.mark.parametrize(
    "tampering", ["UPDATE entries SET verdict = 'ALLOWED'", "DELETE FROM entries WHERE seq = 2"]
)
def test_prune_does_not_hide_tampering(user, five, tampering):
    user.sql(tampering)
    result = user.run("log", "prune", "--before", "2999-01-01")
    assert (result.returncode, "Entry 2 was" in result.stderr) == (1, True)
    assert user.run("log", "verify").returncode == 1


def test_a_filter_before_a_subcommand_is_not_dropped(user, five):
    result = user.run("log", "--session", "s1", "prune", "--before", "2999-01-01")
    assert (result.returncode, len(user.entries())) == (2, 5)


@pytest.mark.parametrize("change", ["body = '{'", "body = '[]'", "time = 'x'"])
def test_a_damaged_entry_is_named_and_hides_no_other(user, five, change):
    user.sql(f"UPDATE entries SET {change} WHERE seq = 2")
    table = user.run("log").stdout
    assert ("Entry 2 is damaged" in table, "pwd" in table) == (True, True)
    assert "Entry 2 is damaged" in user.run("log", "--json").stderr
    assert "Traceback" not in user.run("log", "replay").stderr


def test_verify_claims_no_more_than_it_checked(user, five):
    printed = user.run("log", "verify").stdout
    assert user.run("log", "verify", "--head", printed).returncode == 0
    assert user.run("log", "verify", "--head", printed[-20:]).returncode == 2
    assert "no ledger" in user.run("log", "verify", "--state-dir", user.project).stdout


def test_a_trial_warrant_that_the_hook_would_refuse_does_not_pass(user, five):
    new = user.project / "new.md"
    new.write_text(WARRANT + "## custom\ndeny_if.metadata.arguments.env equals prod\n")
    result = user.run("log", "replay", "--warrant", new)
    assert (result.returncode, "withheld" in result.stderr) == (1, True)
    assert user.run("log", "replay", "--warrant", "").returncode == 1


def test_tables_fit_eighty_columns(user):
    user.use_warrant(WARRANT.replace("bash.blocked_commands: halt", "require_approval: bash"))
    user.decide(user.bash("echo " + "a" * 200))
    for view in (["log"], ["holds", "list"]):
        _, row = user.run(*view, env={"COLUMNS": "80"}).stdout.splitlines()
        assert (len(row), "echo aaa" in row) == (80, True)


def test_approve_says_what_it_cannot_show(user, five):
    hold = user.decide(user.payload("mcp__ops__deploy", {"env": "prod"})).outcome.hold_id
    assert "not kept" in user.approve(hold, "n")[1]


def test_follow_goes_on_after_a_reset(user, five):
    with user.start("log", "--follow", "--json", "-n", "1") as follower:
        try:
            follower.stdout.readline()
            user.run_on_terminal("log", "reset", typed="y\n")
            assert json.loads(follower.stdout.readline())["event"] == "reset"
        finally:
            follower.terminate()
