"""What counts as work, in real repositories."""

import json
import shutil

import pytest

from sigil_hook_cli.facts.stakes import AtStake, at_stake
from sigil_hook_cli.facts.work import FILES, Work

ALL = FILES | Work.STASHES | Work.COMMITS
SUBMODULE = """git clone -q ~/remote.git ~/lib
git -c protocol.file.allow=always submodule -q add ~/lib lib; git commit -qm lib; git push -q
"""
CONFLICT = """git switch -qc side; echo 1 > src/a.py; git commit -qam 1; git switch -q main
echo 2 > src/a.py; git commit -qam 2
"""
ASSUME = "git update-index --assume-unchanged src/a.py src/b.py\n"
EDIT = "echo new > src/a.py\n"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("touch -d 2001-01-01 src/a.py", []),
        (EDIT + "echo n > n.md; echo k > .env", ["! .env", "? n.md", "M src/a.py"]),
        (EDIT + "git add -A; git show HEAD:src/a.py > src/a.py", ["M src/a.py"]),
        ("rm src/a.py; git rm -q src/b.py", []),
        (EDIT + "git add -A; rm src/a.py", ["M src/a.py"]),
        ("git rm -q --cached src/a.py;" + EDIT, ["? src/a.py", "M src/a.py"]),
        ("rm src/a.py; mkdir src/a.py; echo x > src/a.py/x", ["M src/a.py"]),
        ("echo n > n; git add -N n", ["M n"]),
        ("echo n > n; git add -N n; rm n", []),
        (ASSUME + EDIT, ["M src/a.py"]),
        (ASSUME + EDIT + "git update-index --index-version 4", ["M src/a.py"]),
        (ASSUME + EDIT + "git update-index --split-index", ["M src/a.py"]),
        (ASSUME + r"printf 'a\r\n' > src/a.py; rm src/b.py", []),
        ("ln -s a l; git add l; git commit -qm l; git update-index --assume-unchanged l\n"
         "ln -sf b l", ["M l"]),
        ("git update-index --skip-worktree src/a.py;" + EDIT, ["M src/a.py"]),
        ("git sparse-checkout set src", []),
        ("git sparse-checkout set --sparse-index src;" + EDIT, ["M src/a.py"]),
        ("git sparse-checkout set --sparse-index src; mkdir docs; echo x > docs/d.md",
         ["M docs/d.md"]),
        ("rm -rf .git src docs; git init -q; echo n > n; git add n", ["? .gitignore", "M n"]),
        ("rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm 1\n"
         + ASSUME + EDIT, ["M src/a.py"]),
        (CONFLICT + "git merge -q side > /dev/null || :", ["M src/a.py"]),
        (CONFLICT + "git rebase -q side > /dev/null 2>&1 || :", ["M src/a.py"]),
        ("mkdir -p dist node_modules/a data/empty; touch dist/x node_modules/a/x", []),
        ("ln -s ../node_modules node_modules", []),
        ("mkdir -p data/dist; touch data/db", ["! data"]),
        ("mkdir -p t/__pycache__; touch t/__pycache__/a.pyc", []),
        ("echo .DS_Store >> .git/info/exclude; touch src/.DS_Store", []),
        ("mkdir -p ~/.config/git; echo n.md > ~/.config/git/ignore; touch n.md", ["! n.md"]),
        ("git config --global core.excludesFile '~/x'; echo n > ~/x; touch n", ["! n"]),
        ("git config status.showUntrackedFiles no; touch n", ["? n"]),
        ("git clone -q ~/remote.git inner", []),
        ("git clone -q ~/remote.git inner; echo x > inner/src/a.py", ["? inner"]),
        ("git clone -q ~/remote.git data/r; git -C data/r commit -qm x --allow-empty", ["! data"]),
        ("git worktree add -q data/w; git commit -qm x --allow-empty", []),
        (SUBMODULE, []),
        (SUBMODULE + "git -C lib commit -qm x --allow-empty", []),
        (SUBMODULE + "git config submodule.lib.ignore all; cd lib; touch n;" + EDIT,
         ["? lib/n", "M lib/src/a.py"]),
        ("git clone -q ~/remote.git e; git add e 2> /dev/null; git commit -qm e; cd e;" + EDIT,
         ["M e/src/a.py"]),
        (r"touch $'a\nb' ' c d' $'\xff' ':(x)*'", ["?  c d", "? :(x)*", "? a\nb", "? \udcff"]),
    ],
)  # fmt: skip
def test_work(repo, script, expected):
    repo.sh(script)
    assert repo.work() == expected


def test_only_the_paths_and_kinds_asked_for(repo):
    repo.sh(EDIT + "echo x > docs/d.md; mkdir -p n/a; touch n/a/1 n/2 '*' .env")
    assert repo.work(below=["docs", "n/a"]) == ["? n/a", "M docs/d.md"]
    assert repo.work(below=["*", "sr", "../elsewhere"]) == ["? *"]
    assert repo.work(Work.EDITS, below=[f"x{n}" for n in range(500)] + ["src"]) == ["M src/a.py"]
    assert repo.work(Work.IGNORED) == ["! .env"]


