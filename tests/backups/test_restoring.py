"""Undo gives a tree back exactly, and leaves no half file when it is killed or the disk is full."""

import json
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support.undoing import call, put, tree, undo
from tests.support.user import HOOK

NAMES = ["a.txt", "b c", "-rf", "12", "last", "é報告", "x\ny", "*", "[a]", "it's", "$HOME", ".h"]
NAMES += ["\x1b[2J", "back\\slash", "n" * 255]
# The real program, killed just before its Nth change to the disk, counted from its first draft.
KILLED = """import os, sys
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    is_draft = event == "open" and str(arguments[0]).startswith(".sigil-undo-")
    if is_draft or event in ("os.rename", "os.utime", "os.chmod", "os.symlink", "os.rmdir"):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
from sigil_hook_cli import launcher
launcher.main()"""


def grow(folder, rng, depth=0):
    folder.mkdir()
    for name in rng.sample(NAMES, rng.randint(0, 4) if depth else 9):
        path, kind = folder / name, rng.random()
        if kind < 0.3 and depth < 2:
            grow(path, rng, depth + 1)
            path.chmod(rng.choice([0o755, 0o700, 0o750, 0o555]))
        elif kind < 0.45:
            path.symlink_to(rng.choice([*NAMES[:5], "nowhere", "."]))
        else:
            path.write_bytes(rng.randbytes(rng.choice([0, 1, 100, 5000, 300_000])))
            path.chmod(rng.choice([0o644, 0o600, 0o755, 0o444]))
        os.utime(path, ns=(0, rng.randrange(10**18)), follow_symlinks=False)
    if rng.random() < 0.3 and sys.platform == "linux":
        (folder / os.fsdecode(b"latin-\xe9")).write_text("not UTF-8")


def destructive_call(top, rng):
    found = {name: what[1] for name, what in sorted(tree(top).items()) if "\udce9" not in name}
    files = [name for name, content in found.items() if isinstance(content, bytes)]
    if len(files) < 2:
        return None
    one, other, anything = (
        shlex.quote(f"tree/{name}") for name in [*rng.sample(files, 2), rng.choice(list(found))]
    )
    return rng.choice(
        [
            f"rm -rf {anything}",
            f"rm -rf {anything} && echo new > {anything}",
            f"rm -rf {anything} && ln -s nowhere {anything}",
            f"rm -f {one} && mkdir {one} && echo new > {one}/inside",
            f"find {anything} -type f -delete",
            f"echo {rng.random()} > {one}",
            f"truncate -s 7 {one}",
            f"sed -i.bak 1d {one}",
            f"cp {one} {other}",
            f"mv -f {one} {other}",
        ]
    )


@pytest.mark.parametrize("seed", range(12))
def test_undoing_calls_in_reverse_gives_the_tree_back(user, seed):
    rng, top, is_by_entry = random.Random(seed), user.project / "tree", seed % 2 == 0
    grow(top, rng)
    before = tree(top)
    for _ in range(7):
        if command := destructive_call(top, rng):
            call(user, command)
    assert tree(top) != before
    backups = json.loads(undo(user, "--json"))
    if is_by_entry:
        for backup in backups:
            undo(user, backup["id"], "--yes")
    else:
        runs = (user.run("undo", "last", "--yes") for _ in range(len(backups) + 1))
        assert "Nothing is left" in next(run for run in runs if run.returncode).stderr
    after = tree(top)
    for name, (mode, content, when) in before.items():
        assert after[name][:2] == (mode, content), name
        # `last` passes over a call that changed only a time. A folder's changes with its contents.
        assert after[name][2] == when or content is None or not is_by_entry, name
    assert all(name.endswith(".bak") for name in after.keys() - before.keys())


def test_a_folder_comes_back_with_every_mode_and_time(user):
    grow(user.project / "tree", random.Random(1))
    before = tree(user.project)
    call(user, "chmod -R u+w tree; rm -rf tree")
    undo(user, "last", "--yes")
    assert tree(user.project) == before


