"""Git's commands, judged in real repositories. Nothing here runs one of them.

A table in scenes/ starts each scene with `= clean SETUP` or `= dirty SETUP`, where SETUP is a shell
line that finishes it. Each line after that is `allow` or `held`, and then a command.
"""

import json
from pathlib import Path

import pytest

from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model.effects import GIT_LOSSES, Kind
from tests.support import scene
from tests.support.guarded import assess_with


def _cases():
    for path in sorted(Path(__file__).with_name("scenes").glob("*.txt")):
        for number, line in enumerate(path.read_text().split("\n"), 1):
            if line.startswith("= "):
                heading = line[2:]
            elif line and not line.startswith("#"):
                yield pytest.param(heading, *line.split(" ", 1), id=f"{path.stem}:{number}")


@pytest.fixture(scope="module")
def home_for(tmp_path_factory):
    homes = {}

    def home_for(heading):
        if heading not in homes:
            state, _, setup = heading.partition(" ")
            home = tmp_path_factory.mktemp("scene").resolve() / "dev"
            scene.build(home, {"clean": state == "clean", "setup": setup or ":"})
            homes[heading] = home
        return homes[heading]

    return home_for


def resolver(home, facts=None):
    return Resolver(f"{home}/project", str(home), f"{home}/project", facts)


@pytest.mark.parametrize(("heading", "expected", "command"), list(_cases()))
def test_verdict_and_its_replay(heading, expected, command, home_for):
    paths = resolver(home := home_for(heading))
    live = assess_with(command, paths)
    if expected == "allow":
        assert not live.denial, (command, live.denial.message)
    else:
        assert live.rule_ids() in (["git.discard"], ["git.remote-history"]), command
        assert "cannot be checked" not in live.denial.message or "$" in command
    replayed = assess_with(command, resolver(home, json.loads(json.dumps(paths.facts))))
    assert replayed.violations == live.violations


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("git reset --hard", "lose 2 edited files: src/app.py, src/views.py. Running `git stash"),
        ("git clean -fd", "lose 2 untracked files: drafts, notes.md. Running `git stash -u`"),
        ("git clean -fdX", "lose 2 ignored files: .env, data."),
        ("git stash clear", "lose 1 stash."),
        ("git stash && git apply a && git checkout .", "the changes that `git apply` makes"),
        ("git push --force-with-lease origin HEAD:main", '"main" is a shared branch.'),
    ],
)
def test_a_hold_says_what_is_at_stake(command, said, home_for):
    message = assess_with(command, resolver(home_for("dirty"))).denial.message
    assert said in message
    assert ("git stash -u" in message) == ("Running" in said)


@pytest.mark.parametrize(
    ("command", "losses"),
    [
        ("git status && git add -A && git commit --amend -m a && git pull --rebase", []),
        ("git stash && git rebase main && git stash pop && git push", []),
        ("git branch new; git tag v1; git switch -c b; git reset; git apply --check a", []),
        ("git reset --soft HEAD~2", ["DROP_REF HEAD"]),
        ("git branch -D a b", ["DROP_REF refs/heads/a", "DROP_REF refs/heads/b"]),
        ("git branch -M a b", ["DROP_REF refs/heads/b", "DROP_REF refs/heads/a"]),
        ("git branch -f a main", ["DROP_REF refs/heads/a"]),
        ("git checkout -B a", ["DROP_REF refs/heads/a"]),
        ("git switch -C a", ["DROP_REF refs/heads/a"]),
        ("git tag -fa -m text v1 main", ["DROP_REF refs/tags/v1"]),
        ("git update-ref -d refs/heads/a", ["DROP_REF refs/heads/a"]),
        ("git fetch origin +main:a b:b", ["DROP_REF refs/heads/a"]),
        ("git switch main && git reset HEAD~", ["DROP_REF HEAD", "DROP_REF refs/heads/main"]),
        ("git stash pop", ["DROP_REF refs/stash"]),
        ("git stash -u; git stash drop", ["DROP_REF refs/stash", "RISK EDITS|UNTRACKED"]),
        ("git add . && git commit -m a && git reset --hard", ["DISCARD EDITS|UNTRACKED"]),
        ("git stash -u && git reset --hard", ["RISK EDITS|UNTRACKED", "DISCARD EDITS"]),
        ("git clean -fdx", ["DISCARD UNTRACKED|IGNORED"]),
        ("git switch main && git clean -fd", ["DISCARD UNTRACKED", "RISK IGNORED"]),
        ("git apply -R a.patch", ["RISK EDITS|UNTRACKED"]),
        ("git rebase --skip", ["RISK EDITS"]),
        ("git merge --abort", ["RISK EDITS"]),
        ("git restore -p", ["RISK EDITS"]),
        ("git sparse-checkout set src", ["RISK EDITS|UNTRACKED|IGNORED"]),
    ],
)
def test_what_is_to_be_saved(command, losses, home_for):
    effects = assess_with(command, resolver(home_for("dirty"))).effects
    found = [x for x in effects if x.kind in GIT_LOSSES and not x.loss.is_in_the_way]
    assert [f"{x.kind.name} {x.loss.ref or x.loss.work.name}" for x in found] == losses


WITH_A_WORKTREE = "dirty git worktree add -q -b w ../side/w1 && echo work > ../side/w1/a"


@pytest.mark.parametrize("name", ["w1", "side/w1", "../side/w1"])
def test_a_worktree_goes_by_the_end_of_its_path(name, home_for):
    home = home_for(WITH_A_WORKTREE)
    effects = assess_with(f"git worktree remove -f {name}", resolver(home)).effects
    assert [x.target for x in effects if x.kind == Kind.REMOVE_WORKTREE] == [f"{home}/side/w1"]


@pytest.mark.parametrize(
    ("cwd", "action", "kinds", "rules"),
    [
        ("~/side/w1", "remove", [Kind.REMOVE_WORKTREE, Kind.DROP_REF], []),
        ("~/side/w1", "keep", [], []),
        (".", "remove", [Kind.DISCARD], ["git.discard"]),
    ],
)
def test_a_host_that_leaves_its_worktree(cwd, action, kinds, rules, home_for):
    tool_input = {"action": action, "discard_changes": True}
    case = {"tool_name": "ExitWorktree", "tool_input": tool_input, "cwd": cwd}
    assessment = scene.judge_in(home_for(WITH_A_WORKTREE), case).assessment
    assert ([x.kind for x in assessment.effects], assessment.rule_ids()) == (kinds, rules)


def test_a_plain_push_names_its_branches(home_for):
    effects = assess_with("git push origin HEAD a:main", resolver(home_for("dirty"))).effects
    assert [x.push.branches for x in effects if x.kind == Kind.PUSH] == [("topic", "main")]
