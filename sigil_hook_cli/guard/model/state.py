"""What is known at one point of a program, over all the ways of getting there.

A `State` maps keys, such as variables, to values, and never changes. A reader follows each arm of
a branch from the same state, and then joins the results. Where the arms left different values, the
joined state holds an `Either` of them.

All the `Either`s of one join carry the same `Fork`. Once a reader has picked an arm of that fork,
it is recorded in the state and holds for all of them. So alternatives stay apart: after
`if x; then a=1 b=2; else a=3 b=4; fi`, nobody sees `a=1` with `b=4`.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from functools import reduce

MAX_VALUES = 16  # of one key; any more are LOST
_MAX_SPARE_ARMS = 4  # that repeat a value, and are kept only to tell the ways apart
_MAX_NEWER = 48


class Missing(Enum):
    """Why a key has no value to give."""

    LOST = "it has too many possible values to keep"
    UNSET = "it is known to have none"


LOST, UNSET = Missing.LOST, Missing.UNSET


class Fork:
    """A point at which a program went one of two ways. As a key, its value is the arm taken."""

    __slots__ = ()


class Either:
    """One of two values, by the arm that was taken at `fork`. Each may be an `Either` itself."""

    __slots__ = ("arms", "fork", "size", "values")

    def __init__(self, fork: Fork, first: Hashable, second: Hashable) -> None:
        self.fork = fork
        self.arms = (first, second)
        self.size: int = _size(first) + _size(second)
        self.values: tuple[Hashable, ...] = tuple(
            dict.fromkeys((*values_in(first), *values_in(second)))
        )


def values_in(value: Hashable) -> tuple[Hashable, ...]:
    """Return each value that `value` may be."""
    return value.values if isinstance(value, Either) else (value,)


def any_of(values: Sequence[Hashable]) -> Hashable:
    """Return a value that may be any of these, whichever way the program went."""
    if len(values) > MAX_VALUES:
        # The last is kept too, as it is often the one to which every branch has added something.
        known = [value for value in values if value is not LOST]
        values = [*known[: MAX_VALUES - 2], known[-1], LOST]
    return reduce(lambda rest, value: Either(Fork(), value, rest), reversed(values))


def _size(value: Hashable) -> int:
    return value.size if isinstance(value, Either) else 1


class State:
    """An unchanging map, in which an absent key has the value None.

    `share` is the part of all runs that get here. A branch halves it and a join adds it up again,
    so it is 1 exactly where a statement is certain to run.
    """

    __slots__ = ("_newer", "_older", "share")

    def __init__(
        self,
        older: Mapping[Hashable, Hashable],
        newer: Mapping[Hashable, Hashable],
        share: float = 1.0,
    ) -> None:
        # Two layers, so that a change copies only the small one.
        self._older = older
        self._newer = newer
        self.share = share

    def get(self, key: Hashable) -> Hashable:
        """Return the value of `key`, which is an `Either` if it depends on an open fork."""
        value = self._newer[key] if key in self._newer else self._older.get(key)
        return self.narrowed(value) if isinstance(value, Either) else value

    def narrowed(self, value: Hashable) -> Hashable:
        """Return `value` as far as the arms that are known to have been taken decide it."""
        while isinstance(value, Either) and isinstance(arm := self.get(value.fork), int):
            value = value.arms[arm]
        return value

    def updated(self, changes: Mapping[Hashable, Hashable]) -> "State":
        newer = {**self._newer, **changes}
        if len(newer) <= _MAX_NEWER:
            return State(self._older, newer, self.share)
        older = {**self._older, **newer}
        for key, value in newer.items():
            if value is None:
                del older[key]
        return State(older, {}, self.share)

    def with_share(self, share: float) -> "State":
        return State(self._older, self._newer, share)

    def differences(self, other: "State") -> list[Hashable]:
        """Return the keys whose values are not the same in `other`."""
        if self._older is other._older and self._newer is other._newer:
            return []
        ours, theirs = self._newer, other._newer
        if self._older is not other._older:
            ours, theirs = {**self._older, **ours}, {**other._older, **theirs}
        older = self._older if self._older is other._older else {}
        keys = [key for key, x in ours.items() if x != theirs.get(key, older.get(key))]
        return keys + [key for key, x in theirs.items() if key not in ours and x != older.get(key)]


def join(first: State | None, second: State | None) -> State | None:
    """Return the state after two ways meet. None is a way that never gets there."""
    return join_both(first, second) if first and second else first or second


def join_all(states: Iterable[State | None]) -> State | None:
    return reduce(join, states, None)


def join_both(first: State, second: State) -> State:
    keys = first.differences(second)
    joined = second.with_share(first.share + second.share)
    if not keys:
        return joined
    forks = [key for key in keys if isinstance(key, Fork)]
    # If the two ways parted at an earlier fork, their values go on depending on that one.
    fork = next((key for key in forks if {first.get(key), second.get(key)} == {0, 1}), Fork())
    if first.get(fork) == 1:
        first, second = second, first
    changes = {key: _either(fork, first.get(key), second.get(key)) for key in keys}
    # An arm that only one of the ways took stays known on that way, but not through further joins.
    for key in forks:
        if key is fork or _size(changes[key]) > 2:
            changes[key] = None
    return joined.updated(changes)


def _either(fork: Fork, first: Hashable, second: Hashable) -> Hashable:
    if first == second:
        return first
    either = Either(fork, first, second)
    is_small = (
        either.size <= len(either.values) + _MAX_SPARE_ARMS and len(either.values) <= MAX_VALUES
    )
    return either if is_small else any_of(either.values)
