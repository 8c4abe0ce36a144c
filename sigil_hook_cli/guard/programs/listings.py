"""Programs that print names, which the next program in a pipe may then act on."""

import posixpath
from collections.abc import Sequence

from sigil_hook_cli.guard.model.text import SOME, is_known, wild
from sigil_hook_cli.guard.programs.arguments import split
from sigil_hook_cli.guard.programs.run import Program, Run

_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_FIND_NAMES = ("-name", "-iname", "-path", "-ipath", "-wholename")
_FIND_NARROWS = ("-empty", "-regex", "-iregex", "-size", "-samefile", "-inum", "-xtype", "-lname")
_FIND_AGES = ("-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin", "-newer", "-newermt")


def _find(run: Run) -> str:
    words = [word for word in run.args if word not in ("-H", "-L", "-P", "-E")]
    start = next((at for at, word in enumerate(words) if word[:1] in ("-", "(", "!")), len(words))
    tests, commands = _split_actions(words[start:])
    roots = words[:start] or ["."]
    found = _found(roots, tests)
    if "-delete" in tests:
        before = tests[: tests.index("-delete")]  # it acts before any later test is made
        is_narrowed = before[-1:] != ["-o"] and _found_names(before) != [""]
        for path in found if is_narrowed else _found(roots, []):
            run.deletes(path)
    outputs = [
        run.execute([w.replace("{}", path) for w in argv], stdin="")
        for argv in commands
        for path in found
    ]
    return "".join(outputs) if commands else "".join(f"{path}\n" for path in found)


def _found(roots: list[str], tests: list[str]) -> list[str]:
    if "-maxdepth 0" in " ".join(tests):
        return roots
    depth = "" if "-maxdepth 1" in " ".join(tests) else "**/"
    names = _found_names(tests)
    return [root + wild(f"/{depth}{name}" if name else "/**") for root in roots for name in names]


def _split_actions(words: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    tests: list[str] = []
    commands: list[list[str]] = []
    current = tests
    for word in words:
        if current is tests and word in _FIND_ACTIONS:
            commands.append(current := [])
        elif current is not tests and (word == ";" or (word == "+" and current[-1:] == ["{}"])):
            current = tests
        else:
            current.append(word)
    return tests, commands


def _found_names(tests: list[str]) -> list[str]:
    """A pattern for each kind of name that the tests let through; "" for every name."""
    if "-prune" in tests and "-o" in tests[tests.index("-prune") :]:
        tests = tests[tests.index("-o", tests.index("-prune")) :]  # what came before is left out
    names, is_narrowed, negated_depth, depth = [], False, None, 0
    for before, word, after in zip(["", *tests], tests, [*tests[1:], ""], strict=False):
        is_negated = before in ("!", "-not") or negated_depth is not None
        if word == "(":
            negated_depth = depth if is_negated and negated_depth is None else negated_depth
            depth += 1
        elif word == ")":
            depth -= 1
            negated_depth = None if negated_depth == depth else negated_depth
        elif word in _FIND_NAMES and not is_negated:
            name = after.removeprefix("./").removeprefix("*/")
            names.append("" if name == "*" else name)
        elif not is_negated:
            is_narrowed |= word in (*_FIND_NARROWS, *_FIND_AGES) or (word, after) == ("-type", "l")
    return names or [f"*{SOME}" if is_narrowed else ""]


def _fd(run: Run) -> str:
    actions = ("-x", "-X", "--exec", "--exec-batch")
    at = next((at for at, word in enumerate(run.args) if word in actions), len(run.args))
    arguments = split(run.args[:at], "-d -e -E -t --exclude --extension --max-depth --type")
    pattern, *roots = arguments.operands or ["."]
    is_narrowed = pattern not in (".", "", ".*") or arguments.has("-e --extension")
    found = [f"{root}/**/*{SOME}" if is_narrowed else f"{root}/**" for root in roots or ["."]]
    argv = [word for word in run.args[at + 1 :] if word != ";"]
    for path in found if argv else []:
        run.execute(
            [w.replace("{}", path) for w in (argv if "{}" in argv else [*argv, "{}"])], stdin=""
        )
    return "".join(f"{path}\n" for path in found)


def _ls(run: Run) -> str:
    arguments = split(run.args)
    # Of a folder it prints the bare names inside; of a pattern, the paths that match.
    names = [
        name if "*" in name or arguments.has("-d") else "*" if name in (".", "./") else f"*{SOME}"
        for name in arguments.operands or ["."]
    ]
    return "".join(f"{name}\n" for name in names)


def _mktemp(run: Run) -> str:
    arguments = split(run.args, "-p --suffix")
    template = next(iter(arguments.operands), "")
    folder = next(filter(None, arguments.values("-p --tmpdir")), "")
    if not folder and (not template or arguments.has("-t --tmpdir")):
        folder = run.variable("TMPDIR")
    return posixpath.join(folder, template.rstrip("X") + SOME) + "\n"


def _basename(run: Run) -> str:
    path = next(iter(split(run.args, "-s").operands), "")
    name = posixpath.basename(path.rstrip("/"))
    return (name if is_known(name) and len(run.args) == 1 else SOME) + "\n"


def _dirname(run: Run) -> str | None:
    path = next(iter(split(run.args).operands), "")
    if not is_known(posixpath.basename(path)):
        return None
    return (posixpath.dirname(run.path(path) if path == "~" else path.rstrip("/")) or ".") + "\n"


def _realpath(run: Run) -> str:
    return "".join(run.path(path) + "\n" for path in split(run.args).operands)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["find", "gfind"], _find),
    **dict.fromkeys(["fd", "fdfind"], _fd),
    **dict.fromkeys(["readlink", "realpath"], _realpath),
    **dict.fromkeys(["date", "hostname", "id", "nproc", "seq", "uname", "uuidgen"], lambda _: SOME),
    "basename": _basename,
    "dirname": _dirname,
    "ls": _ls,
    "mktemp": _mktemp,
    "whoami": lambda run: run.variable("USER") + "\n",
}