@pytest.mark.parametrize("seed", range(4))
def test_a_killed_undo_leaves_whole_files_and_a_rerun_finishes(user, seed):
    rng, top = random.Random(seed), user.project / "tree"
    grow(top, rng)
    put(top, {f"more/{number}": rng.randbytes(9000) for number in range(12)})
    saved = tree(top)
    call(user, "chmod -R u+w tree; rm -rf tree")
    for _ in range(6):
        subprocess.run(["chmod", "-fR", "u+w", top])
        shutil.rmtree(top, ignore_errors=True)
        put(top, {f"more/{number}": "made since" for number in range(0, 12, 2)})
        since = tree(top)
        killed = [sys.executable, "-c", KILLED, str(rng.randint(1, 48))]
        assert user.run("undo", "1", "--yes", hook=killed).returncode == -signal.SIGKILL
        found = tree(top)
        assert since.keys() <= found.keys()
        for name, what in found.items():
            if what[1] is not None and ".sigil-undo-" not in name:
                assert what in (saved[name], since.get(name)), name
        undo(user, "1", "--yes")
        assert tree(top) == saved


def in_a_namespace(user, script):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("mount namespaces are not available here")
    result = user.run(hook=["unshare", "-rm", "sh", "-c", script, HOOK])
    return result.stdout + result.stderr


def test_a_full_disk_leaves_no_half_file_and_stops_no_other(user):
    large = random.Random(0).randbytes(2_000_000)
    put(user.project, {"disk/a": large, "disk/b": large[1:], "disk/c": "small"})
    call(user, "rm disk/a disk/b disk/c")
    output = in_a_namespace(
        user,
        """mount -t tmpfs -o size=1m none disk && echo newer > disk/b
        "$0" undo last --yes; echo "status $?"; cp -R disk full
        mount -o remount,size=9m disk; "$0" undo last --yes; echo "then $?"; cp -R disk roomy""",
    )
    assert "status 1" in output and "then 0" in output, output
    assert "Not restored: disk/a: No space left" in output
    full, roomy = ({k: v[1] for k, v in tree(user.project / x).items()} for x in ("full", "roomy"))
    assert full == {"b": b"newer\n", "c": b"small"}
    assert roomy == {"a": large, "b": large[1:], "c": b"small"}


def test_nothing_is_replaced_if_it_cannot_be_saved_first(user):
    put(user.project, {"a": "old", "b": "old", "call": user.bash("rm a b")})
    put(user.project, {"newer": random.Random(0).randbytes(6_000_000)})
    (user.project / "state").mkdir()
    output = in_a_namespace(
        user,
        """mount -t tmpfs -o size=4m none state && "$0" --state-dir state < call
        rm a b; cp newer a; "$0" undo last --yes --state-dir state; echo "status $?" """,
    )
    assert "status 1" in output and "could not be saved first" in output, output
    assert (user.project / "a").read_bytes() == (user.project / "newer").read_bytes()
    assert not (user.project / "b").exists()


def test_read_only_folders_are_no_obstacle_to_their_owner(user):
    put(user.project, {"locked/inner/a": "a", "locked/b": "b"})
    for name in ("locked/inner", "locked"):
        (user.project / name).chmod(0o555)
    before = tree(user.project, times=False)
    call(user, "chmod -R u+w locked; rm -rf locked/inner locked/b; chmod 555 locked")
    # Root may write anywhere, unless it gives up that right.
    plain = ["setpriv", "--bounding-set=-dac_override,-fowner"] if os.geteuid() == 0 else []
    undo(user, "last", "--yes", hook=[*plain, HOOK])
    assert tree(user.project, times=False) == before


@pytest.mark.parametrize("removal", ["rm -rf src", "rm src/lib/a.py"])
def test_a_link_that_has_appeared_is_saved_and_not_followed(user, removal):
    put(user.home, {"project/src/lib/a.py": "mine", "elsewhere/lib/a.py": "theirs"})
    theirs = tree(user.home / "elsewhere")
    call(user, removal)
    shutil.rmtree(user.project / "src", ignore_errors=True)
    (user.project / "src").symlink_to(user.home / "elsewhere")
    assert "removes" in undo(user, "last", "--yes")
    assert not (user.project / "src").is_symlink()
    assert (user.project / "src/lib/a.py").read_text() == "mine"
    undo(user, "b2", "--yes")
    assert (user.project / "src").is_symlink()
    assert tree(user.home / "elsewhere") == theirs


