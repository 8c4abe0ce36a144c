"""The calls of a library that call a function of the program, with arguments that are known."""

from collections.abc import Callable

from sigil_hook_cli.guard.languages.library.functions import escape, hand_on, invoke, method_of
from sigil_hook_cli.guard.languages.library.iteration import narrowed, over
from sigil_hook_cli.guard.languages.library.operators import truth
from sigil_hook_cli.guard.languages.library.picking import picks_by_parameter, picks_by_result
from sigil_hook_cli.guard.languages.library.values import (
    Closure,
    Entries,
    External,
    Fields,
    More,
    Partial,
    Sort,
    Value,
    bare,
    loosened,
    unknown_from,
)
from sigil_hook_cli.guard.languages.library.walk import Action, LibraryCall
from sigil_hook_cli.guard.model.state import State
from sigil_hook_cli.guard.model.text import DOWNLOAD, SOME, UNKNOWN

_CALLABLE = Closure | Partial | External


def _for_each(call: LibraryCall, keep: Callable[[Value, Value], list[Value]]) -> Value:
    """Call argument 1 with each entry of argument 0. Return a list of what `keep` makes of it."""
    walk, callee, entries = call.walk, call.arg(1), call.entries(0)
    if isinstance(callee, Closure) and picks_by_parameter(callee.routine):
        entries = tuple(narrowed(walk, entry) for entry in entries)
    kept = walk.new_list(())
    others = () if walk.dialect.passes_receiver else (SOME, call.arg(0))

    def visit(entry: Value) -> State | None:
        def one_way() -> None:
            value = walk.memory.found(walk.environment.settle(entry))
            walk.memory.extend(kept, keep(value, invoke(walk, callee, (value, *others), {})))

        return walk.flow.each_way(one_way)

    start = walk.environment.state
    # Some of these stop early, or are lazy, so the caller goes on whatever the function does.
    walk.flow.resume(
        walk.flow.once((kept, callee, entries), lambda: over(walk, entries, visit)) or start
    )
    return kept


def each(call: LibraryCall) -> Value:
    return _for_each(call, lambda entry, result: [result])


def each_for_nothing(call: LibraryCall) -> None:
    _for_each(call, lambda entry, result: [])


def until_one(call: LibraryCall) -> None:
    """Call a function with each entry, until its result ends the search."""
    some = call.walk.new_list(More(bare(entry)) for entry in call.entries(0))
    each_for_nothing(call.with_args(some, call.arg(1)))


def select(call: LibraryCall) -> Value:
    test = call.arg(1)
    is_narrow = isinstance(test, Closure) and picks_by_result(test.routine)

    def keep(entry: Value, result: Value) -> list[Value]:
        holds = None if call.walk.environment.has_guessed else truth(call.walk, result)
        kept = narrowed(call.walk, entry) if is_narrow else entry
        return [entry] if holds else [More(kept)] * (holds is None)

    return _for_each(call, keep)


def find(call: LibraryCall) -> Value:
    found = call.walk.memory.entries(select(call))
    return call.walk.memory.choose([*(loosened(bare(x)) for x in found), call.walk.dialect.missing])


def function_first(action: Action) -> Action:
    """Return `action` for a call that names the function before the list."""

    def swapped(call: LibraryCall) -> Value:
        if len(call.args) != 2:
            escape(call.walk, *call.args)
            return UNKNOWN
        return action(call.with_args(call.arg(1), call.arg(0)))

    return swapped


def later(call: LibraryCall) -> Value:
    """Call argument 0 with the others, now or at any later time."""
    callee = call.arg(0, "func")
    if isinstance(callee, Fields):
        escape(call.walk, *call.args)
        return callee
    if call.keywords:
        callee = Partial(callee, (), tuple(call.keywords.items()))
    hand_on(call.walk, callee, call.args[1:])
    return callee


def later_for_nothing(call: LibraryCall) -> None:
    later(call)


def after_delay(call: LibraryCall) -> None:
    later(call.with_args(call.arg(0), *call.args[2:]))


def in_thread(call: LibraryCall) -> None:
    given = call.given(3, "args")
    args = () if given is None else call.walk.memory.entries(given)
    if call.given(4, "kwargs") is None:
        later(call.with_args(call.arg(1, "target"), *args))
    else:
        escape(call.walk, *call.args, *call.keywords.values())


def partial(call: LibraryCall) -> Value:
    return Partial(call.arg(0), tuple(call.args[1:]), tuple(call.keywords.items()))


def then(call: LibraryCall) -> Value:
    """Hand a promise's result on."""
    escape(call.walk, *call.args[2:])
    if not isinstance(callee := call.arg(1), _CALLABLE):
        return call.arg(0)
    return hand_on(call.walk, callee, (call.arg(0),))


def on_event(call: LibraryCall) -> Value:
    """Hand a listener what its stream gives."""
    stream = call.arg(0)
    is_data = call.arg(1) in ("data", "line") and isinstance(stream, str)
    if isinstance(call.arg(2), _CALLABLE):
        hand_on(call.walk, call.arg(2), (More(stream if is_data else unknown_from(stream)),))
    return stream


def with_callback(action: Action) -> Action:
    """Return `action` for a call that may give its result to a function, after any error."""

    def calling_back(call: LibraryCall) -> Value:
        result = action(call)
        if call.args and isinstance(callback := call.args[-1], Closure | Partial):
            first = DOWNLOAD if result == DOWNLOAD else UNKNOWN  # a response comes without an error
            hand_on(call.walk, callback, (first, UNKNOWN if result is None else result, UNKNOWN))
        return result

    return calling_back


def enter(call: LibraryCall) -> Value:
    """Return what `with` makes of a value."""
    walk, manager = call.walk, call.arg(0)
    if isinstance(manager, Entries):  # what a generator yields
        return walk.memory.entry(call.entries(0), None)
    if not isinstance(manager, Fields) or manager.sort is not Sort.INSTANCE:
        return manager
    method = method_of(walk, manager, "__enter__") or method_of(walk, manager, "__aenter__")
    return invoke(walk, method, (), {}) if method else manager


def decorate(call: LibraryCall) -> Value:
    """Apply a decorator. One from a library may call the function, and leaves it callable."""
    decorator, function = call.arg(0), call.arg(1)
    if isinstance(decorator, Closure | Fields | Partial):
        return invoke(call.walk, decorator, (function,), {})
    return register(call.with_args(function))


def register(call: LibraryCall) -> Value:
    """Note a function or a class that a framework will find, and call."""
    if isinstance(function := call.arg(0), Closure | Fields):
        call.walk.later[function, None] = None
    return function
