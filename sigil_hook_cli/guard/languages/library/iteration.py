"""Following loops. One over known entries is unrolled; any other is followed until it settles."""

from collections.abc import Callable, Sequence

from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.expressions import assign, split
from sigil_hook_cli.guard.languages.library.memory import Looping
from sigil_hook_cli.guard.languages.library.picking import picks
from sigil_hook_cli.guard.languages.library.tree import JumpKind
from sigil_hook_cli.guard.languages.library.values import (
    Entries,
    Locals,
    More,
    Value,
    bare,
    births,
    derived,
    is_newer,
)
from sigil_hook_cli.guard.languages.library.walk import Walk
from sigil_hook_cli.guard.model.loops import Round, repeat
from sigil_hook_cli.guard.model.state import State, any_of
from sigil_hook_cli.guard.model.text import ANY_DEPTH, SOME_NAMES, STAR

_MAX_ROUNDS = 1_000  # of nested loops together; past that, their entries are followed as one


def follow_while(walk: Walk, node: tree.While) -> None:
    flow, mark = walk.flow, len(walk.flow.jumps)

    def test(state: State | None) -> Round:
        walk.at_line(node.line)
        again, left = split(walk, state, node.test)
        return Round(again, left)

    def body(state: State | None) -> State | None:
        return walk.after(_one_round(walk, state, node.body, node.label), node.step)

    def one_round() -> Round:
        if not node.tests_first:
            return test(body(walk.environment.state))
        tested = test(walk.environment.state)
        return Round(body(tested.again), tested.left)

    end = walk.after(_repeat(walk, walk.environment.state, one_round), node.otherwise)
    flow.resume(flow.join(end, flow.land(mark, (JumpKind.BREAK, None))))


def follow_for_each(walk: Walk, node: tree.ForEach) -> None:
    flow, mark = walk.flow, len(walk.flow.jumps)

    def visit(entry: Value) -> State | None:
        def follow() -> State | None:
            walk.at_line(node.line)
            start = flow.each_way(lambda: assign(walk, node.target, _settled(walk, entry)))
            return _one_round(walk, start, node.body, node.label)

        if node.is_scoped:
            return walk.inside(Locals(walk.frame, {}, is_block=True), follow)
        return follow()

    def loop() -> None:
        entries = walk.memory.entries(walk.value(node.source))
        if any(map(_is_listing, entries)) and picks(node.target, node.body):
            entries = tuple(narrowed(walk, entry) for entry in entries)
        flow.resume(over(walk, entries, visit))

    end = walk.after(flow.each_way(loop), node.otherwise)
    flow.resume(flow.join(end, flow.land(mark, (JumpKind.BREAK, None))))


def over(
    walk: Walk, entries: Sequence[Value], visit: Callable[[Value], State | None]
) -> State | None:
    """Follow `visit` for each entry in turn. Return the state after the last."""
    environment, rounds = walk.environment, walk.rounds
    if len(entries) > 1 and rounds * len(entries) > _MAX_ROUNDS:
        values = list(dict.fromkeys(map(bare, entries)))
        # Only the outermost loop can afford each entry by itself.
        entries = [More(x) for x in values] if rounds == 1 else [More(any_of(values))]
    walk.rounds *= max(len(entries), 1)
    state: State | None = environment.state
    born = next(births)
    for entry in entries:
        if state is None:
            break
        if isinstance(entry, More):
            state = _any_number(walk, state, entry.value, visit)
        else:
            environment.state = state
            walk.memory.loops.append(Looping(born, state.share, is_open=False))
            state = visit(entry)
            walk.memory.loops.pop()
    walk.rounds = rounds
    return state


def narrowed(walk: Walk, entry: Value) -> Value:
    """Return an entry of a listing that a condition filters: some of the folder, not all."""
    if isinstance(entry, More):
        return More(narrowed(walk, entry.value))
    if isinstance(entry, Entries) and entry.is_fixed:
        return Entries(tuple(narrowed(walk, each) for each in entry.first), is_fixed=True)
    if isinstance(entry, Entries) and entry.first == (More(STAR),):
        return Entries((More(SOME_NAMES),))
    if isinstance(entry, str) and entry.rpartition("/")[2] in (STAR, ANY_DEPTH):
        folder = entry + "/" if entry.endswith(ANY_DEPTH) else entry[:-1]
        return derived(folder + SOME_NAMES, entry)
    return entry


def _is_listing(entry: Value) -> bool:
    value = bare(entry)
    if isinstance(value, Entries):
        return value.is_fixed and any(map(_is_listing, value.first))
    return isinstance(value, str) and value.endswith(STAR)


def _settled(walk: Walk, entry: Value) -> Value:
    return walk.memory.found(walk.environment.settle(entry))


def _one_round(walk: Walk, state: State | None, body: tree.Body, label: str | None) -> State | None:
    mark = len(walk.flow.jumps)
    end = walk.after(state, body)
    again = walk.flow.land(mark, (JumpKind.CONTINUE, None), (JumpKind.CONTINUE, label))
    return walk.flow.join(end, again)


def _any_number(
    walk: Walk, state: State, value: Value, visit: Callable[[Value], State | None]
) -> State | None:
    def one_round() -> Round:
        start = walk.environment.state
        half = walk.environment.state = start.with_share(start.share / 2)
        return Round(visit(value), half)

    return _repeat(walk, state, one_round)


def _repeat(walk: Walk, state: State, one_round: Callable[[], Round]) -> State | None:
    born = next(births)

    walk.environment.state = state
    walk.memory.loops.append(Looping(born, state.share, is_open=True))
    end = repeat(walk.environment, one_round, lambda key: is_newer(key, born))
    walk.memory.loops.pop()
    return end
