"""Following expressions. Each has one value on the present way."""

import builtins
from collections.abc import Hashable, Sequence

from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.flow import Arms
from sigil_hook_cli.guard.languages.library.functions import bound, escape, invoke
from sigil_hook_cli.guard.languages.library.members import (
    call_method,
    external,
    key_of,
    member,
    set_member,
)
from sigil_hook_cli.guard.languages.library.operators import (
    INHERITS,
    inherits_variables,
    is_environment,
    nullness,
    operate,
    truth,
)
from sigil_hook_cli.guard.languages.library.passing import ANY_KEYWORD
from sigil_hook_cli.guard.languages.library.values import (
    TRUE,
    UNDEFINED,
    Closure,
    Entries,
    External,
    Fields,
    Locals,
    More,
    Value,
)
from sigil_hook_cli.guard.languages.library.walk import Handlers, Walk
from sigil_hook_cli.guard.model.state import State
from sigil_hook_cli.guard.model.text import UNKNOWN


def split(walk: Walk, state: State | None, test: tree.Expression) -> Arms:
    """Follow a condition from `state`."""
    flow = walk.flow
    if state is None:
        return Arms(None, None)
    if isinstance(test, tree.Operation) and test.operator == "not":
        yes, no = split(walk, state, test.operands[0])
        return Arms(no, yes)
    if isinstance(test, tree.Logical) and test.operator != "??":
        left = split(walk, state, test.left)
        if test.operator == "and":
            right = split(walk, left.yes, test.right)
            return Arms(right.yes, flow.join(left.no, right.no))
        right = split(walk, left.no, test.right)
        return Arms(flow.join(left.yes, right.yes), right.no)
    flow.resume(state)
    return flow.split(lambda: _trusted(walk, test, truth(walk, walk.value(test))))


def _trusted(walk: Walk, test: tree.Expression, holds: bool | None) -> bool | None:
    return None if walk.environment.has_guessed and not isinstance(test, tree.Literal) else holds


def assign(walk: Walk, target: tree.Expression, value: Value) -> None:
    memory = walk.memory
    match target:
        case tree.Identifier(name, home):
            walk.environment.bind(memory.home(walk.frame, name, home), name, value)
        case tree.Member(owner, key):
            set_member(walk, walk.value(owner), walk.value(key), value)
        case tree.Defaulted(inner, default):
            is_missing = value == UNDEFINED if nullness(value) is not None else None
            assign(walk, inner, _unless(walk, is_missing, value, default))
        case tree.ListOf(parts):
            _assign_entries(walk, parts, value)
        case tree.RecordOf(pairs):
            for name_node, part in pairs:
                if name_node is not None:
                    assign(walk, part, member(walk, value, walk.value(name_node), is_item=False))
                else:
                    assign(walk, part, value if isinstance(value, External) else UNKNOWN)
        case _:
            escape(walk, value)


def _assign_entries(walk: Walk, parts: Sequence[tree.Expression], value: Value) -> None:
    entries = walk.memory.entries(value)
    rest_at = next((at for at, x in enumerate(parts) if isinstance(x, tree.Spread)), len(parts))
    for at, part in enumerate(parts):
        if isinstance(part, tree.Spread):
            end = len(entries) - (len(parts) - at - 1)
            rest = [x for i, x in enumerate(entries) if at <= i < end or isinstance(x, More)]
            assign(walk, part.value, walk.new_list(rest))
        else:
            entry = walk.memory.entry(entries, at if at < rest_at else at - len(parts))
            assign(walk, part, walk.dialect.missing if entry is None else entry)


def _identifier(walk: Walk, node: tree.Identifier) -> Value:
    name, frame = node.name, walk.frame
    if node.home is tree.Home.GLOBAL:
        frame = walk.memory.home(frame, name, node.home)
    value = walk.memory.lookup(frame, name)
    if value is not None:
        return value
    value = external(walk, name)
    is_unset = name in walk.memory.home(frame, name, tree.Home.NEAREST).bound
    # Only another way has set it, or a callback is being followed before it is set.
    is_unset |= bool(walk.callbacks) and name in walk.assigned
    if is_unset and not (hasattr(builtins, name) or walk.environment.has_guessed):
        walk.flow.jump(tree.JumpKind.THROW)
    return value


def _member(walk: Walk, node: tree.Member) -> Value:
    return member(walk, walk.value(node.owner), walk.value(node.key), is_item=node.is_item)


def _inherited(walk: Walk, node: tree.Inherited) -> Value:
    base, this = (walk.memory.lookup(walk.frame, name) for name in (tree.BASE, tree.THIS))
    found = walk.memory.lookup(base, node.name) if isinstance(base, Fields) else None
    if isinstance(found, Closure) and isinstance(this, Fields):
        return bound(walk, found, this)
    return UNKNOWN


def _entries(walk: Walk, nodes: Sequence[tree.Expression]) -> list[Value]:
    entries: list[Value] = []
    for node in nodes:
        if isinstance(node, tree.Spread):
            entries += walk.memory.entries(walk.value(node.value))
        else:
            entries.append(walk.value(node))
    return entries


