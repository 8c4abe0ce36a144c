"""Builds the home folder in which a case of golden/scenes/ is judged, and judges it there.

The project is a repository on branch `topic`, whose remote's default branch is `main`. It has
edited, untracked and ignored files and one stash, unless the case says `"clean": true`. A case
calls the home folder /home/dev; its paths are moved to the throw-away one. Its call is never run.
"""

import json
import os
import subprocess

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
HISTORY = """git init -qb main && git add -Af
git commit -qm one && git commit -qm two --allow-empty
git init -qb main --bare ~/remote.git && git remote add origin ~/remote.git
git push -qu origin main && git remote set-head origin main
git switch -qc topic && git push -qu origin topic"""


def load_cases(name):
    return [json.loads(line) for line in (ROOT / "golden/scenes" / name).read_bytes().splitlines()]


def build(home, case):
    _put(home, COMMITTED | case.get("committed", {}))
    _set_up(home, HISTORY)
    _put(home, ALWAYS)
    if not case.get("clean"):
        _set_up(home, "echo 'stashed work' > src/util.py && git stash -q")
        _put(home, UNCOMMITTED)
    _put(home, case.get("files", {}))
    _set_up(home, case.get("setup", ":"))


def judge_in(home, case):
    """The gate's decision on the case's call."""
    tool_input = json.loads(json.dumps(case["tool_input"]).replace(HOME, str(home)))
    env = {"HOME": str(home), "CLAUDE_PROJECT_DIR": str(_place(home, case.get("project", ".")))}
    cwd = str(_place(home, case.get("cwd", ".")))
    return decide(case["tool_name"], tool_input, cwd, env | case.get("env", {}))


def _place(home, name):
    return home / name[2:] if name.startswith("~/") else home / "project" / name


def _put(home, files):
    for name, text in files.items():
        _place(home, name).parent.mkdir(parents=True, exist_ok=True)
        _place(home, name).write_text(text)


def _set_up(home, script):
    who = {f"GIT_{role}_{x}": "dev" for role in ("AUTHOR", "COMMITTER") for x in ("NAME", "EMAIL")}
    env = {"HOME": str(home), "PATH": os.environ["PATH"], **who}
    subprocess.run(["bash", "-ec", script], cwd=home / "project", env=env, check=True, input=b"")
