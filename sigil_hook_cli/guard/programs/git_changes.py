"""git's commands that put work away, bring it out again, or may overwrite some of it."""

import re

from sigil_hook_cli.facts.work import FILES, Work
from sigil_hook_cli.guard.model.steps import Status, Verb
from sigil_hook_cli.guard.model.text import STAR, UNKNOWN
from sigil_hook_cli.guard.programs.copies import move, sources_and_destination
from sigil_hook_cli.guard.programs.git_command import GitCommand, Subcommand, git_options
from sigil_hook_cli.guard.programs.git_discards import discard_stashes
from sigil_hook_cli.guard.programs.on_disk import exists

_NOT_STAGED = Status.UNSTAGED | Status.CONFLICT
_CHOSEN_LATER = "-p -i -e --pathspec-from-file"  # with these, nobody knows which files it takes


def _add(git: GitCommand) -> None:
    arguments = git.arguments
    if arguments.has("-n") or not (arguments.operands or arguments.has(f"-A -u {_CHOSEN_LATER}")):
        return
    takes = _NOT_STAGED
    if not arguments.has("-u -p"):
        takes |= Status.UNTRACKED | (Status.IGNORED if arguments.has("-f") else Status.NONE)
    is_partial = arguments.has(f"-N {_CHOSEN_LATER}")
    pathspecs = [f"{x}/{UNKNOWN}" for x in arguments.operands or ["."]] if is_partial else []
    git.step(Verb.ADD, takes, pathspecs or arguments.operands)
    git.run.process.trace.files.changes += 1  # like `mkdir`, it is trusted in `add && commit`


def _commit(git: GitCommand) -> None:
    arguments, pathspecs = git.arguments, git.arguments.operands
    if arguments.has("--dry-run --short --porcelain --long -p --interactive --pathspec-from-file"):
        return
    if arguments.has("-i") or not (pathspecs or arguments.has("-o")):
        git.step(Verb.COMMIT, Status.EDITED if arguments.has("-a") else Status.INDEX)
    if pathspecs:
        git.step(Verb.COMMIT, Status.EDITED, pathspecs)


def _stash(git: GitCommand) -> None:
    arguments = git.arguments
    has_verb = git.run.args and not git.run.args[0].startswith("-")
    verb, *operands = arguments.operands if has_verb else ["push", *arguments.operands]
    if verb == "clear":
        discard_stashes(git)
    elif verb in ("push", "save"):
        takes = Status.INDEX if arguments.has("-S") else Status.EDITED
        if arguments.has("-u -a"):
            takes |= Status.UNTRACKED | (Status.IGNORED if arguments.has("-a") else Status.NONE)
        pathspecs = operands if verb == "push" else []
        # With --keep-index the staged files stay, but the stash has them too.
        git.step(Verb.STASH, takes, [UNKNOWN] if arguments.has(_CHOSEN_LATER) else pathspecs)
    elif verb in ("apply", "branch", "drop", "pop"):
        _use_stash(git, verb, operands)


def _use_stash(git: GitCommand, verb: str, operands: list[str]) -> None:
    if verb == "branch" and operands:
        git.step(Verb.SWITCH, name=operands.pop(0))
    found = re.fullmatch(r"(?:stash@\{?)?([0-9]{1,6})\}?", operands[0] if operands else "0")
    # A later part may lose what `pop` brings out, and only the stash has that now.
    if verb == "drop" or (verb != "apply" and (operands or not git.earlier(Verb.STASH))):
        git.drops("refs/stash")
    git.step(Verb.POP if verb == "branch" else Verb(verb), name=found[1] if found else UNKNOWN)


def _remove(git: GitCommand) -> None:
    run, arguments = git.run, git.arguments
    if arguments.has("-n"):
        return
    if arguments.has("--cached"):
        git.step(Verb.BRING, Status.UNTRACKED | Status.IGNORED, arguments.operands)
        return
    if arguments.has("--pathspec-from-file"):
        git.risks(Work.EDITS)
    for path in git.paths(arguments.operands):  # a submodule goes whole, even without -r
        run.deletes(path, recursive=arguments.has("-r") or exists(run, f"{path}/.git"))


def _move(git: GitCommand) -> None:
    if not git.arguments.has("-n"):
        sources, destination = sources_and_destination(git.run, git.arguments)
        for source in sources:
            if source != STAR:  # the files stay in the repository, and .git stays where it is
                move(git.run, source, destination)
                git.step(Verb.BRING, Status.INDEX, destination.places(source)[-1:])


