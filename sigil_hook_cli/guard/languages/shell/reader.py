"""The way in to the shell's reader."""

from sigil_hook_cli.guard.languages.shell.interpreter import Interpreter
from sigil_hook_cli.guard.languages.shell.parse import parse
from sigil_hook_cli.guard.languages.shell.streams import Output
from sigil_hook_cli.guard.languages.shell.syntax import Statement
from sigil_hook_cli.guard.languages.shell.variables import ANY_ARGUMENTS, Array
from sigil_hook_cli.guard.model.changed_files import ChangedFiles
from sigil_hook_cli.guard.model.effects import Origin
from sigil_hook_cli.guard.model.text import UNKNOWN
from sigil_hook_cli.guard.programs.run import Language, Run, Source


def read(run: Run, source: Source) -> str:
    """Follow shell text. If either shell may run it, and they differ, follow it as both."""
    trace = run.process.trace
    is_the_call = not run.process.program
    origin = Origin(source.file) if source.file or is_the_call else None
    statement = parse(source.code, trace.budget, origin)
    # A call's own text has arguments only if it was meant as a script, and then they are unknown.
    arguments = ANY_ARGUMENTS if is_the_call else Array.of(source.args[1:])
    run.process.scope.given = {"@": arguments, "0": source.args[0] if source.args else UNKNOWN}
    start, files = trace.environment.state, None if is_the_call else trace.files.copy()
    shell = _follow(
        run, source, statement, is_zsh=source.language == Language.ZSH, is_heard=not is_the_call
    )
    if source.language == Language.SHELL and shell.has_differed:
        trace.environment.state, trace.files = start, files or ChangedFiles(trace.budget)
        _follow(run, source, statement, is_zsh=True, is_heard=False)
    return shell.output.everything() if shell.output else ""


def _follow(
    run: Run, source: Source, statement: Statement, *, is_zsh: bool, is_heard: bool
) -> Interpreter:
    shell = Interpreter(run, is_zsh=is_zsh)
    shell.output = Output(shell.environment) if is_heard else None
    shell.watch_for(source.code)
    for letter in source.options:
        shell.variables.set_option(letter, True)
    shell.finish(shell.exits, shell.run(statement))
    return shell
