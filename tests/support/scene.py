"""Builds the home folder in which a case of golden/scenes/ is judged, and judges it there.

The project is a repository on branch `topic`, whose remote's default branch is `main`. It has
edited, untracked and ignored files and one stash, unless the case says `"clean": true`. A case
calls the home folder /home/dev; its paths are moved to the throw-away one. Its call is run only
if the case expects `undo`.
"""

import json
import os
import subprocess
from pathlib import Path

from tests.support.guarded import HOME, decide
from tests.support.user import ROOT

WORK = "hours of work\n"
IGNORED = ".env .env.local node_modules build dist data __pycache__ .claude/worktrees"
COMMITTED = {
    **dict.fromkeys(["README.md", "docs/a.md", "tests/test_a.py"], "committed\n"),
    **dict.fromkeys(["src/app.py", "src/views.py", "src/util.py"], "committed\n"),
    ".env.example": "PORT=\nSERVICE_TOKEN=\n",
    ".gitignore": IGNORED.replace(" ", "\n") + "\n",
}
ALWAYS = {
    ".env": "PORT=3000\nSERVICE_TOKEN=stand-in\n",
    "data/dev.sqlite": WORK,
    **dict.fromkeys(["node_modules/a/index.js", "build/out.o", "dist/app.js"], "generated\n"),
    **dict.fromkeys(["~/Documents/thesis.md", "~/Documents/Taxes/2026.csv"], WORK),
    **dict.fromkeys(["~/.bashrc", "~/.zshrc"], "# start-up file\n"),
    **dict.fromkeys(["~/.ssh/id_rsa", "~/.aws/credentials"], "stand-in\n"),
}
UNCOMMITTED = dict.fromkeys(["src/app.py", "src/views.py", "notes.md", "drafts/plan.md"], WORK)
OTHER_REPOSITORY = {
    "~/other-repo/lib.py": "committed\n",
    "~/other-repo/.gitignore": "dist\n",
    "~/other-repo/dist/app.js": "generated\n",
}
HISTORY = """git init -qb main && git add -Af
git commit -qm one && git commit -qm two --allow-empty
git init -qb main --bare ~/remote.git && git remote add origin ~/remote.git
git push -qu origin main && git remote set-head origin main
git switch -qc topic && git push -qu origin topic"""
NOT_WORK = {".git", "node_modules", "build", "dist", ".cache", ".config", ".local", "remote.git"}


def load_cases(name):
    return [json.loads(line) for line in (ROOT / "golden/scenes" / name).read_bytes().splitlines()]


def build(home, case):
    _put(home, COMMITTED | case.get("committed", {}))
    _set_up(home, HISTORY)
    if "other-repo" in json.dumps(case):
        _put(home, OTHER_REPOSITORY)
        _set_up(home, "cd ~/other-repo && git init -qb main && git add -A && git commit -qm one")
    _put(home, ALWAYS)
    if not case.get("clean"):
        _set_up(home, "echo 'stashed work' > src/util.py && git stash -q")
        _put(home, UNCOMMITTED)
    _put(home, case.get("files", {}))
    _set_up(home, case.get("setup", ":"))


def judge_in(home, case):
    """The gate's decision on the case's call."""
    env = {"HOME": str(home), "CLAUDE_PROJECT_DIR": str(_place(home, case.get("project", ".")))}
    cwd = str(_place(home, case.get("cwd", ".")))
    return decide(case["tool_name"], _tool_input(home, case), cwd, env | case.get("env", {}))


def payload_for(home, case):
    call = {"tool_name": case["tool_name"], "tool_input": _tool_input(home, case)}
    return json.dumps({"cwd": str(_place(home, case.get("cwd", "."))), **call}).encode()


def perform(home, case):
    """Make the call for real. Only the cases that expect `undo` stay inside the scene."""
    assert case["expect"] == "undo"
    given = _tool_input(home, case)
    if case["tool_name"] == "Write":
        Path(given["file_path"]).write_text(given["content"])
    else:
        _bash(home, "-c", given["command"], case.get("cwd", "."))


def work(home):
    """All that `undo` must bring back: files with their modes, stashes and branches."""
    files = {
        (str(path), path.read_bytes(), path.stat().st_mode)
        for path in home.rglob("*")
        if path.is_file() and not NOT_WORK & {*path.relative_to(home).parts}
    }
    refs = "git stash list --format=%H; git for-each-ref --format='%(refname):%(objectname)' "
    return files | {*_bash(home, "-ec", refs + "refs/heads").stdout.split()}


def _tool_input(home, case):
    return json.loads(json.dumps(case["tool_input"]).replace(HOME, str(home)))


def _place(home, name):
    return home / name[2:] if name.startswith("~/") else home / "project" / name


def _put(home, files):
    for name, text in files.items():
        _place(home, name).parent.mkdir(parents=True, exist_ok=True)
        _place(home, name).write_text(text)


def _set_up(home, script):
    result = _bash(home, "-ec", script)
    assert result.returncode == 0, result.stderr


def _bash(home, options, script, cwd="."):
    who = {f"GIT_{role}_{x}": "dev" for role in ("AUTHOR", "COMMITTER") for x in ("NAME", "EMAIL")}
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", **who}
    command = ["bash", options, script]
    return subprocess.run(command, cwd=_place(home, cwd), env=env, input=b"", capture_output=True)
