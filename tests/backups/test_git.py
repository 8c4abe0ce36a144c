"""Git's commands are really run, after the hook has allowed them, and then really undone."""

import json
import os
import shutil
import subprocess

import pytest

from sigil_hook_cli.backups.model import ON_DISK
from sigil_hook_cli.backups.repositories import git_items
from sigil_hook_cli.backups.store import store_in
from tests.support.user import hold_in

HISTORY = """
mkdir src docs; echo one > src/a.py; echo one > src/b.py; echo one > docs/old.md
printf '#!/bin/sh\n' > run.sh; chmod 755 run.sh; ln -s src/a.py link;
printf '.env\nwt/\n' > .gitignore; git add -A; git commit -qm one; git tag v1
git init -q --bare --object-format=$(git rev-parse --show-object-format) ~/remote.git
git remote add origin ~/remote.git; git push -qu origin main; git switch -qc topic
echo two > src/a.py; git rm -q docs/old.md; echo two > 'src/né w.py'; git add -A; git commit -qm two
echo three > src/b.py; chmod 644 run.sh; git commit -qam three; echo TOKEN=x > .env
"""
EDITS = "echo edit > src/a.py; echo notes > notes.md; "
STAGED = (
    "echo staged > src/b.py; echo new > src/c.py; git add src; echo later > src/b.py; "
    "chmod 600 src/b.py; "
)
STASHES = 'for n in 1 2 3; do echo $n > src/a.py; echo $n > u$n; git stash -qum "try $n"; done; '
SIDE = (
    "git switch -qc side; echo side > side.txt; git add side.txt; git commit -qm side; "
    "git switch -q topic; "
)
UPSTREAM = "git push -qu origin side; "
WORKTREE = "git worktree add -q -b w wt/w; (cd wt/w; echo w > w.txt; git add .; git commit -qm w); "
BUSY_WORKTREE = WORKTREE + f"(cd wt/w; {STAGED} {EDITS} echo x > .env); "
CONFLICT = (
    "git switch -qc other main; echo other > src/a.py; git commit -qam other; git switch -q topic; "
)
SUBMODULE = (
    "git init -q ~/lib; (cd ~/lib; echo lib > lib.py; git add .; git commit -qm lib); "
    "git -c protocol.file.allow=always submodule -q add ~/lib lib; git commit -qm lib; "
)
AHEAD = (
    "git push -qu origin topic; git clone -qb topic ~/remote.git ~/theirs; "
    "(cd ~/theirs; echo theirs > src/a.py; echo t > t.txt; git add .; "
    "git commit -qm t; git push -q); "
)
STATE = """
git for-each-ref refs/heads refs/tags; git stash list --format='%H %gs'
git rev-parse -q --verify HEAD; git config --get-regexp '^branch' | sort
git fsck --connectivity-only --no-dangling 2>&1 | grep -v notice
git worktree list --porcelain | sed -n 's/^worktree //p' | while read -r tree; do
  git -C "$tree" status --porcelain=v2 --branch | grep -v branch.ab; git -C "$tree" ls-files -st
done; cat .git/MERGE_HEAD
"""

