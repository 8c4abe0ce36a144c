"""Deletions that are judged by what is at stake, through the real hook. None is run."""

import json
import shutil

from tests.support import scene


def test_a_hold_says_what_is_at_stake_and_replay_needs_no_disk(user):
    setup = """git worktree add -q ../w; git worktree add -q ../v; touch ../v/new.md
        git clone -q . a/r; git clone -q . b; cd a/r; git commit -qm x --allow-empty
        echo x > README.md; touch $'\\xff'; git clone -q . ~/other; mkdir ~/other/dist"""
    scene.build(user.home, {"setup": setup})
    targets = ["../w", "b", "../other/dist", "~/.cache/pip/*", "../v", "a", "../other/src"]
    answers = [user.hook(user.bash(f"rm -rf {x}"), "--no-resident") for x in targets]
    assert [answer is None for answer in answers] == [True] * 4 + [False] * 3
    assert "1 untracked file: new.md" in json.dumps(answers[4])
    assert "1 edited file, 1 untracked and 1 unpushed commit: README.md" in json.dumps(answers[5])
    for name in ("w", "v", "other", "project"):
        shutil.rmtree(user.home / name)
    user.project.mkdir()
    assert user.run("log", "replay").stdout == "7 same, 0 different, 0 skipped.\n"
