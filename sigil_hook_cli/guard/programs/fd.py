"""`fd`: which files it lists, or hands to a command."""

import posixpath
import re
from collections.abc import Sequence

from sigil_hook_cli.guard.model.text import SOME, STAR, Rough, wild
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.selections import (
    HIDDEN,
    Selection,
    as_wildcards,
    filled,
    last_name,
)

_FD = Options("""-H|--hidden|-u|--unrestricted -g|--glob -F|--fixed-strings -p|--full-path
-d|--max-depth|--maxdepth= -e|--extension= -t|--type= -C|--base-directory=
--search-path= -E|--exclude= -S|--size= -o|--owner= -c|--color= -j|--threads= --and= --batch-size=
--changed-before|--older|--change-older-than= --changed-within|--newer|--change-newer-than=
--exact-depth= --format= --ignore-contain= --ignore-file= --max-results= --min-depth|--mindepth=
--path-separator= -h|--help -V|--version""")


def _fd(run: Run) -> str | None:
    words, commands = _split_commands(run.args)
    arguments = _FD.read(words)
    if arguments.has("-h -V"):
        return None
    if folder := arguments.last("-C"):
        run = run.within(folder)
    roots = arguments.operands[1:] + arguments.values("--search-path") or ["."]
    selections, is_deep = _selections(arguments), arguments.last("-d") != "1"
    run.spend(len(roots) * len(selections))
    paths = [
        path
        for root in roots
        for selection in selections
        for path in selection.below(run, root, is_deep=is_deep)
    ]
    if commands:
        return Rough("".join(_execute(run, argv, path) for argv in commands for path in paths))
    return Rough("".join(f"{path}\n" for path in paths))


def _split_commands(args: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """Return fd's own arguments, and the commands that it is to run."""
    own: list[str] = []
    commands: list[list[str]] = []
    current = own
    for word in args:
        if current is not own and word == ";":
            current = own
        elif current is own and re.fullmatch(r"-[01aFgHiIlLpqsu]*[xX]|--exec(-batch)?", word):
            own.append(word)
            commands.append(current := [])
        else:
            current.append(word)
    return own, commands


def _selections(arguments: Arguments) -> list[Selection]:
    text = next(iter(arguments.operands), "")
    if arguments.has("-F"):
        pattern: str | None = STAR + text + STAR
    else:
        pattern = wild(text or "*") if arguments.has("-g") else as_wildcards(text, is_whole=False)
    selection = Selection(spared=frozenset() if arguments.has("-H") else HIDDEN)
    if extensions := arguments.values("-e"):
        return [selection.named(f"{STAR}.{each.lstrip('.')}") for each in extensions]
    is_rare_type = not {"e", "empty", "l", "symlink"}.isdisjoint(arguments.values("-t"))
    if pattern is None or is_rare_type or (pattern.startswith(".") and not arguments.has("-H")):
        return [selection._replace(is_narrowed=True)]
    return [selection.at(pattern) if arguments.has("-p") else selection.named(pattern)]


def _execute(run: Run, argv: list[str], path: str) -> str:
    name = last_name(path)
    parts = {"{}": path, "{/}": name, "{//}": posixpath.dirname(path)}
    parts |= {"{.}": posixpath.splitext(path)[0] + SOME, "{/.}": posixpath.splitext(name)[0] + SOME}
    if not any(placeholder in word for word in argv for placeholder in parts):
        argv = [*argv, "{}"]
    for placeholder, value in parts.items():
        argv = [filled(run, word, placeholder, value) for word in argv]
    return run.execute(argv, stdin="")


PROGRAMS: dict[str, Program] = {"fd": _fd, "fdfind": _fd}
