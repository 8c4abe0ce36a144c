"""The text that flows into and out of a shell's commands."""

from collections.abc import Hashable

from sigil_hook_cli.guard.model.environment import Environment
from sigil_hook_cli.guard.model.loops import Tally
from sigil_hook_cli.guard.model.state import LOST, State
from sigil_hook_cli.guard.model.text import UNKNOWN, Rough

_MAX_BRANCHING_PIECES = 8


class Input:
    """A command's input. As a key, its value is how much of it `read` has taken."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.has_been_read = False

    def rest(self, environment: Environment) -> str:
        taken = environment.get(self) if self.has_been_read else None
        if taken is None:
            return self.text
        return type(self.text)(self.text[taken:]) if isinstance(taken, int) else Rough(self.text)

    def take(self, environment: Environment, count: int) -> None:
        taken = environment.get(self)
        self.has_been_read = True
        environment.put(self, (taken if isinstance(taken, int) else 0) + count)


class _Printed:
    """A piece of output, and all that was printed before it on the same way."""

    __slots__ = ("before", "text")

    def __init__(self, before: Hashable, text: str) -> None:
        self.before = before
        self.text = text


class Output(Tally):
    """Collects what some commands print.

    For a pipe or a file it is enough to know all that any branch prints. A substitution becomes
    words, so it `keeps_ways`: the state then holds what each way has printed, under this key.
    """

    def __init__(self, environment: Environment, *, keeps_ways: bool = False) -> None:
        self.keeps_ways = keeps_ways
        self._environment = environment
        self._share = environment.state.share
        self._pieces: list[str] = []
        self._is_rough = False
        self._branches = False

    def add(self, text: str) -> None:
        state = self._environment.state
        self._pieces.append(text)
        self._is_rough |= isinstance(text, Rough)
        self._branches |= state.share < self._share or not state.share
        if self.keeps_ways:
            self._environment.put(self, _Printed(state.get(self), text))

    def everything(self) -> str:
        """Return all that any way printed."""
        if not self._branches:
            text = "".join(self._pieces)
            return Rough(text) if self._is_rough else text
        lines = [piece if piece.endswith("\n") else piece + "\n" for piece in self._pieces[:-1]]
        return Rough("".join(lines + self._pieces[-1:]))

    def on_this_way(self, last: Hashable) -> str:
        """Return what one way printed, given the value of this key at its end."""
        if self._branches and len(self._pieces) > _MAX_BRANCHING_PIECES:
            return self.everything()
        pieces = []
        while isinstance(last := self._environment.settle(last), _Printed):
            pieces.append(last.text)
            last = last.before
        text = UNKNOWN * (last is LOST) + "".join(reversed(pieces))
        return Rough(text) if self._is_rough else text

    def carried(self, start: State, end: State) -> State:
        """Return `start` with what was printed up to `end`: all that outlasts a subshell."""
        return start.updated({self: end.get(self)}) if self.keeps_ways else start
