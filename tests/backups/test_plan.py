"""A plan holds little besides what is lost, and ordinary work stays within its limits."""

import os
import subprocess
import time

import pytest

from sigil_hook_cli.backups.model import TooLarge
from sigil_hook_cli.backups.plan import plan_for
from sigil_hook_cli.backups.planning import tally
from sigil_hook_cli.guard.model.effects import Effect, Kind
from tests.backups.test_real_losses import build
from tests.support.planned import losses, planned, put


@pytest.fixture
def project(tmp_path):
    build(tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture
def big(project, monkeypatch):
    """The project has `big/` and its copy `twin/`, each past the limit on files."""
    monkeypatch.setattr(tally, "MAX_FILES", 20)
    put(project, {f"{name}/{n}.txt": "old" for name in ("big", "twin") for n in range(30)})
    return project


def commit(project):
    script = "git init -q && git add -A && git -c user.name=d -c user.email=d commit -qm one"
    env = {"HOME": str(project.parent), "PATH": os.environ["PATH"]}
    subprocess.run(script, shell=True, cwd=project, env=env, check=True)


@pytest.mark.parametrize(
    "command",
    [
        "echo x > new.txt; echo x >> notes.md; ls &>> notes.md; echo | tee -a notes.md",
        "touch notes.md; mkdir -p src; cp -n todo.txt notes.md; ln -s todo.txt notes.md",
        "sqlite3 notes.md 'insert into t values (1)'",
        "awk '{print >> \"todo.txt\"}' notes.md",
        "dd if=todo.txt of=notes.md oflag=append conv=notrunc",
        "tar xkf pack.tar; unzip -n pack.zip; tar xf pack.tar -C empty; unzip -l pack.zip",
        "wget https://a.example/notes.md",
        "cp -r src copy; rsync -a src/ other/",
        "npm install; pip install --target src x; ruff check .; black --check .; prettier .",
        "python3 -c \"import pathlib; open('notes.md', 'a'); pathlib.Path('todo.txt').touch()\"",
        "node -e \"fs.appendFileSync('notes.md', ''); fs.writeFileSync('link', '', {flag: 'a'})\"",
        "perl -e 'open(F, \">>notes.md\")'",
        "php -r 'file_put_contents(\"notes.md\", 1, FILE_APPEND);'",
        "echo x > /dev/null; echo 1 > /proc/self/oom_score_adj; ssh host rm notes.md",
    ],
)
def test_a_call_that_destroys_nothing_has_an_empty_plan(project, command):
    assert planned(project.parent, command) == {}


@pytest.mark.parametrize(
    ("command", "required", "optional"),
    [
        ("rm link", "link", ""),
        ("rm -r dirlink", "dirlink", ""),
        ("echo > link", "link notes.md", ""),
        ("ln -sf todo.txt link", "link", ""),
        ("mv notes.md todo.txt", "todo.txt", "notes.md"),
        ("mv notes.md x; mv todo.txt x", "notes.md", "todo.txt"),
        ("for f in logs/*; do mv $f one; done", "logs/app-1.log logs/app-2.log", ""),
        ("mv logs/* docs", "", "logs/app-1.log logs/app-2.log"),
        ("cp -r new/. docs", "docs/a.md docs/sub/c.md", ""),
        ("cp new/*.md docs", "docs/a.md", ""),
        ("tar xzf pack.tgz", "docs/a.md", ""),
        ("unzip -o pack.zip", "docs/a.md", ""),
        ("rsync -a --delete new/ docs", "docs/a.md docs/b.md docs/sub/c.md", ""),
        ("rm src/*.js src/*den", "src/app.js", "src/.hidden"),
        ("rmdir -p deep/er/est", "", "deep deep/er deep/er/est"),
        ("npx prettier --write 'docs/*.{md,css}'", "", "docs/a.md docs/b.md"),
        ("black -l 100 src/app.py", "", "src/app.py"),
        ('echo > "$OUT/notes.md"', "", "notes.md"),
        ('rm "logs/$NAME"', "", "logs logs/app-1.log logs/app-2.log"),
    ],
)
def test_a_plan_holds_little_else(project, command, required, optional):
    expected = dict.fromkeys(required.split(), True) | dict.fromkeys(optional.split(), False)
    assert planned(project.parent, command) == expected


def test_what_is_never_saved_is_left_out_at_any_depth(project, tmp_path_factory):
    tag = "Signature: 8a477f597d28d172789f06886806bc55"
    put(project, {"x/a": "", "x/y/cache/CACHEDIR.TAG": tag, "x/loop": "-> loop", "x/up": "-> .."})
    put(project.parent, {"state/ledger.db": "", "state/backups/a": "", "state/other": ""})
    os.mkfifo(project / "x/pipe")
    put(scratch := tmp_path_factory.mktemp("scratch"), {"a": ""})
    plan = planned(project.parent, f"rm -rf x ~/state {scratch}; echo > x/pipe > x/loop")
    assert plan.keys() == {"x", "x/a", "x/y", "x/loop", "x/up", "../state", "../state/other"}


@pytest.mark.parametrize(
    "command",
    [
        "mv big bigger",
        'mv big "big-$(date +%s)"',
        "mv big/* empty/",
        'for f in big/*; do mv "$f" "$f.bak"; done',
        "cp -r big/. twin",
        "cp -r new/. big",
        "rsync -a --delete big/ twin/",
        "rsync -a --delete host:site/ twin/",
        "rsync -a --delete --exclude /big/ --exclude twin new/ ../both",
        "curl -s https://a.example/a.tgz | tar xz",
        "grep -rl old . | xargs sed -i s/old/new/",
        "find . -empty -delete",
        "gzip -r big",
        "prettier --write .",
    ],
)
def test_ordinary_work_on_a_large_tree_is_not_held(big, command):
    put(big.parent / "both", {f"{x}/{n}.txt": "" for x in ("big", "twin") for n in range(30)})
    assert not any(needed for name, needed in planned(big.parent, command).items() if "/1." in name)


def test_past_the_limits_only_what_git_lacks_is_required(big):
    with pytest.raises(TooLarge, match="20 files"):
        planned(big.parent, "rm -rf big")
    commit(big)
    put(big, {"big/1.txt": "edited", "big/new/a.txt": "untracked"})
    plan = planned(big.parent, "find big -name '*.txt' | xargs sed -i s/old/new/")
    assert plan == {"big/1.txt": True, "big/new/a.txt": True}


def test_the_limit_counts_allocated_bytes_and_spares_a_log(project, monkeypatch):
    monkeypatch.setattr(tally, "MAX_BYTES", 2**20)
    os.truncate(project / "notes.md", 2**40)
    assert planned(project.parent, "rm notes.md") == {"notes.md": True}
    for name in ("server.log", "data.bin"):
        (project / name).write_bytes(os.urandom(11 * 2**20))
    assert planned(project.parent, "npm start > server.log") == {}
    with pytest.raises(TooLarge, match="1 MiB"):
        planned(project.parent, "npm start > data.bin")


def test_only_what_is_required_runs_out_of_time(project):
    with pytest.raises(TooLarge, match="4 s"):
        plan_for(*losses(project.parent, {"command": "rm -r src"}), time.monotonic() - 1)
    assert plan_for(*losses(project.parent, {"command": "mv src x"}), 0).is_empty()


def test_a_risk_with_no_repository_wants_every_small_file(project):
    (project / "docs/film").write_bytes(os.urandom(11 * 2**20))
    _, paths = losses(project.parent, {"command": "ls"})
    plan = plan_for([Effect(Kind.RISK, f"{project}/docs")], paths, time.monotonic() + 60)
    names = ("", "/a.md", "/b.md", "/sub", "/sub/c.md")
    assert sorted(plan.files) == [(f"{project}/docs{name}", False) for name in names]


@pytest.mark.skipif(os.geteuid() == 0, reason="root can list any folder")
def test_a_folder_that_cannot_be_listed_is_lost_only_under_sudo(project):
    (project / "docs/sub").chmod(0)
    assert "docs/a.md" in planned(project.parent, "rm -rf docs")
    with pytest.raises(TooLarge):
        planned(project.parent, "sudo rm -rf docs")
    (project / "docs/sub").chmod(0o700)


@pytest.mark.parametrize(
    ("tool", "field"),
    [("Write", "file_path"), ("Edit", "file_path"), ("NotebookEdit", "notebook_path")],
)
def test_a_file_tool_wants_its_file(project, tool, field):
    found = losses(project.parent, {field: f"{project}/dirlink/a.md"}, tool)
    assert plan_for(*found, time.monotonic() + 60).files == [(f"{project}/docs/a.md", True)]
