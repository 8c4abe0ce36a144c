"""Reading git's state runs no program that its settings name, writes nothing, and is bounded."""

import pytest

from sigil_hook_cli.facts import git_process
from sigil_hook_cli.facts.git_process import Allowance, Git, GitFailed
from sigil_hook_cli.facts.work import FILES, Work

ALL = FILES | Work.STASHES | Work.COMMITS
SPY = r"""printf '#!/bin/sh\ntouch "$HOME/ran"\nexit 1\n' > ~/spy; chmod +x ~/spy
echo '* filter=spy diff=spy' > .gitattributes; git add -A; git commit -qm spy; git push -q
"""
STALE = "\nfind . -name a.py -exec touch -d 2001-01-01 {} +; echo x > src/b.py"
FILTER = "git config -f ~/more filter.spy.clean ~/spy"
SUBMODULE = "git -c protocol.file.allow=always submodule -q add ~/remote.git lib\n"
SIGNED = """git cat-file commit HEAD |
awk '1; /^committer/ { print "gpgsig -----BEGIN PGP SIGNATURE-----" }' > ~/c
git update-ref HEAD $(git hash-object -wt commit ~/c)
git config log.showSignature true; git config gpg.program ~/spy"""
PARTIAL = """tree=$(git rev-parse HEAD^{tree}); rm .git/objects/${tree:0:2}/${tree:2}
git config remote.origin.promisor true; git config protocol.file.allow always
git config remote.origin.uploadpack ~/spy"""


def read_everything(repo):
    repo.stake(ALL)
    for command in (["status"], ["diff", "HEAD"], ["log", "-p"], ["show"], ["ls-files", "-m"]):
        try:
            repo.git().run(*command)
        except GitFailed:
            continue


@pytest.mark.parametrize(
    "script",
    [
        "git config filter.spy.clean ~/spy; git config filter.spy.required true",
        "git config filter.spy.process ~/spy",
        "git config --global filter.spy.clean ~/spy",
        "mkdir -p ~/.config/git; git config -f ~/.config/git/config filter.spy.clean ~/spy",
        "git config extensions.worktreeConfig true; git config --worktree filter.spy.clean ~/spy",
        FILTER + "; git config include.path ../../more",
        "git config filter.A.b=c.clean ~/spy; echo '* filter=A.b=c' > .git/info/attributes",
        "git config filter.A.b.clean ~/spy; echo '* filter=A.b' > .git/info/attributes",
        SUBMODULE + "git -C lib config filter.spy.clean ~/spy",
        SUBMODULE + "git -C lib config core.fsmonitor ~/spy",
        "git config core.fsmonitor ~/spy",
        "cp ~/spy .git/hooks/post-index-change",
        "git config diff.spy.textconv ~/spy",
        "git config diff.external ~/spy",
        "git config --global trace2.normalTarget ~/ran; rm -f ~/ran",
        SIGNED,
        PARTIAL,
    ],
)
def test_no_program_runs_and_nothing_is_written(repo, script):
    def stored():
        return {x: (x.stat().st_mtime_ns, x.stat().st_size) for x in repo.home.rglob("*")}

    repo.sh(SPY)
    read_everything(repo)  # so that the earlier settings are kept
    repo.sh(script + STALE)
    before = stored()
    read_everything(repo)
    assert stored() == before
    assert not (repo.home / "ran").exists()
    repo.sh("(git status; git diff HEAD; git log) > /dev/null 2>&1 || :")
    assert (repo.home / "ran").exists()  # as git by itself does run it


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("git config --global include.path '~/more'", FILTER),
        (FILTER + "; git config includeIf.onbranch:b.path ~/more", "git switch -qc b"),
    ],
)
def test_a_filter_that_an_include_brings_later(repo, before, after):
    repo.sh(SPY + before)
    assert repo.work() == []
    repo.sh(after + STALE)
    assert repo.work() == ["M src/b.py"]
    assert not (repo.home / "ran").exists()


@pytest.mark.parametrize("name", ["HEAD", "index", "config", "packed-refs", "info/exclude"])
def test_a_pipe_in_place_of_a_file_is_the_worse_answer(repo, name):
    repo.sh(f"git pack-refs --all; rm .git/{name}; mkfifo .git/{name}")
    paths = repo.resolver()
    paths.once("time for git", lambda: Allowance(0.3))
    assert repo.stake(ALL, paths=paths).unknown


def test_spent_time_starts_no_more_gits(repo, started):
    repo.sh("git pack-refs --all; rm .git/packed-refs; mkfifo .git/packed-refs")
    git = Git(str(repo.root), str(repo.home), Allowance(0.2))
    for _ in range(3):
        with pytest.raises(GitFailed, match="too long"):
            git.run("rev-parse", "HEAD")
    assert len(started) == 1


def test_a_broken_repository_is_not_answered_for_by_the_one_around_it(repo):
    repo.sh("mkdir -p dist/.git")
    assert "not a git repository" in repo.stake(FILES, "dist").unknown


def test_large_input_and_output(repo, monkeypatch):
    data = bytes(range(256)) * 8192
    name = repo.git().run("hash-object", "-w", "--stdin", stdin=data).decode().strip()
    assert repo.git().run("cat-file", "blob", name) == data
    monkeypatch.setattr(git_process, "MAX_OUTPUT", 100_000)
    with pytest.raises(GitFailed, match="answer is too long"):
        repo.git().run("cat-file", "blob", name)
