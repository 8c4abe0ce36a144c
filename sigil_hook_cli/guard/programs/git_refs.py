"""git's commands that drop or move branches and tags, and that make or remove work trees."""

from sigil_hook_cli.facts.project_folders import worktrees_of
from sigil_hook_cli.facts.work import FILES
from sigil_hook_cli.guard.model.effects import GitLoss, Kind
from sigil_hook_cli.guard.model.steps import Verb
from sigil_hook_cli.guard.model.text import SOME, STAR, UNKNOWN, Rough, is_exact
from sigil_hook_cli.guard.programs.git_command import GitCommand, Subcommand, git_options
from sigil_hook_cli.guard.programs.git_discards import discard_stashes


def branch_name(git: GitCommand) -> str:
    """Return the output of a command that prints the current branch."""
    first, *others = git.branches()
    return Rough(f"{first if is_exact(first) and not others else SOME}\n")


def _branch(git: GitCommand) -> str | None:
    arguments, names = git.arguments, git.arguments.operands
    if arguments.has("--show-current"):
        return branch_name(git)
    if arguments.has("-d -D"):
        for name in names:
            git.drops(f"refs/{'remotes' if arguments.has('-r') else 'heads'}/{name}")
    elif arguments.has("-m -M -c -C") and names:
        if arguments.has("-f -M -C"):
            git.drops(f"refs/heads/{names[-1]}", names[0] if names[1:] else "HEAD")
            if names[1:] and arguments.has("-m -M"):  # or undo leaves its commits with no name
                git.drops(f"refs/heads/{names[0]}")
        if arguments.has("-m -M") and (len(names) == 1 or names[0] in git.branches()):
            git.step(Verb.SWITCH, name=names[-1])
    elif arguments.has("-f") and names:
        git.drops(f"refs/heads/{names[0]}", names[1] if names[1:] else "HEAD")
    if arguments.has("-u -t"):
        git.step(Verb.TRACK)
    return None


def _tag(git: GitCommand) -> None:
    names = git.arguments.operands
    for name in names if git.arguments.has("-d") else names[: git.arguments.has("-f")]:
        git.drops(f"refs/tags/{name}")


def _update_ref(git: GitCommand) -> None:
    arguments = git.arguments
    ref, *values = [f"refs/{UNKNOWN}"] if arguments.has("--stdin") else arguments.operands or [""]
    if ref == "refs/stash" and arguments.has("-d"):
        discard_stashes(git)
    elif ref:
        git.drops(ref, values[0] if values and not arguments.has("-d") else None)


def _symbolic_ref(git: GitCommand) -> str | None:
    operands = git.arguments.operands
    if operands[:1] == ["HEAD"] and operands[1:]:
        git.step(Verb.SWITCH, name=operands[1].removeprefix("refs/heads/"))
    return branch_name(git) if operands == ["HEAD"] and git.arguments.has("--short") else None


def _reflog(git: GitCommand) -> None:
    arguments = git.arguments
    verb, *refs = arguments.operands or [""]
    if arguments.has("-n") or verb not in ("delete", "drop", "expire"):
        return
    is_all = {"all", "now"} & {*arguments.values("--expire --expire-unreachable")}
    if verb == "drop" or (verb == "expire" and is_all):
        discard_stashes(git, unknown="commits that only the reflog still holds")
    elif any("stash" in ref for ref in refs):
        git.drops("refs/stash")


def _rewrite_history(git: GitCommand) -> None:
    if not git.arguments.has("--analyze --dry-run --version"):
        git.risks()
        git.drops(f"refs/{STAR}")


def _init(git: GitCommand) -> None:
    folder = next(iter(git.arguments.operands), ".")
    git.run.process.make_folder(folder if git.arguments.has("--bare") else f"{folder}/.git")


def _worktree(git: GitCommand) -> None:
    verb, *operands = git.arguments.operands or [""]
    if verb == "add" and operands:
        git.run.process.make_folder(f"{operands[0]}/.git")
        for name in git.arguments.values("-B"):
            git.drops(f"refs/heads/{name}")
    elif verb == "move" and operands[1:]:
        git.run.process.make_folder(f"{operands[1]}/.git")
    elif verb == "remove" and operands:  # even without --force, its ignored files go
        git.run.does(Kind.REMOVE_WORKTREE, _worktree_named(git, operands[0]), loss=GitLoss(FILES))


def _worktree_named(git: GitCommand, word: str) -> str:
    """Return the path of a worktree. Git first looks for the only one whose path ends so."""
    root = git.own_root()
    if root is None:
        return word
    none: list[str] = []
    others = git.run.process.trace.paths.fact("worktrees", root, lambda: worktrees_of(root), none)
    found = [path for path in (root, *others) if path.endswith(f"/{word}")]
    return found[0] if len(found) == 1 else word


_BRANCH = git_options("""-d|--delete -D -m|--move -M -c|--copy -C -f|--force -r|--remotes
-u|--set-upstream-to= -t|--track=? --show-current --format= --sort= --points-at=""")
_INIT = git_options("""--bare -b|--initial-branch= --object-format= --ref-format= --template=
--separate-git-dir=""")
_REFLOG = git_options("-n|--dry-run --expire= --expire-unreachable=")
_TAG = git_options("""-d|--delete -f|--force -m|--message= -F|--file= -u|--local-user= -n=?
--cleanup= --format= --sort= --trailer=""")

SUBCOMMANDS = {
    **dict.fromkeys(["filter-branch", "filter-repo"], Subcommand(git_options(), _rewrite_history)),
    "branch": Subcommand(_BRANCH, _branch),
    "init": Subcommand(_INIT, _init),
    "reflog": Subcommand(_REFLOG, _reflog),
    "symbolic-ref": Subcommand(git_options("-m= --short"), _symbolic_ref),
    "tag": Subcommand(_TAG, _tag),
    "update-ref": Subcommand(git_options("-m= --stdin"), _update_ref),
    "worktree": Subcommand(git_options("-b= -B= --reason="), _worktree),
}
