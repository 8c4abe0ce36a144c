"""Following calls, and the functions that are handed to code which is not followed.

A function runs only if something calls it. Once it has escaped, as a callback does, that may be at
any time. So it is followed as something that may happen right away, and again at the program's end.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from sigil_hook_cli.guard.languages.library.passing import ANY_KEYWORD, Keywords, passed_to
from sigil_hook_cli.guard.languages.library.tree import (
    FIELD_NAMES,
    FIELDS,
    JumpKind,
    Role,
    Routine,
)
from sigil_hook_cli.guard.languages.library.values import (
    NOTHING,
    Closure,
    Entries,
    External,
    Fields,
    Locals,
    More,
    OpenFile,
    Partial,
    Sort,
    Value,
    is_newer,
    loosened,
    text_of,
)
from sigil_hook_cli.guard.languages.library.walk import LibraryCall, Walk
from sigil_hook_cli.guard.model.state import State
from sigil_hook_cli.guard.model.text import UNKNOWN

_ANY_ARGUMENTS = (More(UNKNOWN),)
_MAX_ACTIVE = 2  # calls of one function inside each other
_MAX_NESTED_CALLBACKS = 6  # deeper ones are followed only at the end
_MAX_IDLE_COST = 1_000  # steps, after which a function that does nothing is no longer followed


def invoke(walk: Walk, callee: Value, args: Sequence[Value], keywords: Keywords) -> Value:
    """Follow a call of any value. Return its result."""
    walk.flow.spend(1)
    if isinstance(callee, Closure):
        return _call(walk, callee, args, keywords)
    if isinstance(callee, Partial):
        return invoke(
            walk, callee.callee, (*callee.args, *args), {**dict(callee.keywords), **keywords}
        )
    if isinstance(callee, Fields) and callee.sort is Sort.CLASS:
        return instantiate(walk, callee, args, keywords)
    if isinstance(callee, Fields) and (method := method_of(walk, callee, "__call__")):
        return _call(walk, method, args, keywords)
    if isinstance(callee, External) and (action := walk.dialect.action(callee.dotted)):
        result = action(LibraryCall(walk, args, keywords))
        return UNKNOWN if result is None else result
    walk.calls_unknown |= walk.memory.has_lost and callee == UNKNOWN
    escape(walk, *args, *keywords.values())
    return UNKNOWN


def method_of(walk: Walk, owner: Fields, name: str) -> Closure | None:
    found = walk.memory.lookup(owner, name)
    return bound(walk, found, owner) if isinstance(found, Closure) else None


def bound(walk: Walk, function: Closure, owner: Fields) -> Closure:
    """Return `function` as a method of `owner`."""
    role = function.routine.role
    if role is Role.UNBOUND or function.receiver is not None:
        return function
    if role is Role.CLASS_METHOD:
        return replace(function, receiver=owner if owner.sort is Sort.CLASS else owner.parent)
    if walk.dialect.passes_receiver and owner.sort is not Sort.INSTANCE:
        return function
    return replace(function, receiver=owner)


def instantiate(walk: Walk, cls: Fields, args: Sequence[Value], keywords: Keywords) -> Value:
    instance = walk.new_fields({}, Sort.INSTANCE, cls)
    cls.has_instances = True
    for each in reversed(_lineage(cls)):
        if isinstance(fields := each.given.get(FIELDS), Closure):
            _call(walk, bound(walk, fields, instance), (), {})
    if constructor := method_of(walk, instance, walk.dialect.constructor):
        _call(walk, constructor, args, keywords)
    else:
        declared = [each.given.get(FIELD_NAMES) for each in reversed(_lineage(cls))]
        names = [
            text_of(name) for each in declared if isinstance(each, Entries) for name in each.first
        ]
        given = {name: walk.memory.entry(args, at) for at, name in enumerate(names)}
        for name, value in {**given, **keywords}.items():
            walk.environment.bind(instance, name, value)
        if finish := method_of(walk, instance, "__post_init__"):
            _call(walk, finish, (), {})
    if any(each.is_loose for each in _lineage(cls)):  # a base that is not followed
        escape(walk, instance, *args, *keywords.values())
    for name in _method_names(instance):  # the language calls these itself
        is_special = name.startswith("__") and name not in ("__init__", "__post_init__", "__call__")
        if is_special or name in ("toString", "toJSON", "then"):
            walk.later[method_of(walk, instance, name), None] = None
    return instance


def escape(walk: Walk, *values: Value) -> None:
    """Note that code which is not followed gets these values. It may call them or change them."""
    waiting = list(values)
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            continue
        if isinstance(value, Closure | Partial):
            hand_on(walk, value)
        elif isinstance(value, More):
            waiting.append(value.value)
        elif isinstance(value, OpenFile):
            walk.add_to(value, UNKNOWN)
        elif isinstance(value, Entries | Fields) and not value.is_shared:
            value.is_shared = True
            walk.memory.loosen(value)
            if isinstance(value, Entries) or value.sort is not Sort.CLASS:
                held = walk.memory.all_held(value)
                if isinstance(value, Fields):
                    held = [bound(walk, x, value) if isinstance(x, Closure) else x for x in held]
                waiting += held
            if isinstance(value, Fields) and value.sort is not Sort.PLAIN:
                hand_on(walk, value)


def hand_on(walk: Walk, callee: Value, args: Sequence[Value] | None = None) -> Value:
    """Follow a callback, by default with unknown arguments. Return what it may give."""
    walk.later[callee, None if args is None else tuple(args)] = None
    if (
        walk.is_strained()
        or callee in walk.callbacks
        or len(walk.callbacks) >= _MAX_NESTED_CALLBACKS
    ):
        walk.environment.has_guessed = True
        return UNKNOWN
    walk.callbacks.append(callee)
    try:
        return perhaps(walk, callee, args)
    finally:
        walk.callbacks.pop()


def perhaps(walk: Walk, callee: Value, args: Sequence[Value] | None) -> Value:
    """Follow a call that may not happen, and that its caller outlives."""
    flow, results = walk.flow, []

    def call() -> None:
        if args is not None:
            results.append(invoke(walk, callee, args, {}))
        elif isinstance(callee, Fields):
            _use_every_method(walk, callee)
        else:
            results.append(invoke(walk, callee, _ANY_ARGUMENTS, {ANY_KEYWORD: UNKNOWN}))
            escape(walk, results[-1])

    def follow() -> tuple[State, list[Value]]:
        start, mark = walk.environment.state, len(flow.jumps)
        half = walk.environment.state = start.with_share(start.share / 2)
        end = flow.join(flow.each_way(call), flow.land(mark, (JumpKind.THROW, None)))
        return (flow.join(half, end) or half).with_share(start.share), results

    walk.environment.state, given = flow.once(
        (perhaps, callee, args if args is None else tuple(args)), follow
    )
    return UNKNOWN if args is None else walk.memory.choose(given)


def _use_every_method(walk: Walk, owner: Fields) -> None:
    """Follow what a framework may do with a class or an instance."""
    if owner.sort is Sort.CLASS:
        if not owner.has_instances:
            escape(walk, instantiate(walk, owner, _ANY_ARGUMENTS, {ANY_KEYWORD: UNKNOWN}))
        return
    names = [
        name for name in _method_names(owner) if name not in (walk.dialect.constructor, FIELDS)
    ]
    # What prepares comes first. A private method is left to the others, if they call it.
    for name in sorted(names, key=lambda each: ("setup" not in each.lower(), each[:1] in "_#")):
        method = method_of(walk, owner, name)
        if method and (name[:1] not in "_#" or method.routine in walk.uncalled):
            perhaps(walk, method, None)


def _lineage(fields: Fields) -> list[Fields]:
    found = [fields]
    while isinstance(parent := found[-1].parent, Fields):
        found.append(parent)
    return found


def _method_names(owner: Fields) -> list[str]:
    members = {name: x for each in reversed(_lineage(owner)) for name, x in each.given.items()}
    return [name for name, value in members.items() if isinstance(value, Closure)]


def _call(walk: Walk, function: Closure, args: Sequence[Value], keywords: Keywords) -> Value:
    routine = function.routine
    walk.uncalled.pop(routine, None)
    most_active = 1 if walk.is_strained() and not walk.acts.get(routine) else _MAX_ACTIVE
    if walk.active[routine] >= most_active or walk.acts.get(routine) is False:
        # It is not followed again, so the variables that it sets are no longer certain.
        walk.environment.has_guessed = True
        if not walk.active[routine]:
            escape(walk, *args, *keywords.values())
        return UNKNOWN
    if walk.active[routine]:  # this call stands for all the deeper ones
        args = [loosened(arg) for arg in args]
        keywords = {name: loosened(value) for name, value in keywords.items()}
    elif routine not in walk.acts and _is_costly(walk, routine):
        walk.acts[routine] = True  # until a call with unknown arguments shows otherwise
        actions, walk.environment.has_guessed = walk.actions, True
        perhaps(walk, function, None)
        walk.acts[routine] = walk.actions > actions
    given = passed_to(walk, function, args, keywords)
    result = walk.flow.result((function, *given.items()), lambda: _enter(walk, function, given))
    return walk.memory.found(result)


def _is_costly(walk: Walk, routine: Routine) -> bool:
    return walk.cost[routine] > (0 if walk.is_strained() else _MAX_IDLE_COST)


def _enter(walk: Walk, function: Closure, given: Keywords) -> State | None:
    flow, routine, process = walk.flow, function.routine, walk.run.process
    body, frame = routine.body, Locals(function.frame, given)
    start, mark = walk.environment.state, len(flow.jumps)
    frame.yielded = Entries(()) if routine.yields else None
    nothing = NOTHING if walk.dialect.missing == UNKNOWN else walk.dialect.missing

    def follow() -> State | None:
        end = flow.attempt(walk.after(start, body), lambda: flow.give(nothing))
        end = flow.join(flow.land(mark, (JumpKind.RETURN, None)), end)
        if not (routine.is_lazy or frame.yielded):
            return end
        if frame.yielded and end is None:  # it never stops yielding
            walk.memory.loosen(frame.yielded)
        # Its caller may go on before it has ended, or begun.
        result = frame.yielded or (flow.given(end) if end else UNKNOWN)
        if end:
            changed = (key for key in start.differences(end) if not is_newer(key, frame.born - 1))
            before: dict[Hashable, Value] = {
                key: start.get(key) for key in changed if isinstance(key, tuple | Entries)
            }
            end = flow.join(end, end.updated(before).with_share(0))
        return flow.attempt(end or start.with_share(0), lambda: flow.give(result))

    origin, risks, steps, actions = process.origin, walk.risks, flow.steps, walk.actions
    walk.active[routine] += 1
    walk.risks = None
    end = walk.inside(frame, follow)
    process.origin, walk.risks = origin, risks
    walk.active[routine] -= 1
    _note_cost(walk, routine, flow.steps - steps, has_acted=walk.actions > actions)
    return end


def _note_cost(walk: Walk, routine: Routine, steps: int, *, has_acted: bool) -> None:
    walk.cost[routine] += steps
    if has_acted:
        walk.acts[routine] = True