def test_a_path_in_an_ignored_folder_is_as_git_clean_takes_it(repo):
    repo.sh("mkdir -p data/__pycache__; touch data/db data/__pycache__/a.pyc")
    below = ["data/__pycache__/a.pyc"]
    assert repo.work(Work.IGNORED | Work.UNTRACKED, below) == []
    repo.sh(f"git clean -qfx {below[0]}; test -e data/db; touch {below[0]}")
    assert repo.work(Work.IGNORED, below) == ["! data"]
    repo.sh(f"git clean -qfX {below[0]}; test ! -e data")


def test_a_reset_spares_a_skipped_file_but_not_one_assumed_unchanged(repo):
    repo.sh(
        "git update-index --skip-worktree src/a.py; git update-index --assume-unchanged src/b.py"
    )
    repo.sh("echo new | tee src/a.py > src/b.py")
    assert repo.work(Work.EDITS) == ["M src/b.py"]
    repo.sh("git reset -q --hard; grep -q new src/a.py; grep -q b src/b.py")


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_a_touched_lfs_file_is_no_edit(repo):
    repo.sh("""git lfs install > /dev/null; git lfs track '*.bin' > /dev/null
        seq 400000 > a.bin; seq 5 > b.bin; : > c.bin; git add -A; git commit -qm lfs
        touch -d 2001-01-01 *.bin""")
    assert repo.work() == []
    repo.sh("seq 2 6 > b.bin")
    assert repo.work() == ["M b.bin"]


@pytest.mark.parametrize(
    ("script", "at", "expected"),
    [
        (":", ".", "no work"),
        (EDIT + "git stash -q; echo x > src/b.py; git stash -q", ".", "2 stashes"),
        ("git branch b $(git commit-tree -p HEAD -m x HEAD^{tree})", ".", "1 unpushed commit"),
        ("git tag t $(git commit-tree -p HEAD -m x HEAD^{tree})", ".", "1 unpushed commit"),
        ("git switch -q --detach; git commit -qm x --allow-empty", ".", "1 unpushed commit"),
        ("git init -q ~/new", "../new", "no work"),
        (":", "../remote.git", "1 unpushed commit"),
        (EDIT + "git stash -q; git worktree add -q ~/w; git -C ~/w commit -qm x --allow-empty",
         "../w", "no work"),
        ("git worktree add -q --detach ~/w; git -C ~/w commit -qm x --allow-empty",
         "../w", "1 unpushed commit"),
        (SUBMODULE + "git -C lib commit -qm x --allow-empty", ".", "1 unpushed commit"),
        (SUBMODULE + "git -C lib commit -qm x --allow-empty", "lib", "no work"),
        (CONFLICT + "git push -q --all; echo x > src/b.py\n"
         "git rebase -q --autostash side > /dev/null 2>&1 || :",
         ".", "1 edited file and 1 stash: src/a.py"),
    ],
)  # fmt: skip
def test_what_goes_with_a_folder(repo, script, at, expected):
    repo.sh(script)
    work = Work.STASHES | Work.COMMITS if at.endswith(".git") else ALL
    assert str(repo.stake(work, at)) == expected


def test_a_worktree_has_its_own_files_and_the_shared_stashes(repo):
    repo.sh(EDIT + "git stash -q; touch n; git worktree add -q ~/w; echo x > ~/w/src/b.py")
    assert str(repo.stake(FILES | Work.STASHES, "../w")) == "1 edited file and 1 stash: src/b.py"


def test_a_work_tree_that_is_elsewhere_counts_as_work(repo):
    repo.sh("cp -r . ~/copy; git config core.worktree ~/copy;" + EDIT)
    assert "core.worktree" in repo.stake(Work.EDITS).unknown


def test_the_wording():
    found = AtStake(3, 1, names=["src/app.py", "b", "c"])
    assert str(found) == "3 edited files and 1 untracked: src/app.py, b, c, ..."
    found = AtStake(0, 0, 1, 1, 2000, [".env"])
    assert str(found) == "1 ignored file, 1 stash and 2,000 unpushed commits: .env"


def test_names_are_inert_and_the_answer_replays_with_no_disk(repo):
    repo.sh(r"touch $'\e[2J\n\xff'")
    paths = repo.resolver()
    found = repo.stake(FILES, paths=paths)
    assert found.untracked == 1
    assert str(found).isprintable()
    shutil.rmtree(repo.root)
    assert repo.stake(FILES, paths=repo.resolver(json.loads(json.dumps(paths.facts)))) == found
    assert repo.stake(FILES, paths=repo.resolver({})).unknown


def test_a_warm_discard_is_one_process_however_many_parts_ask(repo, started):
    repo.stake(Work.EDITS)
    repo.sh(EDIT + "git add -A; touch n")
    started.clear()
    paths = repo.resolver()
    assert repo.stake(Work.EDITS, paths=paths).edited == 1
    assert repo.stake(Work.UNTRACKED, paths=paths).untracked == 1
    assert not at_stake(paths, str(repo.root), [f"{repo.root}/docs"], Work.EDITS)
    assert [words[0] for words in started] == ["status"]
