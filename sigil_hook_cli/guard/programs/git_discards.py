"""git's commands that discard uncommitted work: widely, or one named file at a time."""

import posixpath
import re
from collections.abc import Sequence

from sigil_hook_cli.facts.work import FILES, Work
from sigil_hook_cli.guard.model.effects import GitLoss, Kind
from sigil_hook_cli.guard.model.listed import listed_work
from sigil_hook_cli.guard.model.steps import Discard, Status, Verb, work_of
from sigil_hook_cli.guard.model.text import ONE, SOME, SOME_NAMES, STAR, UNKNOWN, is_known
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.git_command import GitCommand, Subcommand, git_options
from sigil_hook_cli.guard.programs.on_disk import exists

_HEAD = ("HEAD", "@")
_NOT_STAGED = Status.UNSTAGED | Status.CONFLICT
_FROM_COMMITS = Status.INDEX | Status.UNSTAGED  # what the files of another commit may become


def _discard(git: GitCommand, path: str, discard: Discard, revision: str | None = None) -> None:
    root, process = git.own_root(), git.run.process
    work = work_of(discard.takes)
    for step in git.earlier(Verb.ADD, Verb.UNSTAGE):  # a file is saved as what it is now
        work |= work_of(step.status)
    stashed = Work(0)  # it is saved too, so that `undo` gives the whole work tree back
    for step in git.earlier(Verb.STASH):
        stashed |= work_of(step.status)
    if stashed & ~work:
        git.risks(stashed)
    if root is None:
        discard = discard._replace(unknown="work in a repository that cannot be checked")
    is_new = bool(root and process.trace.files.has_folder(f"{root}/.git"))
    process.discard(path, GitLoss(work, revision), discard._replace(root=root, is_new=is_new))


def _discard_edits(git: GitCommand, revision: str) -> None:
    _discard(git, git.top(), Discard(Status.EDITED), revision)
    if git.arguments.has("--recurse-submodules") or git.is_on("submodule.recurse", default=False):
        for submodule in _submodules(git, []):
            _discard(submodule, submodule.top(), Discard(Status.EDITED), "HEAD")


def discard_stashes(git: GitCommand, unknown: str = "") -> None:
    root = git.own_root()
    unknown = unknown or ("" if root else "stashes in a repository that cannot be checked")
    is_new = bool(root and git.run.process.trace.files.has_folder(f"{root}/.git"))
    discard = Discard(Status.NONE, root, is_new=is_new, unknown=unknown)
    git.run.process.discard(git.repository(), GitLoss(Work.STASHES), discard)
    if git.earlier(Verb.STASH):
        git.drops("refs/stash")


def _waits_for_answers(git: GitCommand, options: str) -> bool:
    """Return whether it asks before each change, with no input from which to take a yes."""
    return git.arguments.has(options) and not git.run.stdin


def _revision_and_paths(git: GitCommand) -> tuple[str | None, list[str]]:
    """Split the operands of `reset` or `checkout`. What is not known to be a path is a revision."""
    operands, pathspecs = git.arguments.operands, git.arguments.after_dashes
    if pathspecs is not None:
        return operands[0] if len(operands) > len(pathspecs) else None, pathspecs
    if operands and (git.is_revision(operands[0]) or not git.is_path(operands[0])):
        return operands[0], operands[1:]
    return None, operands


def _reset(git: GitCommand) -> None:
    arguments = git.arguments
    modes = ("--hard", "--keep", "--merge", "--mixed", "--soft")
    mode = next((name for name, _ in reversed(arguments.options) if name in modes), "")
    revision, pathspecs = _revision_and_paths(git)
    if mode and mode != "--mixed":  # these take no paths
        revision, pathspecs = next(iter(arguments.operands), None), []
    is_other = revision is not None and revision not in _HEAD
    if is_other and not pathspecs and not arguments.has("-p --pathspec-from-file"):
        git.drops("HEAD", revision)
    if mode in ("--keep", "--merge"):
        git.takes_files_of(revision or "HEAD")
    if mode == "--hard":
        _discard_edits(git, revision or "HEAD")
        if git.git_dir and not git.own_root():  # what was staged goes too
            _discard(git, git.repository(), Discard(Status.INDEX))
    elif mode == "--merge":
        git.risks(Work.EDITS)
    elif mode == "--soft" and is_other:
        git.step(Verb.BRING, Status.INDEX)
    elif mode in ("", "--mixed"):
        git.step(Verb.UNSTAGE, Status.INDEX, pathspecs)
        if is_other:
            git.step(Verb.BRING, Status.UNSTAGED | Status.UNTRACKED, pathspecs)


