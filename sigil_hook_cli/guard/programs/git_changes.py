"""git's commands that change the work tree, and which of them lose uncommitted work."""

import posixpath
import re

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import ONE, STAR, is_exact, is_known
from sigil_hook_cli.guard.programs.copies import move, sources_and_destination
from sigil_hook_cli.guard.programs.git_command import GitCommand, Subcommand, git_options
from sigil_hook_cli.guard.programs.on_disk import exists, local_path

_REVISION = r"[-@]|(?:\w+_)?HEAD|.*(?:[~^]\d*|\})"  # such as FETCH_HEAD, main~2 or @{-1}


def _discard_all(git: GitCommand) -> None:
    git.run.does(Kind.DISCARD, ".")


def _discard_in_repository(git: GitCommand) -> None:
    """Note the loss of something that the repository keeps, wherever its work tree is."""
    git.run.does(Kind.DISCARD, (git.git_dir or ".").removesuffix("/.git"))


def _waits_for_answers(git: GitCommand, options: str) -> bool:
    """Return whether it asks before each change, with no input from which to take a yes."""
    return git.arguments.has(options) and not git.run.stdin


def _reset(git: GitCommand) -> None:
    modes = ("--hard", "--keep", "--merge", "--mixed", "--soft")
    if [name for name, _ in git.arguments.options if name in modes][-1:] == ["--hard"]:
        _discard_all(git)
        if git.git_dir:  # what was staged goes too
            _discard_in_repository(git)


def _clean(git: GitCommand) -> None:
    arguments = git.arguments
    if arguments.has("-n") or _waits_for_answers(git, "-i"):
        return
    is_unclear = not all(map(is_known, arguments.operands))  # that word may be -f
    if arguments.has("-f -i") or is_unclear or not git.is_on("clean.requireforce", default=True):
        for path in git.paths(arguments.operands) or ["."]:
            git.run.does(Kind.DISCARD, path)


def _checkout(git: GitCommand) -> None:
    arguments = git.arguments
    pathspecs = arguments.after_dashes
    may_be_branch = False
    if pathspecs is None:
        pathspecs = [] if arguments.has("-b -B -d -t --orphan") else arguments.operands
        if pathspecs and _is_revision(git, pathspecs[0]):
            pathspecs = pathspecs[1:]
        elif len(pathspecs) == 1:  # a file, or a branch that is not here yet
            may_be_branch = arguments.has("-f") and not exists(git.run, pathspecs[0])
    if arguments.has("-f") and (may_be_branch or not pathspecs):
        _discard_all(git)
    _restore_paths(git, pathspecs)


def _is_revision(git: GitCommand, word: str) -> bool:
    """Return whether the first operand of `checkout` is a commit, which wins over a path."""
    if not is_known(word) or re.fullmatch(_REVISION, word):
        return True
    root = git.root() if is_exact(word) and not git.git_dir else None
    place = root and local_path(git.run, root)
    return bool(place and git.run.process.trace.paths.has_ref(place, word))


def _switch(git: GitCommand) -> None:
    if git.arguments.has("-f --discard-changes"):
        _discard_all(git)


def _restore(git: GitCommand) -> None:
    if git.arguments.has("-W") or not git.arguments.has("-S"):
        _restore_paths(git, git.arguments.operands)


def _restore_paths(git: GitCommand, pathspecs: list[str]) -> None:
    """Note a write for each named file, and a discard for a folder, a pattern or a list."""
    run = git.run
    if _waits_for_answers(git, "-p"):
        return
    if git.arguments.has("--pathspec-from-file") or (git.arguments.has("-p") and not pathspecs):
        _discard_all(git)
    for path in git.paths(pathspecs):
        is_many = STAR in path or ONE in path or not is_known(path)
        if is_many or posixpath.basename(path) in ("", ".", "..") or run.process.is_folder(path):
            run.does(Kind.DISCARD, path)
        else:
            run.writes(path)