UNDONE = [
    ("", "git reset --hard HEAD~1"),
    ("", "git reset --hard HEAD~2"),
    ("", "git reset --hard origin/main"),
    ("", "git reset --hard v1"),
    ("git tag -am note v0 main", "git reset --hard v0"),
    ("git pack-refs --all", "git reset --hard main"),
    ("", "cd src && git reset --hard HEAD^"),
    ("", "git reset --hard $(git rev-parse main)"),
    ("", "git reset --hard HEAD~1 && git reset --hard v1"),
    ("git branch -f main HEAD~1", "git switch -q main && git reset --hard origin/main"),
    ("git switch -q main", "git reset --hard topic"),
    ("git switch -q --detach; git commit -qm loose --allow-empty", "git reset --hard HEAD~2"),
    ("mkdir docs; echo mine > docs/old.md", "git reset --hard main"),
    ("echo mine > docs", "git reset --hard main"),
    (EDITS, "git reset --soft HEAD~1"),
    (EDITS, "git reset HEAD~2"),
    ("", "git reset --keep HEAD~2"),
    (EDITS, "git reset --hard"),
    (STAGED, "git reset --hard"),
    (STAGED + EDITS, "git reset --hard HEAD~2"),
    ("echo one > src/a.py", "git reset --hard main"),
    (STAGED + EDITS, "git reset --hard && git clean -fdx"),
    (EDITS, "git add -A && git commit -qm wip && git reset --hard origin/main"),
    (AHEAD + "git commit -qm mine --allow-empty", "git fetch -q; git reset --hard @{u}"),
    (CONFLICT + "git merge other || :", "git reset --hard"),
    (CONFLICT + "git merge other || echo solved > src/a.py", "git merge --abort"),
    (SUBMODULE + "echo edit > lib/lib.py", "git -C lib reset --hard"),
    (SUBMODULE + EDITS, "git reset --hard HEAD~2"),
    ("git sparse-checkout set docs", "git reset --hard HEAD~2"),
    ("", "git checkout HEAD~1 -- ."),
    (STAGED, "git checkout HEAD~1 -- src"),
    (STAGED, "git checkout HEAD -- src/b.py"),
    (STAGED, "git checkout -- ."),
    (STAGED, "git restore --staged --worktree src"),
    (EDITS, "git restore --source HEAD~1 ."),
    (EDITS, "git checkout -- '*.py'"),
    (EDITS, "git checkout -f main"),
    (EDITS, "git switch --discard-changes main"),
    (EDITS, "git clean -fd"),
    (EDITS, "git clean -fdx"),
    (STAGED, "git rm -rf src"),
    ("", "git rm src/a.py run.sh link"),
    (STAGED, "git rm -f 'src/*.py'"),
    (EDITS, "git diff | git apply -R"),
    (STASHES, "git stash drop"),
    (STASHES, "git stash drop stash@{1}"),
    (STASHES, "git stash drop 2"),
    (STASHES, "git stash drop; git stash drop 1"),
    (STASHES, "git stash clear"),
    (STAGED + EDITS, "git stash -u && git stash drop"),
    (STASHES + EDITS, "git stash && git stash drop"),
    (SIDE, "git branch -D side"),
    (SIDE + UPSTREAM, "git branch -D side"),
    (SIDE + UPSTREAM, "git branch -D side && git push -q origin --delete side"),
    (SIDE + "git gc -q", "git branch --delete --force side"),
    (SIDE + "git branch twin side", "git branch -D side twin"),
    (SIDE + "git branch a/b side", "git branch | grep -v topic | xargs git branch -D"),
    (SIDE, "git branch -f side main"),
    (SIDE, "git update-ref -d refs/heads/side"),
    (SIDE + "git switch -q main", "git branch -D topic side"),
    (SIDE, "git checkout -B side"),
    (SIDE + "git tag -am note t side", "git branch -D side; git tag -d t"),
    ("", "git tag -d v1"),
    ("", "git tag -f v1"),
    (CONFLICT + SIDE + "git rebase other || :", "git branch -D side"),
    (WORKTREE, "git worktree remove wt/w"),
    (BUSY_WORKTREE, "git worktree remove --force wt/w"),
    (BUSY_WORKTREE, "git worktree remove -f w"),
    (BUSY_WORKTREE, "git worktree remove -f wt/w && git branch -D w"),
    (BUSY_WORKTREE + "git worktree lock wt/w", "git worktree remove -ff wt/w"),
    (BUSY_WORKTREE, 'for t in $(ls wt); do git worktree remove -f "wt/$t"; done'),
    (WORKTREE + "git -C wt/w switch -q --detach; git branch -qD w", "git worktree remove wt/w"),
    (WORKTREE, "rm -rf wt/w"),
    (WORKTREE, "rm -rf wt/w && git worktree prune && git branch -D w"),
    (BUSY_WORKTREE, "rm -rf wt; git worktree prune"),
    (BUSY_WORKTREE, "cd wt/w && git reset --hard HEAD~2"),
    ("git worktree add -q ../beside; echo x > ../beside/x", "git worktree remove -f ../beside"),
]


