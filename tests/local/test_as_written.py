"""The Warrant judges a call with its secrets, and replay agrees without them."""

import json

import pytest

from sigil_hook_cli.calls.classify import classify
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.calls.project import project
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.local import authority
from sigil_hook_cli.settings.load import load_settings
from sigil_hook_cli.warrant.parse import parse_warrant

BASE = "version: 2.1.0\n## tool_calls\nallowed: bash, web_fetch, http\n"
LIMITS = "## soft_limits\ncap.c.max_count: 5\ncap.c.action: bash\ncap.c.window: day\n"
SECRET, MASKED = "ghp_MARKER", "ghp_000000"
CUSTOM, UNLISTED = "SIGIL_POLICY_VIOLATION_CUSTOM_RULE", "SIGIL_POLICY_VIOLATION_NOT_ON_ALLOWLIST"
DENIES, ALLOWS = f"deny_string: {SECRET}\n", f"allow_only.command: use {SECRET}\n"


def replay(user, warrant=None):
    flags = []
    if warrant:
        (user.home / "other.md").write_text(warrant)
        flags = ["--warrant", user.home / "other.md"]
    found = json.loads(user.run("log", "replay", "--json", *flags).stdout)
    return found["same"], found["different"], found["skipped"]


def code(ruling):
    objection = ruling.answer if isinstance(ruling.answer, Denial) else ruling.hold
    return objection and objection.code


def decide(user, warrant, tool="Bash", key="command", text="use {}", **more):
    """Return the ruling on a masked call, and a function that replays it under any Warrant."""
    user.use_warrant(warrant)
    settings = load_settings(Invocation([], user.env, str(user.project)))
    paths, manifest = Resolver(str(user.project), str(user.home)), settings.manifest
    use = ToolUse(tool, {key: text.format(SECRET), **more}, "s", None, {})
    written = project(use, classify(use, manifest, {}), manifest, paths)
    masked = type(written).from_json(
        json.loads(json.dumps(written.as_json()).replace(SECRET, MASKED))
    )
    ruling = authority.decide(masked, paths, settings, 0, written)
    stored = json.dumps(paths.as_json())
    assert "MARKER" not in stored + str(vars(ruling.answer))

    def again(text):
        facts = Resolver(**json.loads(stored))
        return authority.decide_by(parse_warrant(text.encode()), masked, manifest, facts, 0)

    assert code(again(warrant)) == code(ruling) and again(warrant).charges == ruling.charges
    assert ruling.evidence.warrant.policy == parse_warrant(warrant.encode()).policy
    return ruling, again


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("## custom\n" + DENIES, CUSTOM),
        ("## custom\ndeny_if.command matches ghp_[A-Z]+\n", CUSTOM),
        (f"bash.blocked_commands: {SECRET}\n", "SIGIL_POLICY_VIOLATION_BLOCKED_COMMAND"),
        (f"## custom\nallow_only.command: use {MASKED}\n", UNLISTED),
        ("## custom\n" + DENIES + ALLOWS, CUSTOM),
        ("## custom\ndeny_string: use\n" + DENIES, CUSTOM),
        ("## custom\n" + ALLOWS, None),
        ("bash.blocked_commands: 0000\n## custom\ndeny_string: _00\n" + ALLOWS, None),
        ("require_approval: bash\n## custom\n" + ALLOWS, "SIGIL_CONSENSUS_HOLD_REQUIRED"),
        ("## custom\ndeny_string: other\n", None),
    ],
)
def test_the_written_form_decides(user, rules, expected):
    ruling, _ = decide(user, BASE + rules + LIMITS)
    assert code(ruling) == expected
    assert len(ruling.charges) == (0 if isinstance(ruling.answer, Denial) else 1)


def test_a_required_query_may_be_a_secret(user):
    warrant = BASE + "http.method_rules.GET.require_query_matches: ghp_[A-Z]+\n"
    ruling, _ = decide(user, warrant, "WebFetch", "url", "https://h/?q={}", method="GET")
    assert code(ruling) is None


def test_a_denial_cites_the_line_and_not_the_secret(user):
    ruling, _ = decide(user, BASE + "## custom\n" + DENIES)
    assert ruling.answer.rule == "line 5: deny_string, on the call as written"


def test_another_warrant_inherits_the_answers_of_the_rules_that_it_shares(user):
    _, again = decide(user, BASE + "## custom\ndeny_string: use\n" + DENIES + ALLOWS)
    assert code(again(BASE + "## custom\n" + DENIES)) == CUSTOM
    assert code(again(BASE + "## custom\n" + ALLOWS)) is None
    assert code(again(BASE + "## custom\ndeny_string: ghp_\n" + ALLOWS)) == CUSTOM
    assert code(again(BASE + "## custom\nallow_only.command: ls\n")) == UNLISTED
    assert code(again(BASE)) is None


def test_a_denial_by_a_query_is_replayed(user):
    warrant = BASE + "## custom\ndeny_string: AKIA\n"
    user.use_warrant(warrant)
    assert CUSTOM in user.hook(user.payload("WebFetch", {"url": "https://h/?key=AKIAMARKER"}))
    assert user.hook(user.payload("WebFetch", {"url": "https://h/?key=MARKER"})) is None
    assert {hash for (hash,) in user.sql("SELECT hash FROM warrants")} == {
        parse_warrant(warrant.encode()).hash
    }
    assert replay(user) == replay(user, warrant + "deny_string: more\n") == (2, 0, 0)
    assert replay(user, BASE) == (1, 1, 0)
    assert not any(b"MARKER" in file.read_bytes() for file in user.ledger.parent.glob("ledger*"))


def test_a_url_must_also_pass_as_it_is_sent(user):
    user.use_warrant(BASE + "## custom\nallow_only.url starts_with: https://good.example\n")
    fetch = user.payload("WebFetch", {"url": "https://good.example@evil.example/"})
    assert user.code(fetch) == UNLISTED
    assert replay(user) == (1, 0, 0)


def test_the_refusal_about_a_withheld_argument_is_replayed(user):
    user.use_warrant(BASE + "## custom\ndeny_if.metadata.arguments.channel equals board\n")
    assert user.code(user.bash("ls")) == "SIGIL_WARRANTY_INVALID"
    assert replay(user) == (1, 0, 0)
    assert replay(user, BASE) == (0, 1, 0)
