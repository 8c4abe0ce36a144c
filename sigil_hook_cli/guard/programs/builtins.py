"""The shell's own commands, which change its state or print their arguments."""

import re

from sigil_hook_cli.facts.paths import MAX_PATH
from sigil_hook_cli.guard.effects import UNKNOWN
from sigil_hook_cli.guard.programs.arguments import split
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.shell.expand import SPLIT
from sigil_hook_cli.guard.shell.words import unescape

_CONVERSION = re.compile(r"%[-+ #0-9.]*[a-zA-Z]")


def _change_folder(run: Run) -> str:
    shell, operands = run.shell, split(run.args).operands
    before = shell.values_of("PWD")
    if run.name == "popd" or operands == ["-"]:
        after = list(shell.values_of("pushed" if run.name == "popd" else "OLDPWD"))
    else:
        after = [shell.path(target, cwd) for cwd in before for target in operands or ["~"]]
    if run.name != "cd":
        shell.assign("pushed", before if run.name == "pushd" else [UNKNOWN])
    shell.assign("OLDPWD", before)
    shell.assign("PWD", [folder if len(folder) < MAX_PATH else UNKNOWN for folder in after])
    return ""


def _echo(run: Run) -> str:
    flags = 0
    while flags < len(run.args) and re.fullmatch("-[neE]+", run.args[flags]):
        flags += 1
    text = " ".join(run.args[flags:])
    return (unescape(text) if "e" in "".join(run.args[:flags]) else text) + "\n"


def _printf(run: Run) -> str:
    arguments = split(run.args, "-v", in_order=True)
    template, *values = arguments.operands or [""]
    pieces = _CONVERSION.split(unescape(template).replace("\0", "\n"))
    step = len(pieces) - 1
    parts = []
    for start in range(0, max(len(values), 1), step) if step else [0]:
        run.shell.trace.spend(len(template) // 16)
        filling = [*values[start : start + step], *[""] * len(pieces)]
        parts += [piece + value for piece, value in zip(pieces, filling, strict=False)]
    for name in arguments.values("-v"):
        run.shell.assign(name, ["".join(parts)])
    return "".join(parts)


def _read(run: Run) -> str:
    arguments = split(run.args, "-a -d -n -N -p -t -u -i")
    names = arguments.operands + arguments.values("-a") or ["REPLY"]
    lines = [line.strip() for line in run.stdin.split("\n") if line.strip()] or [UNKNOWN]
    for place, name in enumerate(names):
        fields = [line.split(maxsplit=len(names) - 1) for line in lines]
        run.shell.assign(name, [each[place] if place < len(each) else UNKNOWN for each in fields])
    return ""


def _read_lines(run: Run) -> str:
    for name in split(run.args, "-d -n -s -u").operands:
        run.shell.assign(name, [SPLIT.join(run.stdin.splitlines()) or UNKNOWN])
    return ""


def _source(run: Run) -> str | None:
    if not run.args:
        return None
    code = run.stdin if run.args[0] == "/dev/stdin" else run.reads(run.args[0])
    return run.shell.evaluate(code, "")


def _in_this_shell(run: Run) -> str | None:
    arguments = split(run.args, "-a -f -o", in_order=True)
    if run.name == "command" and arguments.has("-v -V"):
        return _which(run)
    return run.shell.execute(arguments.operands, run.stdin)


def _which(run: Run) -> str:
    """Somewhere on the PATH: enough to know what `$(which rm)` runs."""
    return "".join(f"{UNKNOWN}/{name}\n" for name in split(run.args).operands)


def _set(run: Run) -> str:
    if (values := split(run.args).after_dashes) is not None:
        run.shell.set_arguments(values)
    return ""


def _shift(run: Run) -> str:
    values = run.variable("@").split(SPLIT)
    run.shell.set_arguments(values if values == [UNKNOWN] else values[1:])
    return ""


def _unset(run: Run) -> str:
    for name in set(split(run.args).operands) - {"PWD", "HOME"}:
        run.shell.assign(name, [""])
    return ""


def _declare(run: Run) -> str:
    """An assignment that is quoted whole, which the grammar takes for an argument."""
    for name, equals, value in (word.partition("=") for word in run.args):
        if equals:
            run.shell.assign(name, [value])
    return ""


def _trap(run: Run) -> str:
    handlers = split(run.args, in_order=True).operands[:1]
    run.shell.assign("trap", [*run.shell.values_of("trap"), *handlers])
    return ""


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["cd", "pushd", "popd"], _change_folder),
    **dict.fromkeys(["builtin", "command", "coproc", "exec", "noglob", "time"], _in_this_shell),
    **dict.fromkeys([":", "[", "exit", "false", "return", "sleep", "test", "true"], lambda _: ""),
    **dict.fromkeys(["declare", "export", "local", "readonly", "typeset"], _declare),
    **dict.fromkeys(["mapfile", "readarray"], _read_lines),
    **dict.fromkeys([".", "source"], _source),
    "echo": _echo,
    "eval": lambda run: run.shell.evaluate(" ".join(run.args).removeprefix("-- "), run.stdin),
    "printf": _printf,
    "pwd": lambda run: run.variable("PWD") + "\n",
    "read": _read,
    "set": _set,
    "shift": _shift,
    "trap": _trap,
    "unset": _unset,
    "which": _which,
}
