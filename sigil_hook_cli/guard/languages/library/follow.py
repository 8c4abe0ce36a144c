"""Following a whole program, from its first statement to the callbacks that outlive it."""

from collections.abc import Mapping
from functools import partial

from sigil_hook_cli.guard.languages.library.definitions import DEFINITIONS
from sigil_hook_cli.guard.languages.library.expressions import EXPRESSIONS
from sigil_hook_cli.guard.languages.library.functions import perhaps
from sigil_hook_cli.guard.languages.library.statements import STATEMENTS
from sigil_hook_cli.guard.languages.library.values import (
    Closure,
    Entries,
    Fields,
    Loose,
    More,
    Value,
)
from sigil_hook_cli.guard.languages.library.walk import Dialect, Walk
from sigil_hook_cli.guard.model.budget import Unreadable
from sigil_hook_cli.guard.model.text import DOWNLOAD, SOME, UNKNOWN, has_wildcard, is_known
from sigil_hook_cli.guard.programs.run import Run, Source

_HANDLERS = {**DEFINITIONS, **EXPRESSIONS, **STATEMENTS}


def follow(run: Run, source: Source, dialect: Dialect, library: Mapping[str, Value]) -> str:
    """Note the effects of `source`, and return what it prints.

    `library` has the values of the library's own variables, such as `sys.argv`.
    """
    walk = Walk(run, dialect, _HANDLERS, source.file)
    walk.library = Fields(library)
    environment, had_guessed = walk.environment, walk.environment.has_guessed
    try:
        walk.program = dialect.translate(source.code, run.process.trace.budget)
        end = walk.after(environment.state, walk.program)
        if walk.later or walk.calls_unknown:
            ends = {destination for destination, _ in walk.flow.jumps}
            environment.state = walk.flow.join(end, walk.flow.land(0, *ends)) or environment.state
            _follow_callbacks(walk)
    except (RecursionError, MemoryError):
        raise Unreadable(f"the {source.language} code is nested too deeply") from None
    finally:
        environment.has_guessed = had_guessed
    return DOWNLOAD if DOWNLOAD in run.stdin else walk.output


def arguments_of(words: list[str]) -> Entries:
    """Return a program's arguments as a list. The shell may make several words of one."""
    is_one = (is_known(word) and not has_wildcard(word) for word in words)
    return Entries(tuple(x if one else More(x) for x, one in zip(words, is_one, strict=True)))


def input_of(run: Run) -> Value:
    return Loose(run.stdin or UNKNOWN)


def script_of(run: Run, source: Source) -> str:
    """Return the path of the code's file. Inline code stands in the working folder."""
    return Loose(run.path(source.file or SOME))


def _follow_callbacks(walk: Walk) -> None:
    followed: set[object] = set()
    is_first = True
    while waiting := _take_waiting(walk):
        for callee, args in waiting:
            # A callback that is followed again makes its own callbacks again.
            key = callee.routine if isinstance(callee, Closure) else callee
            if is_first or key not in followed:
                followed.add(key)
                walk.flow.resume(walk.flow.each_way(partial(perhaps, walk, callee, args)))
        is_first = False


def _take_waiting(walk: Walk) -> list[tuple[Value, tuple[Value, ...] | None]]:
    waiting, walk.later = list(walk.later), {}
    if walk.calls_unknown and not waiting:
        waiting, walk.uncalled = [(each, None) for each in walk.uncalled.values()], {}
    return waiting