def _apply(git: GitCommand) -> None:
    arguments = git.arguments
    if arguments.has("--check --stat --numstat --summary") and not arguments.has("--apply"):
        return
    if not arguments.has("--cached"):
        git.risks(path=".")  # it leaves alone what lies outside the working folder
    is_staged = arguments.has("--cached --index -3")
    git.step(Verb.BRING, Status.INDEX if is_staged else Status.UNSTAGED | Status.UNTRACKED, ["."])


def _combine(git: GitCommand) -> None:
    """Follow `merge`, `cherry-pick`, `revert` or `am`."""
    name = git.run.name
    if git.arguments.has("--abort --skip") or name == "git am":
        git.risks(Work.EDITS)
        return
    for commits in git.arguments.operands:
        last = commits.rpartition("..")[2] or "HEAD"
        git.takes_files_of(f"{last}^" if name == "git revert" else last)
    if name == "git merge" and not git.run.args:
        git.takes_files_of("@{upstream}")
    if git.arguments.has("--squash --no-commit"):
        git.step(Verb.BRING, Status.INDEX)


def _rebase(git: GitCommand) -> None:
    arguments = git.arguments
    if arguments.has("--abort --skip"):
        git.risks(Work.EDITS)
    for revision in [*arguments.values("--onto"), *arguments.operands]:
        git.takes_files_of(revision)
    for branch in arguments.operands[0 if arguments.has("--root") else 1 :][:1]:
        git.step(Verb.SWITCH, name=branch)
    if arguments.has("--onto -i"):  # unlike a plain rebase, these may leave commits out
        git.drops("HEAD")
    for code in arguments.values("-x"):
        git.run.script(code)


def _merge_file(git: GitCommand) -> None:
    if git.arguments.operands and not git.arguments.has("-p --object-id"):
        git.run.writes(git.arguments.operands[0])


def _sparse_checkout(git: GitCommand) -> None:
    if git.arguments.operands[:1] in (["add"], ["clean"], ["init"], ["reapply"], ["set"]):
        git.risks(FILES)  # a folder that it leaves out goes, with its ignored files


_FROM_FILE = "--pathspec-from-file= --pathspec-file-nul"
_STRATEGY = "-s|--strategy= -X|--strategy-option= -S=? --abort --skip"
_ADD = git_options(f"""{_FROM_FILE} -A|--all -u|--update -f|--force -n|--dry-run -N|--intent-to-add
-p|--patch -i|--interactive -e|--edit --chmod=""")
_APPLY = git_options("--apply --cached --check --index --numstat --stat --summary -3|--3way")
_COMMIT = git_options(f"""{_FROM_FILE} -a|--all -i|--include -o|--only -p|--patch -m|--message=
-F|--file= -C|--reuse-message= -c|--reedit-message= -t|--template= -S=? -u=? --author= --cleanup=
--date= --fixup= --squash= --trailer= --amend --dry-run --interactive --long --porcelain --short""")
_MERGE = git_options(f"{_STRATEGY} -m= -F= --no-commit --squash")
_PICK = git_options("-n|--no-commit -m= -X= -S=? --abort --skip")
_REBASE = git_options(f"""{_STRATEGY} -x|--exec= -C= -r=? --empty= --onto= --root --trailer=
--whitespace= -i|--interactive""")
_STASH = git_options(f"""{_FROM_FILE} -m|--message= -u|--include-untracked -a|--all -S|--staged
-p|--patch""")

SUBCOMMANDS = {
    **dict.fromkeys(["add", "stage"], Subcommand(_ADD, _add)),
    **dict.fromkeys(["am", "cherry-pick", "revert"], Subcommand(_PICK, _combine)),
    "apply": Subcommand(_APPLY, _apply),
    "commit": Subcommand(_COMMIT, _commit),
    "merge": Subcommand(_MERGE, _combine),
    "merge-file": Subcommand(git_options("-L= -p|--stdout --marker-size="), _merge_file),
    "mv": Subcommand(git_options("-n|--dry-run"), _move),
    "rebase": Subcommand(_REBASE, _rebase),
    "rm": Subcommand(git_options(f"{_FROM_FILE} -n|--dry-run --cached"), _remove),
    "sparse-checkout": Subcommand(git_options(), _sparse_checkout),
    "stash": Subcommand(_STASH, _stash),
}