class Scene:
    def __init__(self, user):
        self.user = user
        shutil.rmtree(user.project / ".git")

    def shell(self, script, check=True):
        who = {f"GIT_{x}_{y}": "dev" for x in ("AUTHOR", "COMMITTER") for y in ("NAME", "EMAIL")}
        done = subprocess.run(
            ["bash", "-ec" if check else "-c", script],
            cwd=self.user.project,
            env=self.user.env | who | {"PATH": os.environ["PATH"]},
            input="",
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout

    def build(self, setup="", options=""):
        self.shell(f"git init -qb main {options}\n{HISTORY}\n{setup}")

    def allow(self, command):
        """Have the hook allow a command, with an approval if it needs one."""
        payload = self.user.bash(command)
        if reason := self.user.hook(payload):
            assert "hold_id" in reason, reason
            self.user.approve(hold_in(reason))
            assert self.user.hook(payload) is None

    def run(self, command):
        self.allow(command)
        self.shell(command, check=False)

    def prune(self):
        """Leave git nothing that no ref or stash reaches."""
        self.shell(
            "git config gc.refs/stash.reflogExpire never; git config gc.reflogExpire now\n"
            "git config gc.refs/stash.reflogExpireUnreachable never; rm -f .git/ORIG_HEAD\n"
            "git gc -q --prune=now"
        )

    def undo(self):
        return self.user.run("undo", "last", "--yes")

    def state(self):
        files = {
            str(path.relative_to(self.user.home)): (
                path.lstat().st_mode,
                os.readlink(path) if path.is_symlink() else path.read_bytes(),
            )
            for top in (self.user.project, self.user.home / "beside")
            for path in top.rglob("*")
            if ".git" not in path.parts and (path.is_symlink() or path.is_file())
        }
        return files, self.shell(STATE, check=False).splitlines()

    def items(self):
        """Git's items in the latest backup."""
        store = store_in(str(self.user.ledger.parent))
        items = store.items(store.backups()[0].id) if store.exists() else []
        return [item for item in items if item.kind not in ON_DISK]

    def differing(self):
        home = str(self.user.home)
        return [git_items.describe(item) for item in self.items() if git_items.differs(item, home)]

    def assert_undone(self, command, prunes=True):
        before = self.state()
        self.run(command)
        assert self.state() != before
        if prunes:
            self.prune()
        result = self.undo()
        assert result.returncode == 0, result.stdout + result.stderr
        assert self.state() == before, result.stdout


@pytest.fixture
def scene(user):
    return Scene(user)


@pytest.mark.parametrize(("setup", "command"), UNDONE, ids=[command for _, command in UNDONE])
def test_undo_gives_back_files_refs_and_status_after_git_has_pruned(scene, setup, command):
    scene.build(setup)
    scene.assert_undone(command)


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        (AHEAD, "git fetch -q && git reset --hard origin/topic"),
        ("git branch -f main HEAD~1", "git switch -q main && git reset --hard HEAD~1"),
        ("", "git reset --hard HEAD~1 && git reset --hard HEAD~1"),
    ],
)
def test_the_reflog_tells_of_a_move_that_could_not_be_foreseen(scene, setup, command):
    scene.build(setup)
    scene.assert_undone(command, prunes=False)


@pytest.mark.parametrize(
    "command",
    ["git reset --hard HEAD~2", "git branch -D side", "git stash drop 1", "git rm -rf src"],
)
def test_a_sha256_repository(scene, command):
    scene.build(SIDE + STASHES + STAGED + "git pack-refs --all", "--object-format=sha256")
    scene.assert_undone(command)


@pytest.mark.parametrize("command", ["git reset --hard", "git rm -rf src", "git clean -fd"])
def test_a_repository_with_no_commit(scene, command):
    scene.shell(f"git init -q; mkdir src; {STAGED} {EDITS}")
    scene.assert_undone(command)