def _clean(git: GitCommand) -> None:
    arguments, pathspecs = git.arguments, git.arguments.operands
    is_unclear = not all(map(is_known, pathspecs))  # that word may be -f, or -x
    is_forced = arguments.has("-f -i") or not git.is_on("clean.requireforce", default=True)
    if arguments.has("-n") or not (is_forced or is_unclear):
        return
    patterns = tuple(arguments.values("-e"))
    takes = Status.IGNORED if arguments.has("-X") else Status.UNTRACKED
    if arguments.has("-x") or is_unclear:
        takes = Status.UNTRACKED | Status.IGNORED
    discard = Discard(
        takes,
        excluded=git.excluded(pathspecs),
        spares_folders=not (pathspecs or arguments.has("-d")),
        spares_repositories=len(arguments.values("-f")) < 2 and not is_unclear,
        ignore_patterns=patterns,
    )
    for path in git.paths(pathspecs) or ["."]:
        if _waits_for_answers(git, "-i"):
            git.risks(work_of(takes), path)
        else:
            _discard(git, path, discard)
        if Status.IGNORED not in takes and _may_ignore_less(git):
            git.risks(Work.IGNORED, path)


def _may_ignore_less(git: GitCommand) -> bool:
    """Return whether an earlier part may have changed a .gitignore, as another commit's does."""
    effects = git.run.process.trace.effects
    git.run.spend(len(effects) // 16)
    return bool(git.earlier(Verb.SWITCH, Verb.STASH)) or any(
        each.target.endswith("/.gitignore") or each.loss.revision not in (None, *_HEAD)
        for each in effects
        if each.destroys()
    )


def _checkout(git: GitCommand) -> None:
    arguments = git.arguments
    if arguments.has("-b -B -d -t --orphan") and not arguments.after_dashes:
        _switch(git)
        return
    revision, pathspecs = _revision_and_paths(git)
    is_doubtful = False
    if revision and arguments.after_dashes is None and not _is_branch(git, revision):
        is_doubtful = True  # a commit, a branch that is not here yet, or a file that is gone
        git.run.does(Kind.WRITE, revision, loss=GitLoss())
        if pathspecs and not re.fullmatch("[0-9a-f]{4,}|[^.]*", revision):
            revision = None
    if pathspecs or arguments.has("-p --pathspec-from-file"):
        _restore_paths(git, pathspecs, revision, has_index=revision is not None)
    else:
        _switch(git, is_doubtful=is_doubtful)


def _is_branch(git: GitCommand, word: str) -> bool:
    is_made = any(step.name == word for step in git.earlier(Verb.SWITCH))
    return is_made or git.is_revision(word) or git.is_revision(f"origin/{word}")


def _switch(git: GitCommand, *, is_doubtful: bool = False) -> None:
    arguments = git.arguments
    start = next(iter(arguments.operands), None)
    revision = "@{-1}" if start == "-" else start or "HEAD"
    if replaced := arguments.last("-B -C"):
        git.drops(f"refs/heads/{replaced}", revision)
    if arguments.has("-f --discard-changes"):
        _discard_edits(git, revision)
    elif arguments.has("-m"):
        git.risks(Work.EDITS)
    git.takes_files_of(revision)
    name = arguments.last("-b -B -c -C --orphan")
    if name is None and start and arguments.has("-t"):  # origin/topic gives topic
        name = re.sub("^(?:refs/)?(?:remotes/)?[^/]*/", "", start)
    if name or arguments.has("-d") or revision not in _HEAD:
        is_unnamed = is_doubtful or arguments.has("-d") or re.search(r"[~^]|@\{|HEAD$", revision)
        git.step(Verb.SWITCH, name=name or (UNKNOWN if is_unnamed else revision))
    if arguments.has("--orphan") and git.run.name == "git checkout":
        git.step(Verb.BRING, Status.INDEX)


def _restore(git: GitCommand) -> None:
    arguments = git.arguments
    has_index, source = arguments.has("-S"), arguments.last("-s")
    if arguments.has("-W") or not has_index:
        revision = source or ("HEAD" if has_index else None)
        _restore_paths(git, arguments.operands, revision, has_index=has_index)
    else:
        git.step(Verb.UNSTAGE, Status.INDEX, arguments.operands)


def _restore_paths(
    git: GitCommand, pathspecs: list[str], revision: str | None, *, has_index: bool
) -> None:
    """Note a write for each named file, and a discard for a folder, a pattern or a list."""
    run, arguments = git.run, git.arguments
    takes = Status.EDITED if has_index else _NOT_STAGED
    if arguments.has("--ours --theirs -m"):  # choosing a side is how one resolves a conflict
        takes &= ~Status.CONFLICT
    paths = git.paths(pathspecs)
    if arguments.has("--pathspec-from-file") or (arguments.has("-p") and not pathspecs):
        paths = [git.top()]
    for path in paths:
        is_many = STAR in path or ONE in path or not is_known(path)
        if listed_work(path) == Work(0):  # it lists files that are gone
            continue
        if _waits_for_answers(git, "-p") or SOME_NAMES in path:
            run.does(Kind.RISK, path, loss=GitLoss(Work.EDITS, revision))
        elif is_many or posixpath.basename(path) in ("", ".", "..") or run.process.is_folder(path):
            _discard(git, path, Discard(takes, excluded=git.excluded(pathspecs)), revision)
        else:
            run.does(Kind.WRITE, path, loss=GitLoss())
            git.step(Verb.RESTORE, takes, [path])
            if SOME in path or ("[" in path and not exists(run, path)):  # it names other files
                git.risks(Work.EDITS, posixpath.dirname(path.partition("[")[0]) or ".")
    if revision and revision not in _HEAD:
        git.step(Verb.BRING, Status.INDEX if has_index else Status.UNSTAGED, pathspecs)


def _checkout_index(git: GitCommand) -> None:
    arguments = git.arguments
    if not arguments.has("-f") or arguments.has("--temp"):
        return  # it leaves the files that exist alone
    if prefix := arguments.last("--prefix"):
        git.risks(FILES, git.run.path(posixpath.dirname(prefix) or ".", git.top()))
    else:
        pathspecs = ["."] if arguments.has("-a --stdin") else arguments.operands
        _restore_paths(git, pathspecs, None, has_index=False)


def _read_tree(git: GitCommand) -> None:
    arguments = git.arguments
    if arguments.has("-n --index-output"):
        return
    revision = next(reversed(arguments.operands), "HEAD")
    if arguments.has("--reset") and arguments.has("-u"):
        _discard_edits(git, revision)
    else:  # what was staged may go
        git.risks(Work.EDITS)
    if revision not in _HEAD:
        git.step(Verb.BRING, _FROM_COMMITS)


def _submodules(git: GitCommand, pathspecs: Sequence[str]) -> list[GitCommand]:
    """Return the command as if it ran in each submodule, or in those that pathspecs name."""
    from sigil_hook_cli.facts.submodules import submodules_in  # few calls need git

    run, root = git.run, git.own_root()
    found = submodules_in(run.process.trace.paths, root) if root else None
    if found is None:
        return [git._replace(run=run.within(f"{git.top()}/{UNKNOWN}"))]
    places = [run.path(path) for path in git.paths(pathspecs)]
    starts = tuple(re.split("[\ufdd0-\ufdef]", f"{place}/")[0] for place in places)
    chosen = [path for path in found if not starts or f"{path}/".startswith(starts)]
    return [git._replace(run=run.within(path), git_dir=None) for path in chosen]


def _submodule(git: GitCommand) -> None:
    verb, *rest = git.arguments.operands or [""]
    if verb == "foreach":
        _for_each(git, _IN_ORDER.read(rest).operands)
        return
    arguments = _SUBMODULE.read(rest)
    is_forced = arguments.has("-f")
    if verb == "deinit" or (verb == "update" and is_forced):
        takes = Status.EDITED | Status.UNTRACKED | Status.IGNORED
        for each in _submodules(git, arguments.operands):
            if is_forced:
                _discard(each, each.top(), Discard(takes if verb == "deinit" else Status.EDITED))
            else:  # git refuses if there is other work
                each.risks(Work.IGNORED)


def _for_each(git: GitCommand, argv: list[str]) -> None:
    if not argv:
        return
    runs = [each.run for each in _submodules(git, [])]
    if not runs:  # an earlier part may check one out
        runs = [git.run.within(f"{git.top()}/(a new submodule)")]
        runs[0].process.make_folder(".git")
    for run in runs:  # the first word is shell text, and the rest its arguments
        run.script(argv[0] + ' "$@"' * (len(argv) > 1), argv)


_IN_ORDER = Options(in_order=True)
_PATCHES = """-p|--patch -U|--unified= --inter-hunk-context= --pathspec-from-file=
--pathspec-file-nul --recurse-submodules=?"""
_SIDES = "-m|--merge --conflict= -2|--ours -3|--theirs"
_BRANCHES = "-f|--force -d|--detach -t|--track=? --orphan="
_CHECKOUT = git_options(f"{_PATCHES} {_SIDES} {_BRANCHES} -b= -B=")
_CHECKOUT_INDEX = git_options("-a|--all -f|--force --prefix= --stage= --stdin --temp")
_CLEAN = git_options("-f|--force -n|--dry-run -i|--interactive -e|--exclude=")
_READ_TREE = git_options("--reset -n|--dry-run --prefix= --index-output= --exclude-per-directory=")
_RESET = git_options(f"{_PATCHES} --hard --keep --merge --mixed --soft")
_RESTORE = git_options(f"{_PATCHES} {_SIDES} -s|--source= -S|--staged -W|--worktree")
_SUBMODULE = git_options("-f|--force -j|--jobs= --depth= --filter= --reference=")
_SWITCH = git_options(f"""{_SIDES} {_BRANCHES} -c|--create= -C|--force-create= --discard-changes
--recurse-submodules=?""")

SUBCOMMANDS = {
    "checkout": Subcommand(_CHECKOUT, _checkout),
    "checkout-index": Subcommand(_CHECKOUT_INDEX, _checkout_index),
    "clean": Subcommand(_CLEAN, _clean),
    "read-tree": Subcommand(_READ_TREE, _read_tree),
    "reset": Subcommand(_RESET, _reset),
    "restore": Subcommand(_RESTORE, _restore),
    "submodule": Subcommand(_IN_ORDER, _submodule),
    "switch": Subcommand(_SWITCH, _switch),
}
