"""The way in to the shell's reader."""

from sigil_hook_cli.guard.languages.shell.interpreter import Interpreter
from sigil_hook_cli.guard.languages.shell.parse import parse
from sigil_hook_cli.guard.languages.shell.syntax import Statement
from sigil_hook_cli.guard.languages.shell.variables import ANY_ARGUMENTS, Array
from sigil_hook_cli.guard.model.effects import Origin
from sigil_hook_cli.guard.model.text import UNKNOWN
from sigil_hook_cli.guard.programs.run import Language, Run, Source


def read(run: Run, source: Source) -> str:
    """Follow shell text. If either shell may run it, and they differ, follow it as both."""
    trace = run.process.trace
    is_the_call = not run.process.program
    origin = Origin(source.file) if source.file or is_the_call else None
    statement = parse(source.code, trace.budget, origin)
    is_either = source.language == Language.SHELL
    start, files = trace.environment.state, trace.files.copy() if is_either else trace.files
    shell = _follow(run, source, statement, is_zsh=source.language == Language.ZSH)
    if is_either and shell.has_differed:
        trace.environment.state, trace.files = start, files
        _follow(run, source, statement, is_zsh=True)
    return shell.output.everything() if shell.output else ""


def _follow(run: Run, source: Source, statement: Statement, *, is_zsh: bool) -> Interpreter:
    shell = Interpreter(run.within(), is_zsh=is_zsh)
    shell.watch_for(source.code)
    # A call's own text has arguments only if it was meant as a script, and then they are unknown.
    is_unknown = not source.args and not run.process.program
    shell.variables.set_hidden("@", ANY_ARGUMENTS if is_unknown else Array.of(source.args[1:]))
    shell.variables.set_hidden("0", source.args[0] if source.args else UNKNOWN)
    for letter in source.options:
        shell.variables.set_option(letter, True)
    shell.finish(shell.exits, shell.run(statement))
    return shell