def test_conflicts_that_were_solved_come_back_after_an_aborted_rebase(scene):
    scene.build(CONFLICT + "git rebase other || echo solved > src/a.py")
    scene.run("git rebase --abort")
    assert scene.undo().returncode == 0
    assert (
        scene.shell("cat src/a.py; git branch --show-current; git ls-files -u") == "solved\ntopic\n"
    )


TRACKS_ENV = (
    "git switch -qc old; echo old > .env; git add -f .env; git commit -qm env; "
    "git push -q origin old old:theirs; git switch -q topic; git branch -qu origin/old; "
    "echo mine > .env"
)


@pytest.mark.parametrize(
    "command",
    [
        "git checkout old",
        "git checkout theirs",
        "git checkout -",
        "cd src && git switch -c new origin/old",
        "git merge old",
        "git merge",
        "git pull",
        "git pull --rebase origin old",
        "git cherry-pick topic..old",
        "git rebase old",
        "git reset --keep old",
    ],
)
def test_an_ignored_file_that_another_commit_replaces_comes_back(scene, command):
    scene.build(TRACKS_ENV)
    scene.run(command)
    assert scene.shell("cat .env") == "old\n"
    assert scene.undo().returncode == 0
    assert scene.shell("cat .env") == "mine\n"


def test_a_file_that_the_call_stops_tracking_comes_back_after_a_switch(scene):
    scene.build(TRACKS_ENV + "; git switch -q old; git branch before; echo mine > .env")
    scene.run("git rm -q --cached .env && git commit -qm untrack && git switch before")
    assert scene.shell("cat .env") == "old\n"
    assert scene.undo().returncode == 0
    assert scene.shell("cat .env") == "mine\n"


@pytest.mark.parametrize(
    "command",
    [
        "git rebase --onto HEAD~2 HEAD~1",
        "GIT_SEQUENCE_EDITOR='sed -i 2d' git rebase -i HEAD~2",
    ],
)
def test_commits_that_a_rebase_leaves_out_come_back(scene, command):
    scene.build()
    scene.assert_undone(command, prunes=False)


def test_a_switch_with_nothing_in_its_way_makes_no_backup(scene):
    scene.build()
    scene.run("git switch main")
    assert "no backups" in scene.undo().stderr


def test_saving_writes_nothing_into_the_repository(scene):
    scene.build(SIDE + STASHES + BUSY_WORKTREE + STAGED)
    listing = "find .git -printf '%p %s %T@\n' | sort"
    before = scene.shell(listing)
    scene.allow("git branch -D side; git stash drop; git worktree remove -f wt/w; git rm -rf src")
    assert {item.kind for item in scene.items()} == {"ref", "stash", "index", "worktree"}
    assert scene.shell(listing) == before


def test_no_program_that_the_repository_names_runs(scene):
    scene.build(SIDE + STASHES + WORKTREE + STAGED)
    command = (
        "git branch -D side; git stash drop 1; git worktree remove wt/w; git reset --hard main"
    )
    arm = """
        printf '#!/bin/sh\necho "$0 $*" >> ~/ran\n' > ~/spy; chmod +x ~/spy
        for hook in reference-transaction post-index-change post-checkout pre-auto-gc; do
          cp ~/spy .git/hooks/$hook; done
        echo '* filter=spy diff=spy' > .git/info/attributes; cp .git/config ~/config
        for key in core.fsmonitor filter.spy.clean filter.spy.smudge filter.spy.process \
          diff.spy.textconv diff.external gpg.program core.pager; do git config $key ~/spy; done
        git config log.showSignature true
    """
    disarm = "rm .git/hooks/* .git/info/attributes; cp ~/config .git/config"
    before = scene.state()
    scene.shell(arm)
    scene.allow(command)
    scene.shell(f"{disarm}; {command}; {arm}")
    assert scene.undo().returncode == 0
    scene.shell(disarm)
    assert not (scene.user.home / "ran").exists()
    assert set(before[1]) - set(scene.state()[1]) == set()


