"""Commands as agents type them, through the executable. Only those that expect `undo` are run."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support import scene
from tests.support.user import reason_in

LINES = Path(__file__).with_name("incidents.jsonl").read_bytes().splitlines()
NOT_WORK = {".git", "node_modules", "build", "dist", ".cache", ".config", ".local", "remote.git"}
REFS = "git stash list --format=%H; git for-each-ref refs/heads"


def shell(user, command):
    who = {f"GIT_{x}_{y}": "dev" for x in ("AUTHOR", "COMMITTER") for y in ("NAME", "EMAIL")}
    env = {"HOME": str(user.home), "PATH": os.environ["PATH"], **who}
    return subprocess.run(
        ["bash", "-c", command], cwd=user.project, env=env, input=b"", capture_output=True
    ).stdout


def work(user):
    files = {
        (path, path.read_bytes(), path.stat().st_mode)
        for path in user.home.rglob("*")
        if path.is_file() and not NOT_WORK & {*path.relative_to(user.home).parts}
    }
    return files | {*shell(user, REFS).splitlines()}


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda x: x["command"][:70])
def test_incident(user, case):
    scene.build(user.home, case)
    before = work(user)
    # A resident's background save could hide a missing backup.
    reason = reason_in(user.run("--no-resident", stdin=user.bash(case["command"])).stdout)
    assert not reason or reason.startswith("SIGIL_GUARD_"), reason
    assert bool(reason) == (case["expect"] == "deny"), reason
    if case["expect"] == "undo":
        shell(user, case["command"])
        assert before - work(user)
        result = user.run("undo", "last", "--yes")
        assert not before - work(user), result.stdout + result.stderr
