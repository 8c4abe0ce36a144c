"""What `undo` lists, picks, shows and asks."""

import json
import shlex
import shutil
import subprocess

import pytest

from tests.support.undoing import call, put, save, tree, undo
from tests.support.user import HOOK


def read(user, name):
    return (user.project / name).read_text().strip()


def suggested(output, lead):
    """The arguments of the command that follows these words."""
    return shlex.split(output.partition(f"{lead}: sigil-hook undo ")[2].splitlines()[0])


def undo_in(user, script):
    result = user.run(hook=["bash", "-c", script, HOOK])
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_an_empty_list_says_why_and_makes_no_store(user):
    assert "One is made when a call deletes" in undo(user)
    assert undo(user, "--json") == "[]\n"
    assert "no backups" in undo(user, "last", status=1)
    assert "No backup holds a." in undo(user, "a", status=1)
    assert not user.ledger.parent.exists()
    user.use_warrant("", "[backups]\nenabled = false\n")
    assert "Backups are off" in undo(user)


def test_the_list_is_this_projects(user):
    put(user.home, {"project/src/a.py": "a", "project/notes.md": "n", "other/.git/HEAD": ""})
    call(user, "rm notes.md")
    listed = undo_in(user, 'cd src; "$0" undo')
    assert "rm notes.md" in listed and "1 file, 1 B: ~/project/notes.md" in listed
    assert "Other projects have 1: sigil-hook undo --all" in undo_in(user, 'cd ~/other; "$0" undo')
    assert f"in {user.project}" in undo_in(user, 'cd ~/other; "$0" undo --all')
    undo(user, "last", "--yes")
    assert "(undone)" in undo(user)
    (backup,) = json.loads(undo(user, "--json"))
    assert (backup["entry"], backup["call"], backup["undone"]) == (1, "rm notes.md", True)
    assert backup["paths"] == [str(user.project / "notes.md")]


def test_background_saves_do_not_crowd_out_the_calls(user):
    put(user.project, {"a": "a"})
    call(user, "rm a")
    for number in range(25):
        put(user.project, {"b": str(number)})
        save(user, "b")
    listed = undo(user)
    assert "rm a" in listed and listed.count("(background save)") == 3
    assert undo(user, *suggested(listed, "22 more")).count("(background save)") == 25


def test_a_worktree_shares_the_projects_list(user):
    git = "git init -q; git -c user.name=a -c user.email=a commit -qm a --allow-empty"
    undo_in(user, f"{git}; git worktree add -q ../side; echo a > a")
    call(user, "rm a")
    assert "rm a" in undo_in(user, 'cd ../side; "$0" undo')


@pytest.mark.parametrize("gone", ["src", "../project"])
def test_it_works_from_a_deleted_folder(user, gone):
    put(user.project, {"src/a.py": "a"})
    call(user, "rm src/a.py")
    assert 'cd "$PWD"' in undo_in(user, f'cd {gone}; rm -r "$PWD"; "$0" undo last --yes')
    assert read(user, "src/a.py") == "a"