def test_later_commits_are_saved_before_a_branch_moves_back(scene):
    scene.build()
    before = scene.state()
    scene.run("git reset --hard HEAD~2")
    scene.shell("echo later > later.txt; git add .; git commit -qm later")
    later = scene.shell("git rev-parse HEAD")
    remarks = [git_items.remark(item, str(scene.user.home)) for item in scene.items()]
    assert "sets aside 1 later commit, which undoing this brings back" in remarks
    assert scene.undo().returncode == 0
    assert scene.state() == before
    scene.prune()
    latest = json.loads(scene.user.run("undo", "--json").stdout)[0]
    assert scene.user.run("undo", latest["id"], "--yes").returncode == 0
    assert scene.shell("git rev-parse HEAD") == later
    assert scene.shell("cat later.txt; git status --porcelain -uno") == "later\n"


def test_later_edits_outlive_the_move_of_a_branch(scene):
    scene.build()
    scene.run("git reset --hard HEAD~2")
    scene.shell("echo mine > docs/old.md; echo new > new.txt; git add new.txt")
    assert scene.undo().returncode == 0
    assert scene.shell("git log -1 --format=%s; cat docs/old.md") == "three\nmine\n"
    assert scene.shell("git status --porcelain") == "A  new.txt\n?? docs/\n"


def test_an_index_that_has_moved_on_is_left_alone(scene):
    scene.build()
    scene.run("git rm -r src")
    scene.shell("git commit -qm gone; echo new > new.txt; git add new.txt")
    assert scene.undo().returncode == 0
    assert scene.shell("git status --porcelain; cat src/a.py") == "A  new.txt\n?? src/\ntwo\n"


@pytest.mark.parametrize(
    ("command", "later"),
    [
        ("git branch -d side", "git switch -q side; git commit -qm more --allow-empty"),
        ("git reset --hard origin/topic", "git commit -qm more --allow-empty"),
        ("git reset --hard origin/topic", "git commit -qm other --amend"),
        ("git branch --merged | grep old | xargs git branch -d", "git commit -qm other --amend"),
        ("git branch -D none; git stash drop; git reset --hard none; git worktree remove no", ":"),
    ],
)
def test_what_a_call_did_not_lose_is_not_restored(scene, command, later):
    scene.build(SIDE + "git push -q origin topic")
    scene.run(command)
    scene.shell(later)
    assert scene.differing() == []


def test_a_dropped_stash_goes_below_newer_ones(scene):
    scene.build(STASHES)
    scene.run("git stash drop 1")
    scene.shell("echo 4 > src/a.py; git stash -qm 'try 4'")
    assert scene.differing() == ['stash "On topic: try 2"']
    assert scene.undo().returncode == 0
    assert scene.shell("git stash list --format=%gs | cut -c15") == "4\n3\n2\n1\n"


def test_a_worktree_whose_name_and_branch_were_taken(scene):
    scene.build(BUSY_WORKTREE)
    status = scene.shell("git -C wt/w status --porcelain")
    scene.run("git worktree remove -f wt/w")
    scene.shell("git worktree add -q ../w w")
    assert scene.undo().returncode == 0
    assert scene.shell("git -C wt/w status --porcelain") == status
    assert (
        scene.shell("git -C ../w branch --show-current; git -C wt/w branch --show-current") == "w\n"
    )


def test_a_branch_is_not_moved_under_a_rebase(scene):
    scene.build(CONFLICT)
    scene.run("git reset --soft HEAD~1")
    scene.shell("git reset -q --hard; git rebase other || :")
    result = scene.undo()
    assert result.returncode != 0
    assert "being rebased" in result.stdout + result.stderr


def test_a_call_is_denied_if_git_cannot_save_a_branch(scene):
    scene.build(SIDE)
    blob = ".git/objects/$(git rev-parse side:side.txt | sed 's|..|&/|')"
    scene.shell(f"chmod u+w {blob}; truncate -s 14 {blob}")
    reason = scene.user.hook(scene.user.bash("git branch -D side"))
    assert "BACKUP_FAILED" in reason
    assert "pack-objects" in reason