def _invoke(walk: Walk, node: tree.Invoke) -> Value:
    target = node.callee
    if isinstance(target, tree.Member) and not target.is_item:
        callee, name = walk.value(target.owner), walk.value(target.key)
    else:
        callee, name = walk.value(target), None
    args = _entries(walk, node.args)
    keywords = _pairs(walk, node.keywords) if node.keywords else {}
    if name is not None:
        return call_method(walk, callee, name, args, keywords)
    if node.is_new and isinstance(callee, Closure):  # its prototype is not followed
        instance = walk.new_fields({})
        instance.is_loose = True
        invoke(walk, bound(walk, callee, instance), args, keywords)
        return instance
    return invoke(walk, callee, args, keywords)


def pairs_of(walk: Walk, value: Value) -> dict[str, Value]:
    """Return the fields that spreading `value` gives."""
    if is_environment(walk, value):
        return {INHERITS: TRUE}
    if not isinstance(value, Fields):
        return {ANY_KEYWORD: UNKNOWN}
    pairs = {name: walk.memory.field(value, name) for name in walk.memory.names(value)}
    if inherits_variables(value):
        pairs[INHERITS] = TRUE
    return {**pairs, ANY_KEYWORD: UNKNOWN} if value.is_loose else pairs


def record(walk: Walk, pairs: dict[str, Value]) -> Fields:
    fields = walk.new_fields({name: x for name, x in pairs.items() if name != ANY_KEYWORD})
    fields.is_loose |= ANY_KEYWORD in pairs
    return fields


def _pairs(walk: Walk, node: tree.RecordOf) -> dict[str, Value]:
    pairs: dict[str, Value] = {}
    for key, value in node.pairs:
        if key is None:
            pairs |= pairs_of(walk, walk.value(value))
        elif (name := key_of(walk.value(key))) is not None:
            pairs[name] = walk.value(value)
        else:
            escape(walk, walk.value(value))
            pairs[ANY_KEYWORD] = UNKNOWN
    return pairs


def _operation(walk: Walk, node: tree.Operation) -> Value:
    operands = [walk.value(operand) for operand in node.operands]
    if node.operator == "ignore":
        return UNKNOWN
    result = operate(walk, node.operator, operands)
    if result is None:
        escape(walk, *operands)
        return UNKNOWN
    return result


def _logical(walk: Walk, node: tree.Logical) -> Value:
    left = walk.value(node.left)
    goes_on = nullness(left) if node.operator == "??" else truth(walk, left)
    if node.operator == "or" and goes_on is not None:
        goes_on = not goes_on
    return _unless(walk, _trusted(walk, node.left, goes_on), left, node.right)


def _unless(walk: Walk, goes_on: bool | None, value: Value, other: tree.Expression) -> Value:
    """Return `value`, or that of `other` if the evaluation goes on."""
    if goes_on is not None:
        return walk.value(other) if goes_on else value
    either = tree.Conditional(tree.ANYTHING, tree.Literal(value), other)
    return _conditional(walk, either, (value, id(other)))


def _conditional(walk: Walk, node: tree.Conditional, what: Hashable = None) -> Value:
    flow = walk.flow

    def follow() -> State | None:
        yes, no = split(walk, walk.environment.state, node.test)
        then = flow.giving(yes, lambda: walk.value(node.then))
        return flow.join(then, flow.giving(no, lambda: walk.value(node.otherwise)))

    return walk.memory.found(flow.result(what or id(node), follow))


def _assign(walk: Walk, node: tree.Assign) -> Value:
    value = walk.value(node.value)
    assign(walk, node.target, value)
    return value


def _yield(walk: Walk, node: tree.Yield) -> Value:
    entries = _entries(walk, [node.value])
    if yielded := walk.frame.yielded or walk.frame.function.yielded:
        walk.memory.extend(yielded, entries)
    return UNKNOWN


def _gather(walk: Walk, node: tree.Gather) -> Value:
    frame = walk.flow.once(id(node), lambda: Locals(walk.frame, {}, is_block=True))
    gathered = frame.yielded = frame.yielded or Entries(())
    start = walk.environment.state
    walk.flow.resume(walk.follow_once(frame, node.body) or start)  # it may be lazy
    return gathered


EXPRESSIONS: Handlers = {
    tree.Literal: lambda walk, node: node.value,
    tree.Identifier: _identifier,
    tree.Member: _member,
    tree.Inherited: _inherited,
    tree.Invoke: _invoke,
    tree.Operation: _operation,
    tree.Logical: _logical,
    tree.Conditional: _conditional,
    tree.Spread: lambda walk, node: walk.value(node.value),
    tree.Defaulted: lambda walk, node: walk.value(node.default),
    tree.ListOf: lambda walk, node: walk.new_list(
        _entries(walk, node.items), is_fixed=node.is_fixed
    ),
    tree.RecordOf: lambda walk, node: record(walk, _pairs(walk, node)),
    tree.Assign: _assign,
    tree.Yield: _yield,
    tree.Gather: _gather,
}
