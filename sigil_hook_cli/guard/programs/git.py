"""git and gh: which of their commands lose work, rewrite a remote or show a file."""

import posixpath
import re
from collections.abc import Callable

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import DOWNLOAD, SOME, is_known, wild
from sigil_hook_cli.guard.programs.arguments import Arguments, split
from sigil_hook_cli.guard.programs.run import Program, Run

_GLOBAL = "-C -c --git-dir --work-tree --namespace"
_TAKES_VALUE = {
    "checkout": "-b -B --orphan --conflict",
    "clean": "-e --exclude",
    "commit": "-m -F --message --file",
    "diff": "-G -S -U",
    "grep": "-A -B -C -e",
    "log": "-G -n -S --author --grep",
    "push": "-o --push-option --repo",
    "rebase": "-x --exec --onto",
    "restore": "-s --source",
    "stash": "-m --message",
    "switch": "-c -C",
}
_NO_CONTENT = "--stat --name-only --name-status --numstat --quiet -l -c"


def _git(run: Run) -> str | None:
    options = split(run.args, _GLOBAL, in_order=True)
    verb, *rest = options.operands or [""]
    for setting in options.values("-c"):
        if setting.startswith(f"alias.{verb}="):
            alias = setting.partition("=")[2]
            return run.script(" ".join([alias[1:] if alias[:1] == "!" else f"git {alias}", *rest]))
    for folder in options.values("-C") + options.values("--work-tree"):
        run = run.within(folder)
    arguments = split(rest, _TAKES_VALUE.get(verb, ""))
    if verb not in _VERBS or arguments.has("-h --help"):
        return None
    return _VERBS[verb](run.with_args(rest, f"git {verb}"), arguments)


def _discard_if(options: str, unless: str = "") -> Callable[[Run, Arguments], None]:
    def check(run: Run, arguments: Arguments) -> None:
        if arguments.has(options) and not arguments.has(unless):
            run.does(Kind.DISCARD, ".")

    return check


def _clean(run: Run, arguments: Arguments) -> None:
    if not arguments.has("-n -i --dry-run --interactive"):
        run.does(Kind.DISCARD, ".")


def _checkout(run: Run, arguments: Arguments) -> None:
    paths = arguments.after_dashes
    if paths is None:  # a lone word that is not known is a branch
        names = arguments.operands
        paths = [name for name in names[:1] if is_known(name)] + names[1:]
        paths = [] if arguments.has("-b -B --orphan") else paths
    if arguments.has("-f --force") and not arguments.after_dashes:
        run.does(Kind.DISCARD, ".")
    _restore_paths(run, arguments, paths)


def _restore(run: Run, arguments: Arguments) -> None:
    if arguments.has("-W --worktree") or not arguments.has("-S --staged"):
        _restore_paths(run, arguments, arguments.operands)


def _restore_paths(run: Run, arguments: Arguments, pathspecs: list[str]) -> None:
    """Named files may be restored; a folder, a pattern or an unknown list may not."""
    if arguments.has("-p --patch"):
        return
    if arguments.has("--pathspec-from-file"):
        run.does(Kind.DISCARD, ".")
    for pathspec in pathspecs:
        is_many = pathspec.startswith(":") or pathspec.endswith("/") or "*" in pathspec
        is_many |= not is_known(pathspec) or posixpath.basename(pathspec) in (".", "..")
        path = run.path(pathspec)
        paths = run.process.trace.paths
        if is_many or path == paths.project or paths.is_folder(path):
            run.does(Kind.DISCARD, "." if pathspec.startswith(":") else pathspec)
        else:
            run.writes(pathspec)


def _remove(run: Run, arguments: Arguments) -> None:
    if not arguments.has("--cached -n --dry-run"):
        for path in arguments.operands:
            run.deletes(path, recursive=arguments.has("-r"))


def _stash(run: Run, arguments: Arguments) -> None:
    if arguments.operands[:1] == ["clear"]:
        run.does(Kind.DISCARD, ".")


def _reflog(run: Run, arguments: Arguments) -> None:
    if arguments.operands[:1] == ["expire"] and {"now", "all"} & {*arguments.values("--expire")}:
        run.does(Kind.DISCARD, ".")