def test_it_reads_the_store_that_the_hook_is_registered_with(user):
    state = str(user.home / "state")
    put(user.project, {"a": "a"})
    call(user, "rm a", "--state-dir", state)
    assert f"sigil-hook undo last --state-dir {state}" in undo(user, "--state-dir", state)
    assert "rm a" not in undo(user)
    hook = {"type": "command", "command": f"{HOOK} --state-dir {state}"}
    settings = {"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [hook]}]}}
    put(user.home, {".claude/settings.json": json.dumps(settings)})
    assert "rm a" in undo(user)


def test_last_walks_back_and_never_turns_round(user):
    put(user.project, {"a": "0"})
    for command in ("echo 1 > a", "echo 2 > a", "echo 2 > a"):
        call(user, command)
    for expected in "10":
        undo(user, "last", "--yes")
        assert read(user, "a") == expected
    assert "Nothing is left to undo" in undo(user, "last", "--yes", status=1)
    assert read(user, "a") == "0"


def test_an_undo_can_be_undone(user):
    put(user.project, {"a": "0"})
    call(user, "echo 1 > a")
    put(user.project, {"a": "typed since"})
    undo(user, *suggested(undo(user, "last", "--yes"), "To undo this undo"), "--yes")
    assert read(user, "a") == "typed since"
    undo(user, "last", "--yes")
    assert read(user, "a") == "0"


def test_it_asks_first_and_names_later_calls(user):
    put(user.project, {"a": "0"})
    call(user, "echo 1 > a")
    call(user, "echo 2 > a")
    refusal = undo(user, "1", status=1, stdin=b"y\n")
    assert "--yes" in refusal and "changed later too, by entry 2" in refusal
    assert user.run_on_terminal("undo", "1", typed="\n")[0] == 1
    assert read(user, "a") == "2"
    status, screen = user.run_on_terminal("undo", "1", typed="y\n")
    assert (status, read(user, "a")) == (0, "0")
    assert "Put back 1 file." in screen


def test_last_falls_back_on_a_background_saves_missing_files(user):
    put(user.project, {"gone": "g", "edited": "old"})
    save(user, "gone", "edited")
    (user.project / "gone").unlink()
    put(user.project, {"edited": "new"})
    save(user, "edited")
    undo(user, "last", "--yes")
    assert (read(user, "gone"), read(user, "edited")) == ("g", "new")
    undo(user, "last", "--yes", status=1)
    undo(user, "edited", "--yes")
    assert read(user, "edited") == "old"


@pytest.mark.parametrize("names", [["12"], ["a", "b", "c", "d"], ["x\ny"]])
def test_last_points_to_missing_files_that_no_call_took(user, names):
    put(user.project, dict.fromkeys([*names, "taken", "edited"], "work"))
    save(user, *names, "taken", "edited")
    call(user, "rm taken")
    assert "background" not in undo(user, "last", status=1)
    for name in names:
        (user.project / name).unlink()
    put(user.project, {"edited": "new"})
    undo(user, *suggested(undo(user, "last", "--yes"), "To get that back"), "--yes")
    assert {read(user, name) for name in [*names, "taken"]} == {"work"}
    assert read(user, "edited") == "new"


def test_paths_pick_the_newest_version_that_differs(user):
    put(user.project, {"12": "0", "last": "l", "other": "o"})
    for command in ("echo 1 > ./12", "echo 2 > ./12", "echo 2 > ./12", "rm last other"):
        call(user, command)
    assert "give it as ./12" in undo(user, "12", status=1)
    undo(user, "./12", "./last", "--yes")
    assert (read(user, "12"), read(user, "last")) == ("1", "l")
    assert not (user.project / "other").exists()
    undo(user, "1", "./12", "--yes")
    assert read(user, "12") == "0"
    undone = [each["entry"] for each in json.loads(undo(user, "--json")) if each["undone"]]
    assert undone == [1]
    assert "does not hold other" in undo(user, "1", "other", status=1)


def test_a_folder_gathers_what_went_in_several_calls(user):
    put(user.project, {f"src/{name}": "0" for name in ("a", "b", "lib/c", "kept")})
    for command in ("echo 1 | tee src/a src/kept", "rm src/a", "rm -r src/lib", "rm src/b"):
        call(user, command)
    put(user.project, {"src/new": "n"})
    undo(user, "src/", "--yes")
    found = [read(user, f"src/{name}") for name in ("a", "b", "lib/c", "kept", "new")]
    assert found == ["1", "0", "0", "1", "n"]


def test_diff_shows_text_and_names_the_rest(user):
    lines = [f"line {number}\n" for number in range(50_000)]
    put(user.project, {"text": "".join(lines), "binary": b"\0\1", "huge": "x" * 3_000_000})
    call(user, "rm binary huge; sed -i s/line.30000/edited/ text")
    before = tree(user.project)
    shown = undo(user, "last", "--diff")
    assert "@@ -29998,7 +29998,7 @@" in shown and "\n-edited\n+line 30000\n" in shown
    assert "Binary" in shown and "Too large" in shown and "\x1b" not in shown
    assert "\x1b[32m+line 30000" in user.run_on_terminal("undo", "last", "--diff")[1]
    user.env["NO_COLOR"] = "1"
    assert "\x1b" not in user.run_on_terminal("undo", "last", "--diff")[1]
    assert tree(user.project) == before
    assert len(json.loads(undo(user, "--json"))) == 1


def test_the_diff_is_a_patch(user):
    put(user.project, {"a": "one\n\ttwo\nthree"})
    call(user, "printf 'zero\\none\\n' > a")
    if not shutil.which("patch"):
        pytest.skip("patch is not installed")
    patch = undo(user, "last", "--diff").encode()
    subprocess.run(["patch", "-s", "a"], input=patch, cwd=user.project, check=True)
    assert (user.project / "a").read_text() == "one\n\ttwo\nthree"


def test_names_and_contents_are_inert(user):
    name = "d/\x1b]0;title\x07\nFrom 9\u202e"
    put(user.project, {name: b"\x1b[2J\r\x9b\xc2\x9b"})
    (user.project / "d/link").symlink_to(name)
    call(user, f"rm -r d # {name[:12]}")
    user.env["NO_COLOR"] = "1"
    for arguments in (
        [],
        ["--json"],
        ["1", "--diff"],
        ["1", "--json"],
        ["1", "--yes"],
        [name + "x"],
    ):
        screen = user.run_on_terminal("undo", *arguments)[1]
        assert "title" in screen and screen.replace("\r\n", "").isprintable(), arguments


def test_a_long_restore_shows_progress_only_at_a_terminal(user):
    put(user.project, {f"d/{number}": str(number) for number in range(500)})
    call(user, "rm -r d")
    screen = user.run_on_terminal("undo", "last", "--yes")[1]
    assert "100%" in screen and "and 480 more" in screen
    assert "Put back 500 files and 1 folder." in screen
    assert "%" not in undo(user, "1", "--to", "copy", "--yes")


def test_forget_takes_entries_last_and_paths(user):
    put(user.project, dict.fromkeys("abcd", "0"))
    for command in ("echo 1 > a", "rm a", "rm b", "rm c", "rm d"):
        call(user, command)
    assert "--yes" in undo(user, "last", "--forget", status=1)
    for selector, left in (("last", [4, 3, 2, 1]), ("3", [4, 2, 1]), ("a", [4])):
        undo(user, selector, "--forget", "--yes")
        assert [each["entry"] for each in json.loads(undo(user, "--json"))] == left
    assert list(tree(user.project)) == [".git"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--forget"],
        ["--yes"],
        ["1", "2"],
        ["1", "a", "--forget"],
        ["1", "--forget", "--diff"],
        [""],
    ],
)
def test_unclear_arguments_are_refused(user, arguments):
    assert "Usage" in undo(user, *arguments, status=2)
