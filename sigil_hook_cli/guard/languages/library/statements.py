"""Following statements: each arm from the same state, and then all of them joined."""

from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.expressions import split
from sigil_hook_cli.guard.languages.library.functions import escape
from sigil_hook_cli.guard.languages.library.iteration import follow_for_each, follow_while
from sigil_hook_cli.guard.languages.library.tree import JumpKind
from sigil_hook_cli.guard.languages.library.values import Locals
from sigil_hook_cli.guard.languages.library.walk import Handlers, Walk
from sigil_hook_cli.guard.model.state import State

_THROW = (JumpKind.THROW, None)


def _may_throw(walk: Walk, expression: tree.Expression | None) -> None:
    """Note that the nearest `try` may be left from here."""
    if walk.risks is None or expression is None:
        return
    match expression:
        case tree.Literal() | tree.Assign(tree.Identifier(), tree.Literal()):
            return
    if not walk.risks or walk.risks[-1] is not walk.environment.state:
        walk.risks.append(walk.environment.state)


def _do(walk: Walk, node: tree.Do) -> None:
    _may_throw(walk, node.expression)
    walk.flow.resume(walk.flow.each_way(lambda: walk.value(node.expression)))
    if isinstance(node.expression, tree.Invoke):  # it may fail after it has changed something
        _may_throw(walk, node.expression)


def _jump(walk: Walk, node: tree.Jump) -> None:
    def leave() -> None:
        if node.value is not None:
            value = walk.value(node.value)
            if node.ending is JumpKind.RETURN:
                walk.flow.give(value)
            else:
                escape(walk, value)
        walk.flow.jump(node.ending, node.label)

    _may_throw(walk, node.value)
    walk.flow.resume(walk.flow.each_way(leave))


def _if(walk: Walk, node: tree.If) -> None:
    _may_throw(walk, node.test)
    state: State | None = walk.environment.state
    end = None
    while True:  # a long chain of `elif` is not deep nesting
        yes, state = split(walk, state, node.test)
        end = walk.flow.join(end, walk.after(yes, node.then))
        if len(node.otherwise) != 1 or not isinstance(node.otherwise[0], tree.If):
            break
        node = node.otherwise[0]
        walk.at_line(node.line)
    walk.flow.resume(walk.flow.join(end, walk.after(state, node.otherwise)))


def _while(walk: Walk, node: tree.While) -> None:
    _may_throw(walk, node.test)
    follow_while(walk, node)


def _for_each(walk: Walk, node: tree.ForEach) -> None:
    _may_throw(walk, node.source)
    follow_for_each(walk, node)


def _switch(walk: Walk, node: tree.Switch) -> None:
    flow, mark = walk.flow, len(walk.flow.jumps)
    unmatched: State | None = walk.environment.state
    starts: dict[int, State | None] = {}
    for at, (test, _) in enumerate(node.cases):
        if test is not None:
            starts[at], unmatched = split(walk, unmatched, test)
    state = None
    for at, (_, body) in enumerate(node.cases):
        state = walk.after(flow.join(state, starts.get(at, unmatched)), body)
    if len(starts) == len(node.cases):
        state = flow.join(state, unmatched)
    flow.resume(flow.join(state, flow.land(mark, (JumpKind.BREAK, None))))


def _try(walk: Walk, node: tree.Try) -> None:
    flow, mark = walk.flow, len(walk.flow.jumps)
    start = walk.environment.state
    handled = 0 if node.handler is None else start.share / 2  # the share of runs that fail
    end, failed = _risking(walk, start.with_share(start.share - handled), node.body)
    if node.handler is not None:
        thrown = flow.join(failed, flow.land(mark, _THROW))
        if thrown is None:
            end = end and end.with_share(end.share + handled)
        end, failed = _risking(walk, end, node.otherwise)
        caught, again = _risking(
            walk, thrown and thrown.with_share(thrown.share + handled), node.handler
        )
        end = flow.join(end, caught)
        # The handler may be for another kind of error.
        failed = flow.join(flow.join(failed, again), thrown and thrown.with_share(0))
    if node.finalizer:
        if failed:
            flow.jumps.append((_THROW, failed))
        _finish_jumps(walk, mark, node.finalizer)
    elif failed and walk.risks is not None:
        walk.risks.append(failed)
    flow.resume(walk.after(end, node.finalizer))


def _risking(walk: Walk, state: State | None, body: tree.Body) -> tuple[State | None, State | None]:
    """Follow `body`. Return the state after it, and that after an error anywhere in it."""
    outer, risks = walk.risks, list[State]()
    walk.risks = risks
    end = walk.after(state, body)
    walk.risks = outer
    failed = None
    for risk in risks:
        failed = walk.flow.join(failed, risk)
    return end, failed and failed.with_share(0)


def _finish_jumps(walk: Walk, mark: int, finalizer: tree.Body) -> None:
    """Follow a `finally` for each way of jumping out of its `try`."""
    flow = walk.flow
    destinations = dict.fromkeys(destination for destination, _ in flow.jumps[mark:])
    for destination, state in [(each, flow.land(mark, each)) for each in destinations]:
        if state and (end := walk.after(state, finalizer)):
            flow.resume(end)
            flow.give(flow.given(state))
            flow.jumps.append((destination, walk.environment.state))


def _scoped(walk: Walk, node: tree.Scoped) -> None:
    flow, mark, start = walk.flow, len(walk.flow.jumps), walk.environment.state
    end = walk.inside(Locals(walk.frame, {}, is_block=True), lambda: walk.after(start, node.body))
    if node.label:
        end = flow.join(end, flow.land(mark, (JumpKind.BREAK, node.label)))
    flow.resume(end)


STATEMENTS: Handlers = {
    tree.Do: _do,
    tree.Jump: _jump,
    tree.If: _if,
    tree.While: _while,
    tree.ForEach: _for_each,
    tree.Switch: _switch,
    tree.Try: _try,
    tree.Scoped: _scoped,
}