def _checkout_index(git: GitCommand) -> None:
    arguments = git.arguments
    if not arguments.has("-f") or arguments.has("--temp") or arguments.last("--prefix"):
        return  # it leaves the files that exist alone
    if arguments.has("-a --stdin"):
        _discard_all(git)
    _restore_paths(git, arguments.operands)


def _read_tree(git: GitCommand) -> None:
    if git.arguments.has("--reset") and git.arguments.has("-u") and not git.arguments.has("-n"):
        _discard_all(git)


def _remove(git: GitCommand) -> None:
    if not git.arguments.has("--cached -n"):
        for path in git.paths(git.arguments.operands):
            git.run.deletes(path, recursive=git.arguments.has("-r"))


def _move(git: GitCommand) -> None:
    if not git.arguments.has("-n"):
        sources, destination = sources_and_destination(git.run, git.arguments)
        for source in sources:
            if source != STAR:  # the files stay in the repository, and .git stays where it is
                move(git.run, source, destination)


def _stash(git: GitCommand) -> None:
    if git.run.args[:1] and git.run.args[0] == "clear":
        _discard_in_repository(git)


def _reflog(git: GitCommand) -> None:
    arguments = git.arguments
    is_all = {"all", "now"} & {*arguments.values("--expire --expire-unreachable")}
    if arguments.operands[:1] == ["expire"] and is_all and not arguments.has("-n"):
        _discard_in_repository(git)


def _init(git: GitCommand) -> None:
    folder = next(iter(git.arguments.operands), ".")
    git.run.process.make_folder(folder if git.arguments.has("--bare") else f"{folder}/.git")


def _worktree(git: GitCommand) -> None:
    operands = git.arguments.operands
    if len(operands) > 1 and operands[0] == "add":
        git.run.process.make_folder(f"{operands[1]}/.git")
    elif len(operands) > 2 and operands[0] == "move":
        git.run.process.make_folder(f"{operands[2]}/.git")


_PATCHES = """-p|--patch -U|--unified= --inter-hunk-context= --pathspec-from-file=
--pathspec-file-nul"""
_BRANCHES = "-f|--force -d|--detach -t|--track=? --orphan= --conflict="
_CHECKOUT = git_options(f"{_PATCHES} {_BRANCHES} -b= -B=")
_CHECKOUT_INDEX = git_options("-a|--all -f|--force --prefix= --stage= --stdin --temp")
_CLEAN = git_options("-f|--force -n|--dry-run -i|--interactive -e|--exclude=")
_INIT = git_options("""--bare -b|--initial-branch= --object-format= --ref-format= --template=
--separate-git-dir=""")
_READ_TREE = git_options("--reset -n|--dry-run --prefix= --index-output= --exclude-per-directory=")
_RESTORE = git_options(f"{_PATCHES} -s|--source= -S|--staged -W|--worktree --conflict=")
_SWITCH = git_options(f"{_BRANCHES} -c|--create= -C|--force-create= --discard-changes")

SUBCOMMANDS = {
    "checkout": Subcommand(_CHECKOUT, _checkout),
    "checkout-index": Subcommand(_CHECKOUT_INDEX, _checkout_index),
    "clean": Subcommand(_CLEAN, _clean),
    "init": Subcommand(_INIT, _init),
    "mv": Subcommand(git_options("-n|--dry-run"), _move),
    "read-tree": Subcommand(_READ_TREE, _read_tree),
    "reflog": Subcommand(git_options("-n|--dry-run --expire= --expire-unreachable="), _reflog),
    "reset": Subcommand(git_options(f"{_PATCHES} --hard --keep --merge --mixed --soft"), _reset),
    "restore": Subcommand(_RESTORE, _restore),
    "rm": Subcommand(git_options("-n|--dry-run --cached --pathspec-from-file="), _remove),
    "stash": Subcommand(git_options("-m|--message="), _stash),
    "switch": Subcommand(_SWITCH, _switch),
    "worktree": Subcommand(git_options("-b= -B= --reason="), _worktree),
}
