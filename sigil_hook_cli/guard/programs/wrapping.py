"""How a program that starts another one finds that command among its own arguments.

No list of a wrapper's options stays complete. An option that is not declared may be a switch, or
may take the next word, so the command is followed from both places. That is why wrappers declare
their switches too: after a declared one there is no doubt.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sigil_hook_cli.guard.model.text import DOWNLOAD, Rough
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.run import Run

_MAX_READINGS = 6
_MAX_LEADING_WORDS = 64


def leading(declaration: str = "") -> Options:
    """Return the options of a program that reads them with `getopt_long`, up to an operand."""
    return Options(f"{declaration} --help --version", in_order=True, abbreviates=True)


def readings(options: Options, args: Sequence[str]) -> Iterator[Arguments]:
    """Yield each way to read `args`, for a program whose options end at its first operand."""
    for _ in range(_MAX_READINGS):
        arguments = options.read(args)
        yield arguments
        at = len(args) - len(arguments.operands)
        if not (arguments.options and arguments.operands) or arguments.after_dashes is not None:
            return
        if arguments.options[-1][0] in arguments.declared or "=" in args[at - 1]:
            return
        args = [*args[:at], *args[at + 1 :]]


def read_until(options: Options, args: Sequence[str], last: str) -> tuple[Arguments, list[str]]:
    """Read options up to the value of one in `last`, such as Python's `-c`. Return the rest too."""
    for at in range(1, min(len(args), _MAX_LEADING_WORDS) + 1):
        arguments = options.read(args[:at])
        if arguments.operands:
            break
        if any(arguments.values(last)):
            return arguments, list(args[at:])
    arguments = options.read(args)
    return arguments, arguments.operands


def assignments(words: Sequence[str]) -> tuple[dict[str, str | None], list[str]]:
    """Return the variables that leading `NAME=value` words set, and the words after them."""
    variables: dict[str, str | None] = {}
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if not equals or name.startswith("-"):
            return variables, list(words[at:])
        variables[name] = value
    return variables, []


def passed(run: Run, settings: Iterable[str]) -> dict[str, str | None]:
    """Return the variables of options such as `-e NAME=value`. A bare name keeps its own value."""
    parts = (setting.partition("=") for setting in settings)
    return {name: value if equals else run.variable(name) for name, equals, value in parts}


def with_input(run: Run, stdin: str) -> Run:
    return Run(run.installed, run.process, run.name, run.args, stdin)


def one_of(outputs: Iterable[str | None]) -> str | None:
    """Return what is printed by one of several commands, without knowing which of them ran."""
    found = list(outputs)
    if len(found) == 1:
        return found[0]
    return DOWNLOAD if any(DOWNLOAD in output for output in found if output) else None


def in_turn(outputs: Iterable[str]) -> str:
    """Return what several commands print, one after another."""
    found = list(outputs)
    text = "".join(found)
    return Rough(text) if any(isinstance(output, Rough) for output in found) else text


@dataclass(frozen=True)
class Wrapper:
    """A program that runs the command that follows its options."""

    options: Options
    skips: int = 0  # operands of its own that come before the command
    folder: str = ""  # the options that name the working folder
    code: str = ""  # the options whose value is shell text
    sets: str = ""  # the options whose value is NAME=value
    stops: str = ""  # the options with which it runs nothing
    assigns: bool = False  # NAME=value may stand before the command
    is_silent: bool = True  # it prints the command's output, and nothing else

    def __call__(self, run: Run) -> str | None:
        output = one_of(self._start(run, each) for each in readings(self.options, run.args))
        return output if self.is_silent else one_of([output, None])

    def _start(self, run: Run, arguments: Arguments) -> str | None:
        argv = arguments.operands[self.skips :]
        if self.skips and argv and argv[0].startswith("-"):  # more options, after its own operand
            more = self.options.read(argv)
            arguments, argv = more._replace(options=arguments.options + more.options), more.operands
        if arguments.has(f"--help --version {self.stops}"):
            return None
        variables, argv = assignments(argv) if self.assigns else ({}, argv)
        variables |= passed(run, arguments.values(self.sets))
        run = run.within(arguments.last(self.folder), variables)
        if code := arguments.last(self.code):
            return run.script(code)
        return run.execute(argv) if argv else None
