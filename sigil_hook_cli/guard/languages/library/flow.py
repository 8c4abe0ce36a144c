"""The ways through a program: how they part, end early, and meet again.

Code is followed from the environment's present state. A way that cannot go on, as after `return`,
leaves its state among the jumps and raises `Ended`. Whatever the jump leads to, such as the end of
the function, takes it from there.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple, NoReturn, TypeVar

from sigil_hook_cli.guard.languages.library.tree import JumpKind
from sigil_hook_cli.guard.languages.library.values import Value
from sigil_hook_cli.guard.model.state import State, join
from sigil_hook_cli.guard.model.trace import Trace

T = TypeVar("T")
Work = Callable[[], object]
Destination = tuple[JumpKind, str | None]
_RESULT = object()  # the key under which a value crosses a join


class Ended(Exception):
    """No way leads past this point."""


class Arms(NamedTuple):
    """The states in which a condition holds, and in which it does not."""

    yes: State | None
    no: State | None


class Flow:
    def __init__(self, trace: Trace) -> None:
        self._environment = trace.environment
        self._budget = trace.budget
        self.jumps: list[tuple[Destination, State]] = []
        self.steps = 0
        self._done: dict[Hashable, int] = {}  # what `once` did on this way, and how often

    def spend(self, steps: int) -> None:
        self.steps += steps
        self._budget.spend(steps)

    def attempt(self, state: State | None, work: Work) -> State | None:
        """Follow `work` from `state`. Return the state after it, if a way gets there."""
        if state is None:
            return None
        self._environment.state = state
        try:
            work()
        except Ended:
            return None
        return self._environment.state

    def resume(self, state: State | None) -> None:
        if state is None:
            raise Ended
        self._environment.state = state

    def jump(self, ending: JumpKind, label: str | None = None) -> NoReturn:
        self.jumps.append(((ending, label), self._environment.state))
        raise Ended

    def land(self, mark: int, *destinations: Destination) -> State | None:
        """Take the jumps to `destinations`, past the first `mark` of all, and join them."""
        if len(self.jumps) == mark:
            return None
        recent, landed = self.jumps[mark:], None
        del self.jumps[mark:]
        self.spend(len(recent) // 4)
        for destination, state in recent:
            if destination in destinations:
                landed = self.join(landed, state)
            else:
                self.jumps.append((destination, state))
        return landed

    def join(self, first: State | None, second: State | None) -> State | None:
        if first and second:
            self.spend(1)
        return join(first, second)

    def each_way(self, work: Work) -> State | None:
        """Follow a simple statement once for each way that its choices can go."""
        environment = self._environment
        return self._each_way(lambda: self.attempt(environment.state, work), join)

    def split(self, decide: Callable[[], bool | None]) -> Arms:
        """Follow a condition. `decide` returns None where it may go either way."""

        def one_way() -> Arms:
            try:
                holds = decide()
            except Ended:
                return Arms(None, None)
            state = self._environment.state
            if holds is None:
                return Arms(*[state.with_share(state.share / 2)] * 2)
            return Arms(state, None) if holds else Arms(None, state)

        return self._each_way(one_way, lambda a, b: Arms(join(a.yes, b.yes), join(a.no, b.no)))

    def once(self, what: Hashable, work: Callable[[], T]) -> T:
        """Do `work`, which makes no choice, unless an earlier way with the same turns did it."""
        count = self._done[what] = self._done.get(what, 0) + 1
        return self._environment.once((what, count), work)

    def giving(self, state: State | None, work: Callable[[], Value]) -> State | None:
        """Follow `work` from `state` in each way, and keep its value for `result`."""
        return self.attempt(state, lambda: self.resume(self.each_way(lambda: self.give(work()))))

    def give(self, value: Value) -> None:
        self._environment.put(_RESULT, value)

    def given(self, state: State) -> Value:
        return state.get(_RESULT)

    def result(self, what: Hashable, follow: Callable[[], State | None]) -> Value:
        """Follow part of an expression that branches. Return one of the values that it gives."""
        self.resume(self.once(what, follow))
        value = self.given(self._environment.state)
        self.give(None)
        return self._environment.settle(value)

    def _each_way(self, work: Callable[[], T], merge: Callable[[T, T], T]) -> T:
        def one_way() -> T:
            self._done = {}
            self.spend(1)
            return work()

        done = self._done
        try:
            return self._environment.each_way(one_way, merge)
        finally:
            self._done = done
