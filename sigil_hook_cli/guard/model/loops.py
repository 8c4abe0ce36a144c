"""Following a loop that may go round any number of times.

The body is followed again for as long as it gives some variable a value that it did not have
before. That would never end for a counter or a growing string, so the second time that a variable
gets a new value it is widened: a number to SOME, and anything else to LOST.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from sigil_hook_cli.guard.model.environment import Environment
from sigil_hook_cli.guard.model.state import LOST, Fork, State, any_of, join, join_both, values_in
from sigil_hook_cli.guard.model.text import SOME, is_exact

_MAX_ROUNDS = 6


class Round(NamedTuple):
    """How one round of a loop can end. None is an ending that cannot happen."""

    again: State | None
    left: State | None
    is_counted: bool = False  # it is known to go round again, and is worth following exactly


class Tally:
    """The key of a value that grows with every round and decides nothing, such as the output."""


def repeat(
    environment: Environment,
    one_round: Callable[[], Round],
    is_local: Callable[[Hashable], bool] = lambda key: False,
) -> State | None:
    """Follow a loop from the present state. Return the state after it, if it can end.

    `is_local` tells the keys of what each round makes anew, which are no reason for another round.
    """
    after = None
    loose: set[Hashable] = set()  # the keys that the loop changes
    has_grown: set[Hashable] = set()
    open_rounds = 0
    while open_rounds < _MAX_ROUNDS:
        start = environment.state
        again, left, is_counted = one_round()
        after = join(after, left)
        if again is None:
            return after
        moved = [key for key in _moved(start, again) if not is_local(key)]
        is_strained = environment.budget.strain() > 1
        if is_counted and moved and not is_strained:
            environment.state = again
            continue
        open_rounds += 1
        environment.has_guessed |= open_rounds == _MAX_ROUNDS - 1  # the last stands for the rest
        grown = [key for key in moved if _has_grown(key, environment, start, again)]
        is_followed = loose.issuperset(moved) or (is_strained and not grown)
        if is_followed and all(isinstance(key, Tally) for key in grown):
            break
        state = join_both(start, again).with_share(again.share)
        # After some number of rounds, any of their values may meet any value of another key.
        changes = {
            key: any_of(values_in(state.get(key))) for key in dict.fromkeys([*loose, *moved])
        }
        for key in grown:
            is_again = key in has_grown or is_strained
            if is_again or all(map(_is_number, values_in(changes[key]))):
                changes[key] = _widened(changes[key], is_again=is_again)
        environment.state = state.updated(changes)
        loose.update(moved)
        has_grown.update(key for key in grown if not isinstance(key, Tally))
    # The runs that are still going round will leave as the others did.
    return after and again and after.with_share(after.share + again.share)


def _moved(start: State, end: State) -> list[Hashable]:
    keys = start.differences(end)
    return [
        key
        for key in keys
        if not isinstance(key, Fork) and end.get(key) != end.narrowed(start.get(key))
    ]


def _has_grown(key: Hashable, environment: Environment, start: State, end: State) -> bool:
    before = values_in(start.get(key))
    if LOST in before:
        return False
    new = [value for value in values_in(end.get(key)) if value not in before]
    new = [value for value in new if not (_is_number(value) and SOME in before)]
    if new and all(_repeats_a_pattern(value, before) for value in new):
        environment.has_guessed = True  # how long it gets is not known
        return False
    return bool(new)


def _repeats_a_pattern(value: Hashable, before: tuple[Hashable, ...]) -> bool:
    """Return whether a list has only gained once more a pattern that it had already."""
    words = _words(value)
    return not all(map(is_exact, words)) and any(words == _words(earlier) for earlier in before)


def _words(value: Hashable) -> set[str]:
    if isinstance(value, tuple):  # its indexes say nothing
        return {word for item in value if not _is_number(item) for word in _words(item)}
    return set(value.split()) if isinstance(value, str) else set()


def _widened(value: Hashable, *, is_again: bool) -> Hashable:
    others = [each for each in values_in(value) if not _is_number(each)]
    numbers = [SOME] if len(others) < len(values_in(value)) else []
    is_counter = numbers and all(each in (None, "") for each in others)
    return any_of([*numbers, *others, *([LOST] if is_again and not is_counter else [])])


def _is_number(value: Hashable) -> bool:
    return isinstance(value, str) and (value == SOME or value.removeprefix("-").isdecimal())
