"""The builtins that put their input into variables: `read` and `mapfile`."""

import re
from collections.abc import Sequence

from sigil_hook_cli.guard.languages.shell.context import Shell
from sigil_hook_cli.guard.languages.shell.ending import Ending
from sigil_hook_cli.guard.languages.shell.expand import separator_pattern
from sigil_hook_cli.guard.languages.shell.variables import Array, Several
from sigil_hook_cli.guard.model.state import MAX_VALUES
from sigil_hook_cli.guard.model.text import UNKNOWN, Rough, has_wildcard, is_exact, is_known
from sigil_hook_cli.guard.programs.arguments import Arguments, Options

_READ = Options("-a= -d= -i= -n= -N= -p= -t= -u=", in_order=True)
_MAPFILE = Options("-c= -C= -d= -n= -O= -s= -u=", in_order=True)


def read(shell: Shell, args: Sequence[str]) -> Ending:
    arguments, environment = _READ.read(args), shell.environment
    text = _input(shell, arguments, "-n -N -k -q")
    end = (arguments.last("-d") or "\n")[0]
    shell.budget.spend(len(text) // 256)
    lines = list(dict.fromkeys(filter(None, text.split(end)))) or [UNKNOWN]
    is_long = len(lines) >= MAX_VALUES - 1  # too long to choose from, so it is read in order
    environment.has_guessed |= isinstance(text, Rough) and any(map(is_exact, lines))
    if (is_long or not isinstance(text, Rough)) and is_known(text) and not has_wildcard(text):
        line, found, _ = text.partition(end)
        # A NUL in the input stands as a line break, so the text may also have had none.
        if arguments.last("-d") == "" and environment.choose((False, True), False):
            line, found = text, ""
        shell.input_on(arguments.last("-u") or "0").take(environment, len(line + found))
        _assign(shell, arguments, line)
        return shell.ended(bool(found) if is_exact(line) or found else None)
    # Nobody knows how many lines come, so any of them may be the next, or there may be none.
    environment.has_guessed |= any(map(is_exact, lines))
    lines[MAX_VALUES - 2 :] = [UNKNOWN] if is_long else []
    line = environment.choose(lines, UNKNOWN)
    _assign(shell, arguments, line)
    return shell.ended()


def mapfile(shell: Shell, args: Sequence[str]) -> Ending:
    arguments = _MAPFILE.read(args)
    text = _input(shell, arguments, "-n -O -s")
    lines = text.removesuffix("\n").split((arguments.last("-d") or "\n")[0]) if text else []
    is_counted = is_exact(text) and not isinstance(text, Rough)
    ending = "" if arguments.has("-t -d") else "\n"
    items = [line + ending if is_counted else Several(line) for line in lines]
    shell.variables.set(next(iter(arguments.operands), "MAPFILE"), Array.of(items))
    return shell.ended(True)


def _input(shell: Shell, arguments: Arguments, unfollowed: str) -> str:
    """Return the input. With nothing piped in, it comes from somewhere that is not known."""
    given = shell.input_on(arguments.last("-u") or "0")
    return UNKNOWN if arguments.has(unfollowed) or not given.text else given.rest(shell.environment)


def _assign(shell: Shell, arguments: Arguments, line: str) -> None:
    variables = shell.variables
    if not arguments.has("-r"):
        line = re.sub(r"\\(.)", r"\1", line)
    separators = variables.separators()
    names = [name.partition("?")[0] for name in arguments.operands]  # zsh puts a prompt there
    array = arguments.last("-a") or (names[0] if names and arguments.has("-A") else None)
    if not names and not array:
        variables.set("REPLY", line)
        return
    line = line.strip("".join(char for char in separators if char in " \t\n"))
    fields = [line]
    if separators and (array or len(names) > 1):
        fields = re.split(
            separator_pattern(separators), line, maxsplit=0 if array else len(names) - 1
        )
    if array:
        fields = fields[:-1] if fields[-1] == "" else fields
        variables.set(array, Array.of([x if is_known(x) else Several(x) for x in fields]))
        return
    fields += ["" if is_known(line) else UNKNOWN] * len(names)
    for name, field in zip(names, fields, strict=False):
        variables.set(name, field)
