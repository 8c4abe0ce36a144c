"""Following a command with its input and output redirected."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from sigil_hook_cli.guard.languages.shell.context import Shell
from sigil_hook_cli.guard.languages.shell.ending import Ending
from sigil_hook_cli.guard.languages.shell.expand import Expander
from sigil_hook_cli.guard.languages.shell.streams import Input, Output
from sigil_hook_cli.guard.languages.shell.syntax import Redirect, Substitution, Word
from sigil_hook_cli.guard.model.text import Rough
from sigil_hook_cli.guard.programs.shells import STANDARD_INPUT

_OWN_OUTPUT = ("1", "/dev/stdout", "/dev/fd/1")


class Streams(NamedTuple):
    """Where a command's input comes from, and where its output goes."""

    inputs: tuple[tuple[str, str | Input], ...] = ()  # by descriptor; an Input is open already
    is_diverted: bool = False  # the output does not go where the shell's does
    files: tuple[tuple[str, bool], ...] = ()  # that get the output, and whether it is appended
    readers: tuple[Substitution, ...] = ()  # `> >(command)`
    may_fail: bool = False  # a file may not open
    arguments: tuple[str, ...] = ()  # words that only zsh takes for a target


def open_redirects(shell: Shell, redirects: Sequence[Redirect]) -> Streams:
    """Note the effects of opening the files, and return what is open."""
    streams, expander = Streams(), Expander(shell)
    for redirect in redirects:
        target = redirect.target
        if redirect.operator.startswith("<<"):
            text = expander.text(target) + "\n" * (redirect.operator == "<<<")
            streams = _with_input(streams, redirect, text or "\n")
        elif reader := _reader(target):
            is_diverted = streams.is_diverted or redirect.descriptor in ("", "1")
            streams = streams._replace(readers=(*streams.readers, reader), is_diverted=is_diverted)
        else:
            for path in expander.arguments([target]):
                streams = _open(shell, streams, redirect, path)
    return streams


def redirected(shell: Shell, streams: Streams, action: Callable[[], Ending]) -> Ending:
    """Follow `action` with these streams."""
    environment = shell.environment
    start, outer = environment.state, (shell.inputs, shell.output)
    output = Output(environment) if streams.files or streams.readers else None
    opened = {number: Input(x) if isinstance(x, str) else x for number, x in streams.inputs}
    shell.inputs = shell.inputs | opened
    shell.output = output if streams.is_diverted or output else shell.output
    try:
        ending = action()
        printed = output.everything() if output else ""
        for reader in streams.readers:
            environment.state, shell.inputs, shell.output = start, {"0": Input(printed)}, None
            shell.subshell(partial(shell.run, reader.body))
        environment.state = start
        for path, appends in streams.files:
            shell.process.remember(path, printed, appends=appends)
    finally:
        shell.inputs, shell.output = outer
    return Ending.of(ending.ok) if streams.may_fail and ending.status() else ending


def _reader(target: Word) -> Substitution | None:
    match target:
        case (Substitution(opener=">(") as reader,):
            return reader
    return None


def _with_input(streams: Streams, redirect: Redirect, given: str | Input) -> Streams:
    return streams._replace(inputs=(*streams.inputs, (redirect.descriptor or "0", given)))


def _open(shell: Shell, streams: Streams, redirect: Redirect, target: str) -> Streams:
    operator, process = redirect.operator, shell.process
    is_descriptor = operator.endswith("&") and (target.rstrip("-").isdecimal() or target == "-")
    if not is_descriptor and not target.startswith("/dev/"):
        streams = streams._replace(may_fail=True)
    if operator.startswith("<"):
        if is_descriptor or target in STANDARD_INPUT:
            return _with_input(streams, redirect, shell.input_on(target if is_descriptor else "0"))
        content = process.read(target)
        if operator == "<>":
            process.write(target)
        is_piped = target.startswith("/dev/fd/")  # so no other program can have changed it
        return _with_input(streams, redirect, content if is_piped else Rough(content))
    if operator.endswith("!") and not shell.as_zsh():  # to bash, the file is named "!"
        streams, target = streams._replace(arguments=(*streams.arguments, target)), "!"
    if not is_descriptor:
        process.write(target, keeps=">>" in operator)
    if redirect.descriptor not in ("", "1") or target in _OWN_OUTPUT:
        return streams
    if is_descriptor or target == "/dev/null":
        return streams._replace(is_diverted=True)
    files = (*streams.files, (process.path(target), ">>" in operator))
    return streams._replace(is_diverted=True, files=files)
