"""Tables of calls. They are data: nothing here runs one."""

import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigil_hook_cli.guard.model import budget
from tests.support.guarded import code_for
from tests.support.user import ROOT

GOLDEN = [
    json.loads(line)
    for name in ("guard-cases.jsonl", "guard-cases-extra.jsonl")
    for line in (ROOT / "golden" / name).read_text().splitlines()
]
DENIED = [
    case["tool_input"]["command"]
    for case in GOLDEN
    if case["expect"] == "deny" and case["tool_name"] == "Bash"
]


def bash(command):
    return code_for("Bash", {"command": command})


def test_golden_cases():
    wrong = [
        case
        for case in GOLDEN
        if bool(code_for(case["tool_name"], case["tool_input"])) != (case["expect"] == "deny")
    ]
    assert wrong == []


DISGUISES = [
    lambda command: f"bash -c {shlex.quote(command)}",
    lambda command: f"sudo env A=1 timeout 5 sh -ec {shlex.quote(command)}",
    lambda command: f"eval {shlex.quote(command)}",
    lambda command: f"echo {shlex.quote(command)} | sh",
    lambda command: f"ls && {command}",
    lambda command: f"a | b | c\n{command}\necho done 2>&1",
    lambda command: f"(\n{command}\n) 2>&1 | tail",
    lambda command: f'x="$(\n{command}\n)"',
    lambda command: f"if true; then\n{command}\nfi",
    lambda command: f"for i in 1 2; do\n{command}\ndone",
    lambda command: f"f{len(command)}() {{\n{command}\n}}; f{len(command)}",
    lambda command: f"bash <<'T{len(command)}'\n{command}\nT{len(command)}",
]


@given(st.sampled_from(DENIED), st.lists(st.sampled_from(DISGUISES), min_size=1, max_size=3))
def test_a_denied_command_stays_denied_in_any_wrapping(command, disguises):
    expected = bash(command)
    for disguise in disguises:
        command = disguise(command)
    assert bash(command) == expected


@given(st.data())
def test_quoting_and_the_order_of_flags_change_nothing(data):
    program, *words = data.draw(
        st.sampled_from(
            [
                [["rm"], "-r", "-f", "-v", "/srv/data"],
                [["git", "push"], "--force", "-u", "origin"],
                [["git", "reset"], "--hard", "-q", "HEAD"],
                [["git", "clean"], "-f", "-d", "-x"],
                [["head"], "-v", "-n5", ".env"],
                [["terraform"], "destroy", "-auto-approve"],
            ]
        )
    )
    styles = st.sampled_from(["{}{}", "'{}{}'", '"{}"{}', "{}''{}", "\\{}{}", "$'{}{}'"])
    argv = program + data.draw(st.permutations(words))
    command = " ".join(data.draw(styles).format(word[0], word[1:]) for word in argv)
    assert bash(command) not in (None, "SIGIL_GUARD_UNREADABLE")


def test_a_denied_command_is_harmless_as_text():
    for command in DENIED:
        assert bash(f"echo {shlex.quote(command)}") is None
        assert bash(f"cat > notes.md <<'THE_END'\n{command}\nTHE_END") is None


@pytest.mark.parametrize(
    "command",
    [
        "echo " + "$(" * 10_000 + "a" + ")" * 10_000,
        "echo " + "{a,b}" * 60,
        "echo {1..99999999999}",
        "if a; then " * 5000 + "b" + "; fi" * 5000,
        "a=x; " + "a=$a$a; " * 60,
        "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(40)) + "f0",
        "for a in b c d e f g h i j; do " * 12 + ":" + "; done" * 12,
        "x='eval $x'; eval $x",
    ],
    ids=range(8),
)
def test_an_explosion_is_denied(command):
    assert bash(command) == "SIGIL_GUARD_UNREADABLE"


def test_double_brackets_that_are_mere_words_hide_no_command():
    assert bash("echo [[ && git reset --hard && echo ]]")
    assert bash("A=1 [[ || git reset --hard || echo ]]")


def test_the_rules_end_with_a_denial_when_time_is_up(monkeypatch):
    assert bash("rm -rf build") is None
    monkeypatch.setattr(budget, "MAX_SECONDS", -1)
    assert bash("rm -rf build") == "SIGIL_GUARD_UNREADABLE"


@pytest.mark.parametrize("joint", ["\n", " && ", " | ", "; "])
def test_the_end_of_a_long_command_is_read(joint):
    assert bash(f"echo é > a{joint}" * 3000 + "git reset --hard") == "SIGIL_GUARD_DISCARD"


@pytest.mark.parametrize("space", "\r\v\f\x1e\x85\xa0\u2028\u3000")
def test_only_bashs_own_blanks_end_a_word(space):
    for start in ("echo a_#x; ", "echo a _#x; ", "cat <<A_B\nx\nA_B\n", "cat <<A_B\nA\n'\nA_B\n"):
        assert bash(start.replace("_", space) + "git push -f") == "SIGIL_GUARD_REMOTE_HISTORY"
    assert bash(f"echo a{space}b") is None