def _push(run: Run, arguments: Arguments) -> None:
    _fetch(run, arguments)
    forced = "-f -d --force --force-with-lease --delete --mirror --prune"
    refspecs = arguments.operands[1:]
    is_forced = arguments.has(forced) or any(re.match(r"\+|:.", spec) for spec in refspecs)
    if is_forced and not arguments.has("-n --dry-run"):
        run.does(Kind.REWRITE_REMOTE, run.name)


def _fetch(run: Run, arguments: Arguments) -> None:
    for word in arguments.operands:
        if remote := re.match(r"\w+://.+|[\w.-]+@[\w.-]+(?=:)", word):
            run.does(Kind.FETCH, remote[0])


def _config(run: Run, arguments: Arguments) -> None:
    keys = [word.lower() for word in arguments.operands[:-1] if word != "get"]
    if "core.hookspath" in keys and not arguments.has("--get --unset"):
        run.does(Kind.PERSIST, "git config core.hooksPath")


def _show(run: Run, arguments: Arguments) -> str | None:
    if arguments.has("--name-only"):
        # Files in conflict are few, and choosing a side is how one resolves them.
        return f"{SOME}\n" if "U" in arguments.values("--diff-filter") else "**\n"
    if not arguments.has(_NO_CONTENT) and (run.name != "git log" or arguments.has("-p --patch")):
        for word in arguments.operands[run.name == "git grep" and not arguments.has("-e") :]:
            if not word.startswith((":!", ":^", ":(exclude")):
                run.does(Kind.SEARCH, word.rpartition(":")[2])
    return None


def _nested(run: Run, arguments: Arguments) -> None:
    for code in arguments.values("-x --exec") if run.name == "git rebase" else []:
        run.script(code)
    if arguments.operands[:1] in (["foreach"], ["run"]):
        words = run.args[run.args.index(arguments.operands[0]) + 1 :]
        run.script(" ".join(split(words, in_order=True).operands))


def _rev_parse(run: Run, arguments: Arguments) -> str | None:
    project = run.process.trace.paths.project
    if arguments.has("--show-toplevel"):
        return project + "\n"
    if arguments.has("--git-dir --git-common-dir --absolute-git-dir --git-path"):
        return posixpath.join(project, ".git", *arguments.operands) + "\n"
    return SOME + "\n"


def _list_files(run: Run, arguments: Arguments) -> str:
    patterns = [f"**/{spec}" if "*" in spec else f"{spec}/**" for spec in arguments.operands]
    return wild("".join(f"{pattern}\n" for pattern in patterns or ["**"]))


_VERBS: dict[str, Callable[[Run, Arguments], str | None]] = {
    **dict.fromkeys(["bisect", "rebase", "submodule"], _nested),
    **dict.fromkeys(["blame", "cat-file", "diff", "grep", "log", "show"], _show),
    **dict.fromkeys(["clone", "fetch", "ls-remote", "pull"], _fetch),
    "checkout": _checkout,
    "checkout-index": _discard_if("-a --all", unless="--prefix"),
    "clean": _clean,
    "config": _config,
    "ls-files": _list_files,
    "push": _push,
    "read-tree": _discard_if("--reset"),
    "reflog": _reflog,
    "reset": _discard_if("--hard"),
    "restore": _restore,
    "rev-parse": _rev_parse,
    "rm": _remove,
    "stash": _stash,
    "switch": _discard_if("-f --force --discard-changes"),
}


def _gh(run: Run) -> str | None:
    valued = "-b -d -f -F -H -q -R -t -X --body --body-file --field --input --jq --method --title"
    arguments = split(run.args, valued)
    command, operands = arguments.operands[:2], arguments.operands[2:]
    files = arguments.values("--body-file --input")
    if command in (["gist", "create"], ["release", "upload"], ["release", "create"]):
        files += operands
    for file in files:
        run.reads(file)
    if command == ["repo", "delete"] or (command == ["repo", "sync"] and arguments.has("--force")):
        run.does(Kind.REWRITE_REMOTE, f"{run.name} {' '.join(command)}")
    deletes = command[:1] == ["api"] and "DELETE" in map(str.upper, arguments.values("-X --method"))
    if deletes and re.search(r"/git/refs/|^/?repos/[^/]+/[^/]+/?$", command[-1]):
        run.does(Kind.REWRITE_REMOTE, f"{run.name} api")
    return DOWNLOAD if command[:1] == ["api"] or command == ["gist", "view"] else None


PROGRAMS: dict[str, Program] = {"gh": _gh, "git": _git, "glab": _gh}
