"""A real repository in a throw-away home."""

import os
import subprocess

import pytest

from sigil_hook_cli.facts.git_process import Git
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.facts.stakes import at_stake
from sigil_hook_cli.facts.uncommitted import uncommitted
from sigil_hook_cli.facts.work import FILES

START = """mkdir src docs; echo a > src/a.py; echo b > src/b.py; echo d > docs/d.md
printf '%s\\n' .env data dist node_modules > .gitignore
git init -qb main; git add -A; git commit -qm one
git init -qb main --bare ~/remote.git; git remote add origin ~/remote.git; git push -qu origin main
"""


class Repository:
    def __init__(self, home):
        self.home, self.root = home, home / "project"
        self.root.mkdir(parents=True)

    def sh(self, script):
        who = {f"GIT_{x}_{y}": "dev" for x in ("AUTHOR", "COMMITTER") for y in ("NAME", "EMAIL")}
        env = {"HOME": str(self.home), "PATH": os.environ["PATH"], **who}
        subprocess.run(["bash", "-ec", script], cwd=self.root, env=env, check=True, input=b"")

    def git(self, at="."):
        return Git(os.path.normpath(self.root / at), str(self.home))

    def work(self, work=FILES, below=(".",), at="."):
        """Each file of work, marked M, ? or ! for its kind."""
        git = self.git(at)
        found = uncommitted(git, [os.path.normpath(f"{git.root}/{x}") for x in below], work)
        marked = zip("M?!", found, strict=True)
        return sorted(f"{mark} {os.path.relpath(x, git.root)}" for mark, xs in marked for x in xs)

    def resolver(self, facts=None):
        return Resolver(str(self.root), str(self.home), str(self.root), facts)

    def stake(self, work, at=".", paths=None):
        root = self.git(at).root
        return at_stake(paths or self.resolver(), root, [root], work)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    repository = Repository(tmp_path.resolve() / "dev")
    repository.sh(START)
    return repository


@pytest.fixture
def started(monkeypatch):
    """The arguments of each git that is really started."""
    seen, popen = [], subprocess.Popen

    def note(words, **options):
        if words[0].endswith("/git"):
            seen.append(words[words.index("--no-pager") + 1 :])
        return popen(words, **options)

    monkeypatch.setattr(subprocess, "Popen", note)
    return seen
