"""What an assessment says beyond its verdict: origins, certainty, and every violation."""

import threading
import time

import pytest

from sigil_hook_cli.calls.model import Part
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model import budget
from sigil_hook_cli.guard.model.effects import Kind, Origin
from sigil_hook_cli.guard.reading import read_part
from tests.support.guarded import HOME, PROJECT, assess


def deletions(command):
    return [effect for effect in assess(command).effects if effect.kind == Kind.DELETE]


def test_an_effect_names_the_program_that_causes_it():
    [effect] = deletions("d=build; sudo -u ci timeout 5 rm -r $d")
    assert list(effect.program) == ["rm", "-r", "build"]


@pytest.mark.parametrize(
    ("command", "origin"),
    [
        ("ls\n\nrm a", Origin(None, 3)),
        ("f() {\n  rm a\n}\nls\nf", Origin(None, 2)),
        ("cat <<E\n1\n2\nE\nsh -c 'ls\nrm a'", Origin(None, 5)),
        ("cat > r.sh <<E\nls\nrm a\nE\nsh r.sh", Origin(f"{PROJECT}/r.sh", 2)),
        ("cat > r.sh <<E\nf() {\n:\nrm a; }\nE\n. ./r.sh; f", Origin(f"{PROJECT}/r.sh", 3)),
        ("cat > r.py <<E\nimport os\nos.remove('a')\nE\npython r.py", Origin(f"{PROJECT}/r.py", 2)),
    ],
)
def test_an_effect_has_its_file_and_line(command, origin):
    assert [effect.origin for effect in deletions(command)] == [origin]


@pytest.mark.parametrize(
    ("command", "is_certain"),
    [
        ("make; rm a", True),
        ("true && rm a", True),
        ("cd src && rm a", True),
        ("make && ls || pwd; rm a", True),
        ("if make; then x=1; else x=2; fi; rm a", True),
        ("for f in *.c; do cc $f; done; rm a", True),
        ("(make || exit); rm a", True),
        ("f() { make || return; }; f; rm a", True),
        ("make && rm a", False),
        ("make || exit; rm a", False),
        ("set -e; make; rm a", False),
        ("for f in *.c; do rm a; done", False),
        ("case $1 in x) rm a;; esac", False),
        ("cd gone; rm a", False),
    ],
)
def test_an_effect_is_certain_only_if_every_way_leads_to_it(command, is_certain):
    assert {effect.certain for effect in deletions(command)} == {is_certain}


def test_the_denial_names_every_rule_however_many_violations_come_first():
    pushes = "".join(f"rm -rf /srv/{number}; " for number in range(200))
    denial = assess(pushes + "echo {} > ~/.claude/settings.json; pwsh -c x").denial
    assert denial.code == "SIGIL_GUARD_DELETE"
    for text in (denial.message, denial.rule):
        assert "/srv/0" in text and "more" in text and ".claude/settings.json" in text
    assert "PowerShell" in denial.message and denial.rule.endswith("unreadable")
    assert len(denial.message) < 600


def test_a_marker_in_the_call_is_only_a_character():
    [effect] = deletions("rm -rf \ufdd0$'\\ufdd4'")
    assert effect.target == f"{PROJECT}/\ufffd\ufffd"


def test_the_budget_counts_its_own_work_and_no_other_threads(monkeypatch):
    monkeypatch.setattr(budget, "MAX_SECONDS", 0.05)

    def work():
        start = time.thread_time()
        while time.thread_time() < start + 0.1:
            pass

    ours = budget.Budget(0)
    other = threading.Thread(target=work)
    other.start()
    other.join()
    assert not ours.is_out_of_time()
    work()
    assert ours.is_out_of_time()


@pytest.mark.parametrize(
    ("text", "is_complete"),
    [("it's my password", True), ("print('a')", True), ('os.system("echo \'open")', False)],
)
def test_typed_text_may_fail_as_shell_but_not_as_python(text, is_complete):
    part = Part("Typed", ToolEffect.TYPED, False, {}, "", {"command": text})
    paths = Resolver(PROJECT, HOME, PROJECT, facts={})
    assert read_part(part, paths, budget.Budget(len(text))).is_complete() == is_complete
