"""Variables and their scopes, for every language, and the choice among their possible values.

A reader never handles alternatives itself. It wraps each simple statement in `each_way`, and
inside that every variable has exactly one value. If the statement looks at one that has several,
`each_way` runs it again for each of them, and joins the results.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.state import LOST, UNSET, Either, State, join_both, values_in
from sigil_hook_cli.guard.model.text import Assumed

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
# The ways through one statement, by the budget's strain. A choice that would make more gives LOST.
# So a text whose alternatives multiply is still read to its end, with more of its values unknown.
_MAX_WAYS = (64, 16, 6, 3)
_STEPS_PER_WAY = 6
_NOTHING: Mapping[str, Hashable] = {}


class Scope:
    """A place where names are bound: a process, a call of a function, a block.

    `given` holds the names that it starts with. In a process they are its environment variables.
    Any other name is looked up in `parent`, and across the edge of a process only if it is
    exported and the process `inherits`.
    """

    __slots__ = ("bound", "given", "inherits", "is_process", "parent")

    def __init__(
        self,
        parent: "Scope | None" = None,
        given: Mapping[str, Hashable] = _NOTHING,
        *,
        is_process: bool = False,
        inherits: bool = True,
    ) -> None:
        self.parent = parent
        self.given = given
        self.is_process = is_process
        self.inherits = inherits
        self.bound: set[str] = set()  # every name that any way has bound here


class _Way:
    """The turns taken at the choices of one statement: 0 for the first arm, 1 for the second."""

    __slots__ = ("count", "remembered", "taken", "turns")

    def __init__(self) -> None:
        self.turns: list[int] = []
        self.taken = 0
        self.count = 1
        self.remembered: dict[Hashable, Any] = {}


class Environment:
    """The state at the point that a reading has reached. All its processes share one."""

    def __init__(self, budget: Budget) -> None:
        self.state = State({}, {})
        # Set once a variable may differ from what is known of it. No condition is constant then.
        self.has_guessed = False
        self.budget = budget
        self.bound: set[str] = set()  # every name that has been bound, in any scope
        self._way = _Way()

    def each_way(self, statement: Callable[[], T], merge: Callable[[T, T], T]) -> T:
        """Follow `statement` from the present state, once for each way that its choices can go."""
        outer, start = self._way, self.state
        way = self._way = _Way()
        waiting: list[T] = []
        try:
            while True:
                result = statement()
                if way.count == 1:
                    return result
                del way.turns[way.taken :]
                while way.turns and way.turns[-1] == 1:
                    way.turns.pop()
                    result = merge(waiting.pop(), result)
                if not way.turns:
                    while waiting:  # a file that an earlier way wrote can take a choice away
                        result = merge(waiting.pop(), result)
                    return result
                self.budget.spend(_STEPS_PER_WAY)
                waiting.append(result)
                way.turns[-1], way.taken, self.state = 1, 0, start
        finally:
            self._way = outer

    def outcomes(self, work: Callable[[], K]) -> dict[K, State]:
        """Do `work` on each way. Return its different results, each with the state that has it.

        What follows then needs to be followed once for each result, not for each way.
        """
        return self.each_way(lambda: {work(): self.state}, _joined_by_key)

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do `work`, unless an earlier way through this statement did it after the same turns."""
        way = self._way
        key = (key, *way.turns[: way.taken])
        if key not in way.remembered:
            way.remembered[key] = work()
        result: T = way.remembered[key]
        return result

    def choose(self, options: Sequence[T], otherwise: T) -> T:
        """Return one of `options`; the other ways get the others. Past the limit, `otherwise`."""
        for option in options[:-1]:
            turn = self._turn()
            if turn != 1:
                return option if turn == 0 else otherwise
        return options[-1]

    def settle(self, value: Hashable) -> Hashable:
        """Return the one value that `value` has on this way."""
        while isinstance(value := self.state.narrowed(value), Either):
            turn = self._turn()
            if turn is None:
                return LOST
            self.put(value.fork, turn)
        return value

    def put(self, key: Hashable, value: Hashable) -> None:
        self.state = self.state.updated({key: value})

    def get(self, key: Hashable) -> Hashable:
        value = self.state.get(key)
        return self.settle(value) if isinstance(value, Either) else value

    def bind(self, scope: Scope, name: str, value: Hashable) -> None:
        scope.bound.add(name)
        self.bound.add(name)
        self.put((scope, name), value)

    def lookup(self, scope: Scope | None, name: str) -> Hashable:
        """Return the value of `name`: perhaps UNSET or LOST, and None if it was never seen."""
        while scope:
            if name in scope.bound and (value := self.get((scope, name))) is not None:
                return value
            if name in scope.given:
                self.has_guessed |= isinstance(scope.given[name], Assumed)
                return scope.given[name]
            if scope.is_process and scope.parent:
                value = self.lookup(scope.parent, name)
                is_passed = value is None or (
                    scope.inherits and self.is_exported(scope.parent, name)
                )
                return value if is_passed else UNSET
            scope = scope.parent
        return None

    def owner(self, scope: Scope, name: str) -> Scope:
        """Return the nearest scope that has `name`, or else the outermost one of this process."""
        while scope.parent and not scope.is_process and name not in scope.given:
            if name in scope.bound:
                value = self.state.get((scope, name))
                if None not in values_in(value) or self.settle(value) is not None:
                    break
            scope = scope.parent
        return scope

    def export(self, scope: Scope, name: str, is_exported: bool = True) -> None:
        self.bind(scope, f"export {name}", is_exported)

    def is_exported(self, scope: Scope | None, name: str) -> bool:
        flag = f"export {name}"
        while scope:
            if flag in scope.bound and (value := self.get((scope, flag))) is not None:
                return value is not False
            if name in scope.given:
                return True
            scope = scope.parent if scope.inherits else None
        return False

    def leave(self, scope: Scope, state: State) -> State:
        """Return `state` without the names of a scope that has ended."""
        return state.updated({(scope, name): None for name in scope.bound})

    def _turn(self) -> int | None:
        way = self._way
        if way.taken == len(way.turns):
            if way.count >= _MAX_WAYS[min(self.budget.strain(), len(_MAX_WAYS) - 1)]:
                return None
            way.count += 1
            way.turns.append(0)
        way.taken += 1
        self.state = self.state.with_share(self.state.share / 2)
        return way.turns[way.taken - 1]


def _joined_by_key(first: dict[K, State], second: dict[K, State]) -> dict[K, State]:
    for key, state in second.items():
        first[key] = join_both(first[key], state) if key in first else state
    return first