def test_a_link_above_a_file_outside_the_project_stays(user):
    put(user.home, {"Documents/thesis.md": "mine", "project/a": "a"})
    call(user, "rm ~/Documents/thesis.md a")
    (user.home / "Documents").rename(user.home / "Synced")
    (user.home / "Documents").symlink_to("Synced")
    assert "follows no link" in undo(user, "last", "--yes", status=1)
    assert tree(user.home / "Synced") == {}
    assert (user.project / "a").exists()


def test_what_changes_while_undo_asks_is_left_alone(user):
    put(user.project, {"a": "old", "d/b": "old"})
    (user.home / "elsewhere").mkdir()
    call(user, "rm a d/b")
    ours, theirs = os.openpty()
    with user.start("undo", "last", stdin=theirs) as process:
        assert b"d/b" in b"".join(process.stdout.readline() for _ in range(3))
        put(user.project, {"a": "made meanwhile"})
        (user.project / "d").rmdir()
        (user.project / "d").symlink_to(user.home / "elsewhere")
        os.write(ours, b"y\n")
        assert process.wait(60) == 1
    os.close(ours), os.close(theirs)
    assert (user.project / "a").read_text() == "made meanwhile"
    assert tree(user.home / "elsewhere") == {}


def test_to_replaces_nothing_and_follows_no_link(user):
    put(user.project, {"src/a": "a", "src/b": "b", "src/lib/c": "c"})
    put(user.home, {"copy/src/a": "already there", "elsewhere/x": "x", "note": "outside"})
    (user.home / "copy/src/lib").symlink_to(user.home / "elsewhere")
    call(user, "rm -rf src ~/note")
    assert "already there" in undo(user, "last", "--to", "../copy", "--yes", status=1)
    assert (user.home / "copy/src/a").read_text() == "already there"
    assert (user.home / "copy/src/b").read_text() == "b"
    assert (user.home / f"copy{user.home}/note").read_text() == "outside"
    assert list(tree(user.home / "elsewhere")) == ["x"]
    undo(user, "last", "--to", "../empty", "--yes")
    assert (user.home / "empty/src/lib/c").read_text() == "c"
    assert not (user.project / "src").exists()
    assert "(undone)" not in undo(user)


def test_a_damaged_copy_replaces_nothing_and_stops_no_other(user):
    content = random.Random(0).randbytes(3_000_000)
    put(user.project, {"a": content, "b": "b"})
    call(user, "rm a b; echo newer > a")
    for file in (user.ledger.parent / "backups").rglob("*"):
        if file.is_file() and content[5000:5016] in (data := file.read_bytes()):
            file.write_bytes(data.replace(content[5000:5016], bytes(16)))
    assert "a: its saved copy is damaged" in undo(user, "last", "--yes", status=1)
    assert (user.project / "a").read_text() == "newer\n"
    assert (user.project / "b").read_text() == "b"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_root_keeps_a_replaced_files_owner_and_makes_no_set_id_program(user):
    put(user.project, {"theirs/edited": "old", "theirs/program": "old"})
    for name in ("theirs", "theirs/edited", "theirs/program"):
        os.chown(user.project / name, 1234, 1234)
    (user.project / "theirs/program").chmod(0o4755)
    call(user, "echo new > theirs/edited; rm theirs/program")
    undo(user, "last", "--yes")
    assert (user.project / "theirs/edited").stat().st_uid == 1234
    assert (user.project / "theirs/program").stat().st_mode & 0o7777 == 0o755


def test_a_huge_sparse_file_comes_back_sparse(user):
    with open(user.project / "image", "wb") as file:
        file.seek(2**40)
        file.write(b"end")
    call(user, "rm image")
    assert "Too large" in undo(user, "last", "--diff")
    undo(user, "last", "--yes")
    status = (user.project / "image").stat()
    assert (status.st_size, status.st_blocks < 1000) == (2**40 + 3, True)


def test_a_pipe_in_the_way_does_not_hang_it(user):
    put(user.project, {"a": "a", "d/b": "b"})
    call(user, "rm -r a d; mkfifo a d")
    assert "a special file" in undo(user, "last", "--diff")
    undo(user, "last", "--yes")
    assert [(user.project / name).read_text() for name in ("a", "d/b")] == ["a", "b"]
