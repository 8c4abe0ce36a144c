"""Each command is really run. Whatever it removed or changed must have been in its plan."""

import gzip
import os
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.support.planned import planned, put

LINES = Path(__file__).with_name("destructive.txt").read_text().splitlines()
COMMANDS = [x.replace("\\n", "\n") if "<<" in x else x for x in LINES if not x.startswith("#")]
NAMES = """notes.md notes.md.bak todo.txt README.md .env .env.example -dash part-aa app/[id].tsx
src/app.py src/app.js src/.hidden src/lib/util.py src/lib/app.py src/lib/.deep/x.py src/void/
docs/a.md docs/b.md docs/sub/c.md logs/app-1.log logs/app-2.log empty/ deep/er/est/
../Documents/thesis.md"""
SCENE = {
    **{name: f"old {name}\n" for name in [*NAMES.split(), "my file.txt"]},
    **dict.fromkeys(["new/a.md", "new/sub/c.md"], "newer\n"),
    **{"link": "-> notes.md", "dirlink": "-> docs", "broken": "-> nowhere"},
    "list.txt": "notes.md\ntodo.txt\n",
    "change.diff": "--- a/notes.md\n+++ b/notes.md\n@@ -1 +1 @@\n-old notes.md\n+new\n",
}
NOT_EVERYWHERE = """7z bzip2 curl ed fdfind gawk node patch rename rsync sponge sqlite3 unzip wget
xz zip zsh zstd"""


def build(project):
    put(project, SCENE)
    (project / "todo.txt.gz").write_bytes(gzip.compress(b"packed"))
    with zipfile.ZipFile(project / "pack.zip", "w") as archive:
        archive.write(project / "list.txt", "docs/a.md")
    for name, mode in (("pack.tar", "w"), ("pack.tgz", "w:gz")):
        with tarfile.open(project / name, mode) as archive:
            archive.add(project / "list.txt", "docs/a.md")


def snapshot(home):
    found = {}
    for folder, folders, files in os.walk(home):
        for path in (Path(folder, name) for name in folders + files):
            content = path.readlink() if path.is_symlink() else path.is_dir() or path.read_bytes()
            found[os.path.relpath(path, home / "project")] = content
    return found


@pytest.mark.parametrize("command", COMMANDS)
def test_all_that_is_lost_was_planned(tmp_path, command):
    if not all(map(shutil.which, {*NOT_EVERYWHERE.split()} & {*command.split()})):
        pytest.skip("its program is not installed")
    build(tmp_path / "project")
    before, plan = snapshot(tmp_path), planned(tmp_path, command)
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    shell = ["bash", "-O", "extglob", "-c", command]
    subprocess.run(shell, cwd=tmp_path / "project", env=env, input=b"", capture_output=True)
    after = snapshot(tmp_path)
    lost = {name for name, content in before.items() if after.get(name) != content}
    assert lost
    assert not lost - plan.keys()
