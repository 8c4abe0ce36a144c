"""git's commands that print: which files they show, and which names they list."""

import posixpath

from sigil_hook_cli.facts.work import Work
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.listed import listing
from sigil_hook_cli.guard.model.text import ANY_DEPTH, SOME, UNKNOWN, Rough, has_wildcard, is_exact
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.git_command import GitCommand, Subcommand, git_options
from sigil_hook_cli.guard.programs.git_refs import branch_name
from sigil_hook_cli.guard.programs.selections import some_of

_PATCH = "-p -c -L -U -W --cc --binary --patch-with-raw --patch-with-stat"
_SUMMARIES = "--compact-summary --dirstat --numstat --raw --shortstat --stat --summary"
_NO_PATCH = "-s --name-only --name-status --quiet"  # these win over -p


def _show_files(git: GitCommand, words: list[str]) -> None:
    """Note each file that is shown, whether a pathspec names it or `revision:path` does."""
    for word in words:
        is_pathspec = word.startswith((":(", ":!", ":^", ":/"))
        for path in git.paths([word if is_pathspec else word.rpartition(":")[2]]):
            git.run.does(Kind.SEARCH, path)


def _names(git: GitCommand, pathspecs: list[str], work: Work | None = None) -> str:
    """Return the list of all the files that `pathspecs` may select, or of such work among them."""
    lines = []
    for path in git.paths(pathspecs) or ["."]:
        below = f"{path}/{ANY_DEPTH}" if work is None else listing(path, work)
        if has_wildcard(path):
            lines.append(path)
        elif "." in posixpath.basename(path).rstrip("."):  # more likely a file than a folder
            lines += [path, below]
        else:
            lines.append(below)
    return "".join(f"{line}\n" for line in lines)


def _diff(git: GitCommand) -> str | None:
    arguments, name = git.arguments, git.run.name
    for file in arguments.values("--output"):
        git.run.writes(file)
    by_default = name in ("git diff", "git show") and not arguments.has(_SUMMARIES)
    if (by_default or arguments.has(_PATCH)) and not arguments.has(_NO_PATCH):
        _show_files(git, arguments.operands + arguments.values("-L"))
    elif name == "git show":  # a file is printed whatever the options say
        _show_files(git, [word for word in arguments.operands if ":" in word])
    if not arguments.has("--name-only"):
        return None
    if arguments.last("--diff-filter") == "U":
        # Files in conflict are few, and choosing a side is how one resolves them.
        return Rough(f"{SOME}\n")
    pathspecs = arguments.after_dashes or []
    others = arguments.operands[: len(arguments.operands) - len(pathspecs)]
    if arguments.after_dashes is None and all(map(git.is_path, others)):
        pathspecs, others = others, []
    work = None  # between commits, it lists files that need not be edited
    if name in ("git diff", "git diff-files", "git diff-index") and others in ([], ["HEAD"]):
        work = Work(0) if arguments.last("--diff-filter") == "D" else Work.EDITS
    return Rough(_names(git, pathspecs, work))


def _grep(git: GitCommand) -> str | None:
    arguments = git.arguments
    places = arguments.operands if arguments.has("-e -f") else arguments.operands[1:]
    if arguments.has("-l"):
        return Rough(some_of(_names(git, places)))
    if not arguments.has("-c -q"):
        _show_files(git, places)
    return None


def _blame(git: GitCommand) -> None:
    _show_files(git, git.arguments.operands + git.arguments.values("--contents"))


def _cat_file(git: GitCommand) -> None:
    if not git.arguments.has("-e -s -t"):
        _show_files(git, git.arguments.operands)


def _list_files(git: GitCommand) -> str:
    arguments, work = git.arguments, Work(0)
    if arguments.has("-m"):
        work |= Work.EDITS
    if arguments.has("-o"):
        work |= Work.IGNORED if arguments.has("-i") else Work.UNTRACKED
        if not arguments.has("--exclude-standard"):
            work |= Work.UNTRACKED | Work.IGNORED
    is_work = arguments.has("-d -m -o") and not arguments.has("-c -s")
    return Rough(_names(git, arguments.operands, work if is_work else None))


def _status(git: GitCommand) -> str | None:
    arguments = git.arguments
    if not arguments.has("-s -z --porcelain"):
        return None
    work = Work.EDITS if arguments.last("-u") == "no" else Work.EDITS | Work.UNTRACKED
    if arguments.has("--ignored"):
        work |= Work.IGNORED
    # A filter is how one picks all the files of one status from it.
    folders = [path if is_exact(path) else "." for path in git.paths(arguments.operands) or ["."]]
    return Rough("".join(f"{SOME} {listing(x, work, survives_filters=True)}\n" for x in folders))


def _rev_parse(git: GitCommand) -> str | None:
    arguments = git.arguments
    if arguments.has("--show-toplevel"):
        return Rough(f"{git.root() or UNKNOWN}\n")
    if arguments.has("--git-dir --git-common-dir --absolute-git-dir --git-path"):
        folder = git.git_dir or f"{git.root() or UNKNOWN}/.git"
        return Rough(posixpath.join(folder, *arguments.values("--git-path")) + "\n")
    if arguments.has("--abbrev-ref") and arguments.operands in (["HEAD"], ["@"]):
        return branch_name(git)
    return None if arguments.has("--show-cdup --show-prefix") else Rough(f"{SOME}\n")


# The options of diff and log cannot be cut short.
_DIFF = Options("""-p|-u|--patch -s|--no-patch -U|--unified=? -W|--function-context -G= -I= -L= -n=
-O= -S= -B=? -C=? -l=? -M=? -X|--dirstat=? --after= --author= --before= --committer= --date=
--diff-filter= --exclude= --glob= --grep= --ignore-matching-lines= --max-count= --output= --since=
--skip= --until= --word-diff-regex=""")
_GREP = git_options("""-e= -f= -l|--files-with-matches|--name-only|-L|--files-without-match
-c|--count -q|--quiet -A|--after-context= -B|--before-context= -C|--context=
-m|--max-count= -O=? --max-depth= --threads=""")
_BLAME = git_options("""-L= -S= -C=? -M=? --contents= --diff-algorithm= --ignore-rev=
--ignore-revs-file=""")
_LS_FILES = git_options("""-x|--exclude= -X|--exclude-from= --exclude-per-directory= --format=
--with-tree= --exclude-standard -c|--cached -d|--deleted -i|--ignored -m|--modified -o|--others
-s|--stage""")
_STATUS = git_options("-s|--short -u|--untracked-files=? --ignored=? --porcelain=?")
_HISTORY = ("diff", "diff-files", "diff-index", "diff-tree", "log", "show", "whatchanged")

SUBCOMMANDS = {
    **dict.fromkeys(_HISTORY, Subcommand(_DIFF, _diff)),
    **dict.fromkeys(["annotate", "blame"], Subcommand(_BLAME, _blame)),
    "cat-file": Subcommand(git_options(), _cat_file),
    "grep": Subcommand(_GREP, _grep),
    "ls-files": Subcommand(_LS_FILES, _list_files),
    "rev-parse": Subcommand(Options("--git-path="), _rev_parse),
    "status": Subcommand(_STATUS, _status),
}
