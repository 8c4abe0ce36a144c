"""The shell's own commands, which change its state or the course that it takes."""

import re
from collections.abc import Callable, Sequence

from sigil_hook_cli.guard.languages.shell import conditions, reading_input, working_folder
from sigil_hook_cli.guard.languages.shell.arithmetic import calculate
from sigil_hook_cli.guard.languages.shell.assignments import declare
from sigil_hook_cli.guard.languages.shell.context import Frame, Shell
from sigil_hook_cli.guard.languages.shell.ending import NEVER, Ending, merge
from sigil_hook_cli.guard.languages.shell.parameters import key_for
from sigil_hook_cli.guard.languages.shell.simple_commands import DECLARATIONS
from sigil_hook_cli.guard.languages.shell.variables import Array, Several
from sigil_hook_cli.guard.model.state import UNSET
from sigil_hook_cli.guard.model.text import NONZERO, SOME, UNKNOWN, is_exact, plain
from sigil_hook_cli.guard.programs import printing
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.run import Run
from sigil_hook_cli.guard.programs.shells import OPTION_LETTERS, STANDARD_INPUT

Builtin = Callable[[Shell, Sequence[str]], Ending]

_SWITCHES = Options(in_order=True)
_MAX_TRAPS = 8


def _echo(shell: Shell, args: Sequence[str]) -> Ending:
    has_escapes = any("\\" in word for word in args)
    shell.print(printing.echo(args, decodes=has_escapes and shell.as_zsh()))
    return shell.ended()


def _print(shell: Shell, args: Sequence[str]) -> Ending:
    arguments = _SWITCHES.read(args)
    text = ("\n" if arguments.has("-l") else " ").join(arguments.operands)
    shell.print((text if arguments.has("-r") else printing.unescape(text)) + "\n")
    return shell.ended()


def _printf(shell: Shell, args: Sequence[str]) -> Ending:
    name, args = (args[1], args[2:]) if len(args) > 1 and args[0] == "-v" else (None, args)
    text = printing.printf(Run(shell.installed, shell.process, "printf", args, ""))
    if name:
        shell.variables.set(name, text)
    else:
        shell.print(text)
    return shell.ended()


def _command(shell: Shell, args: Sequence[str]) -> Ending:
    arguments = _SWITCHES.read(args)
    argv = ["which", *arguments.operands] if arguments.has("-v -V") else arguments.operands
    return shell.execute(argv, finds_functions=False)


def _exec(shell: Shell, args: Sequence[str]) -> Ending:
    argv = Options("-a=", in_order=True).read(args).operands
    if not argv:
        return shell.ended(True)
    ending = shell.execute(argv, finds_functions=False)
    if not is_exact(argv[0]):  # it may be nothing at all
        return ending
    shell.exits.endings.append(ending)
    return NEVER


def _noglob(shell: Shell, args: Sequence[str]) -> Ending:
    return shell.execute([plain(word) if isinstance(word, Several) else word for word in args])


def _source(shell: Shell, args: Sequence[str]) -> Ending:
    path, *arguments = _SWITCHES.read(args).operands or [""]
    code = shell.stdin() if path in STANDARD_INPUT else shell.process.read(path)
    given = shell.variables.array("@") if arguments else None
    if given:
        shell.variables.set("@", Array.of(arguments))
    outer = shell.returns
    frame = shell.returns = Frame(outer.scope if outer else None)
    ending = shell.evaluate(code, shell.process.path(path))
    shell.returns = outer
    for returned in frame.endings:
        ending = merge(returned, ending)
    if not given or (state := ending.state()) is None:
        return ending
    shell.environment.state = state
    shell.variables.set("@", given)
    return shell.ended()


def _status(args: Sequence[str]) -> bool | None:
    if args and (args[0] == NONZERO or re.fullmatch(r"\d\d?", args[0])):
        return args[0] in ("0", "00")
    return None


def _return(shell: Shell, args: Sequence[str]) -> Ending:
    # Outside a function, bash complains and goes on.
    return shell.leave(shell.returns, _status(args)) if shell.returns else shell.ended(False)


def _jump(shell: Shell, args: Sequence[str], *, is_break: bool) -> Ending:
    if not shell.loops:
        return shell.ended()
    levels = calculate(shell, args[0]) if args else 1
    loops = shell.loops if levels is None else shell.loops[-max(levels, 1) :][:1]
    for loop in loops:
        (loop.broken if is_break else loop.continued).append(shell.environment.state)
    return NEVER


def _set(shell: Shell, args: Sequence[str]) -> Ending:
    words = list(args)
    if words in ([], ["-o"], ["+o"]):
        shell.print(UNKNOWN)
    while words and words[0] != "--" and words[0].startswith(("-", "+")):
        sign, *letters = list(words.pop(0))
        if "o" in letters and words:
            letters.append(OPTION_LETTERS.get(words.pop(0), ""))
        for letter in {*letters} & {*"aefu"}:
            is_heeded = letter != "f" or not shell.as_zsh()  # zsh's -f is another option
            shell.variables.set_option(letter, sign == "-" and is_heeded)
    if words:
        shell.variables.set("@", Array.of(words[words[0] == "--" :]))
    return shell.ended(True)


