"""Every language that the guard reads, and the one way in to their readers."""

import functools
import importlib
from typing import Protocol, cast

from sigil_hook_cli.guard.model.budget import OverBudget, Unreadable
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN
from sigil_hook_cli.guard.programs.run import Language, Program, Run, Source
from sigil_hook_cli.guard.programs.table import find_program

# By module, since a reader is loaded only when a call needs it.
_READERS = {
    Language.SHELL: "shell.reader",
    Language.BASH: "shell.reader",
    Language.ZSH: "shell.reader",
    Language.PYTHON: "python.reader",
    Language.JAVASCRIPT: "javascript.reader",
    Language.TYPESCRIPT: "javascript.reader",
    Language.PERL: "tokens.reader",
    Language.PHP: "tokens.reader",
    Language.RUBY: "tokens.reader",
    Language.SQL: "sql",
    Language.APPLESCRIPT: "applescript",
}


class Reader(Protocol):
    """What a language's module provides."""

    def read(self, run: Run, source: Source) -> str:
        """Note the effects of `source` in `run.process`, which is new and the reader's own.

        Return what the code prints. Raise Unreadable if it cannot be followed.
        """


@functools.cache
def _reader_of(language: Language) -> Reader:
    return cast(Reader, importlib.import_module(f"{__package__}.{_READERS[language]}"))


class Known:
    """The programs and languages that the guard knows."""

    def program(self, name: str) -> Program:
        return find_program(name)

    def interpret(self, run: Run, source: Source) -> str:
        """Follow code in a new process. What cannot be read is noted, and the call goes on."""
        if source.code.lstrip().startswith(DOWNLOAD) and source.language != Language.SQL:
            run.does(Kind.RUN_DOWNLOAD, run.name)
        if source.code.strip() in (UNKNOWN, DOWNLOAD):
            return UNKNOWN
        trace = run.process.trace
        trace.budget.spend(10 + len(source.code) // 8)
        start = trace.environment.state
        try:
            return _reader_of(source.language).read(run.within(), source)
        except OverBudget:
            raise
        except Unreadable as problem:
            trace.problems.append(str(problem))
            return UNKNOWN
        finally:
            trace.environment.state = start  # a process changes nothing in its parent
