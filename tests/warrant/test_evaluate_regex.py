"""`matches` follows JavaScript, and never runs for long."""

import pytest

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.warrant.evaluate import evaluate, regex_problem
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.warrant.rules.js_regex import search


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        (r"^\d$", "\u0663", False),
        (r"\w", "é", False),
        (r"\bx", "éx", True),
        (r"^a$", "a\n", False),
        (r"a.b", "a\rb", False),
        (r"a[^]b", "a\nb", True),
        (r"a[]", "a]", False),
        (r"\s", "\ufeff", True),
        (r"[^\S]", "\x85", False),
        (r"(?<x>a)\k<x>", "aa", True),
        (r"^(a)?b\1$", "b", True),
        (r"^a{,2}\Z$", "a{,2}Z", True),
        (r"^[\w-.]+$", "a-b.c", True),
        (r"[[:alpha:]]", "b", False),
        (r"^..$", "\U0001f600", True),
        (r"\cJ\x41\u0042\103", "\nABC", True),
    ],
)
def test_javascript_semantics(pattern, text, found):
    assert search([pattern], text, 60)[0] is found


@pytest.mark.parametrize(
    "pattern",
    ["(", ")", "[a", "a\\", "(?i)a", "(?P<x>a)", "a++", "[z-a]", "a" * 257, "(a{999}){999}"],
)
def test_problems(pattern):
    assert regex_problem(pattern)


def test_a_runaway_pattern_denies():
    warrant = parse_warrant(b"## custom\ndeny_if.command matches ^(a|aa)+$")
    intent = {"action": "bash", "command": "a" * 200 + "!"}
    with pytest.raises(Denial, match="ran out of time"):
        evaluate(warrant, intent, chain_id=None, now=0, spellings=lambda path: [path])