def _other_options(shell: Shell, args: Sequence[str]) -> Ending:
    """Follow `shopt` and `setopt`. Some of their options change what a pattern fits."""
    names = [word.lower().replace("_", "") for word in args]
    shell.environment.has_guessed |= "nocasematch" in names
    for name, letter in OPTION_LETTERS.items():
        if any(name in word for word in names):  # whether on or off, nothing rests on it now
            shell.variables.set_option(letter, False)
    return shell.ended()


def _shift(shell: Shell, args: Sequence[str]) -> Ending:
    given = shell.variables.array("@")
    count = calculate(shell, args[0]) if args else 1
    if count is None:
        start = shell.environment.choose(range(len(given.items) + given.is_counted()), 0)
        shell.variables.set("@", Array.of(given.items[start:]))
        return shell.ended()
    if count > len(given.items) and given.is_counted():
        return shell.ended(False)
    open_at = [at for at, item in enumerate(given.items[:count]) if isinstance(item, Several)]
    starts = [count]
    if open_at:  # what may be several words may be used up, or not, or may have been none
        starts = list(range(open_at[0], min(count + len(open_at), len(given.items) - 1) + 1))
    shell.variables.set("@", Array.of(given.items[shell.environment.choose(starts, starts[0]) :]))
    return shell.ended(None if open_at else True)


def _unset(shell: Shell, args: Sequence[str]) -> Ending:
    arguments, variables = _SWITCHES.read(args), shell.variables
    for word in arguments.operands:
        name, bracket, subscript = plain(word).partition("[")
        if not is_exact(name):
            shell.environment.has_guessed = True
        elif arguments.has("-f"):
            variables.set_hidden(f"{name}()", UNSET)
        elif bracket:
            array = variables.array(name)
            key = key_for(shell, array, subscript[:-1]) or ""
            shell.environment.has_guessed |= not is_exact(key)
            variables.set(name, array.without(key))
        else:
            variables.unset(name)
    return shell.ended(True)


def _trap(shell: Shell, args: Sequence[str]) -> Ending:
    """Keep a trap's code for the end. It stays if it is reset, as it may have gone off."""
    code, *signals = _SWITCHES.read(args).operands or [""]
    if signals and code not in ("", "-"):
        # A trap on a signal or on errors can change a variable at any point.
        shell.environment.has_guessed |= not {*signals} <= {"0", "EXIT", "RETURN"}
        frame = shell.returns if "RETURN" in signals and shell.returns else shell.exits
        before = shell.environment.get(frame)
        codes = (*before, code) if isinstance(before, tuple) else (code,)
        if len(codes) > _MAX_TRAPS:
            shell.follow_aside(lambda: shell.evaluate(code))
        else:
            frame.has_traps = True
            shell.environment.put(frame, tuple(dict.fromkeys(codes)))
    return shell.ended(True)


def _alias(shell: Shell, args: Sequence[str]) -> Ending:
    for name, equals, code in (word.partition("=") for word in args):
        if equals:
            shell.variables.set_hidden(f"alias {name}", code)
    return shell.ended()


def _getopts(shell: Shell, args: Sequence[str]) -> Ending:
    for name in args[1:2]:
        shell.variables.set(name, SOME)
    given = args[2:] or shell.variables.array("@").items
    shell.variables.set("OPTARG", shell.environment.choose([*given] or [""], UNKNOWN))
    shell.variables.set("OPTIND", SOME if given else "1")
    return shell.ended(None if given else False)


def _let(shell: Shell, args: Sequence[str]) -> Ending:
    values = [calculate(shell, plain(word).strip()) for word in args]
    return shell.ended(bool(values[-1]) if values and values[-1] is not None else None)


def _declaration(name: str) -> Builtin:
    return lambda shell, args: declare(shell, name, args)


BUILTINS: dict[str, Builtin] = {
    **{name: _declaration(name) for name in DECLARATIONS},
    **dict.fromkeys([":", "true"], lambda shell, _: shell.ended(True)),
    **dict.fromkeys([".", "source"], _source),
    **dict.fromkeys(["((", "let"], _let),
    **dict.fromkeys(["[[", "test"], conditions.test),
    **dict.fromkeys(["builtin", "command"], _command),
    **dict.fromkeys(["cd", "chdir"], working_folder.cd),
    **dict.fromkeys(["mapfile", "readarray"], reading_input.mapfile),
    **dict.fromkeys(["setopt", "shopt", "unsetopt"], _other_options),
    # zsh's words that come before a command.
    **dict.fromkeys(["-", "nocorrect"], lambda shell, args: shell.execute(args)),
    "noglob": _noglob,
    "repeat": lambda shell, args: shell.execute(args[1:]),
    "[": lambda shell, args: conditions.test(shell, args[:-1]),
    "alias": _alias,
    "break": lambda shell, args: _jump(shell, args, is_break=True),
    "continue": lambda shell, args: _jump(shell, args, is_break=False),
    "echo": _echo,
    "eval": lambda shell, args: shell.evaluate(" ".join(args).removeprefix("-- ")),
    "exec": _exec,
    "exit": lambda shell, args: shell.leave(shell.exits, _status(args)),
    "false": lambda shell, _: shell.ended(False),
    "getopts": _getopts,
    "popd": working_folder.popd,
    "print": _print,
    "printf": _printf,
    "pushd": working_folder.pushd,
    "read": reading_input.read,
    "return": _return,
    "set": _set,
    "shift": _shift,
    "trap": _trap,
    "unset": _unset,
}
