"""Following the definitions of functions and classes."""

from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.values import (
    NOTHING,
    Closure,
    External,
    Fields,
    Locals,
    Sort,
    Value,
)
from sigil_hook_cli.guard.languages.library.walk import Handlers, Walk

_INERT_BASES = (External("object"), External("abc.ABC"), External("ABC"))


def _routine(walk: Walk, node: tree.Routine) -> Value:
    frame = walk.frame
    if frame.is_class and frame.outer:  # a method does not see the variables of its class
        frame = frame.outer
    captured: Locals | None = frame
    while captured and not captured.is_captured:
        captured.is_captured, captured = True, captured.outer
    defaults = tuple((name, walk.value(value)) for name, value in node.parameters.defaults)
    closure = Closure(node, frame, defaults)
    if node not in walk.cost:
        walk.uncalled[node] = closure
    return closure


def _class(walk: Walk, node: tree.ClassOf) -> Value:
    bases = [base for base in map(walk.value, node.bases) if base not in _INERT_BASES]
    own = [base for base in bases if isinstance(base, Fields)]
    around = Locals(walk.frame, {tree.BASE: own[0] if own else NOTHING}, is_block=True)
    frame = walk.flow.once(id(node), lambda: Locals(around, {}))
    frame.is_class = frame.is_captured = True
    walk.flow.resume(walk.follow_once(frame, node.body))
    members: dict[str, Value] = {}
    for base in reversed(own[1:]):
        members |= {name: x for name, x in base.given.items() if name not in own[0].given}
    for name in sorted(frame.bound):
        if (value := walk.memory.found(walk.environment.get((frame, name)))) is not None:
            members[name] = value
    walk.environment.state = walk.environment.leave(frame, walk.environment.state)
    cls = walk.new_fields(members, Sort.CLASS, own[0] if own else None)
    if len(own) < len(bases) or any(base.is_loose for base in own):
        cls.is_loose = True  # whoever wrote its base may find it, and call its methods
        walk.later[cls, None] = None
    return cls


DEFINITIONS: Handlers = {tree.Routine: _routine, tree.ClassOf: _class}
