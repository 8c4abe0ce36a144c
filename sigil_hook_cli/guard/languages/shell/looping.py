"""Following `for`, `select`, `while` and `until`."""

import itertools
from collections.abc import Hashable, Sequence

from sigil_hook_cli.guard.languages.shell.context import Loop, Shell
from sigil_hook_cli.guard.languages.shell.ending import Ending, merge
from sigil_hook_cli.guard.languages.shell.expand import Expander
from sigil_hook_cli.guard.languages.shell.syntax import For, Statement, While
from sigil_hook_cli.guard.languages.shell.variables import Several
from sigil_hook_cli.guard.model.loops import Round, repeat
from sigil_hook_cli.guard.model.state import State, join, join_all
from sigil_hook_cli.guard.model.text import SOME, has_wildcard, plain

# A loop that is known to go round is followed exactly for so many rounds, and then in general.
_MAX_COUNTED_ROUNDS = 8
_MAX_CONSUMING_ROUNDS = 256  # where each takes a line of known input, or an argument


def follow_for(shell: Shell, loop: For) -> Ending:
    def items() -> tuple[tuple[str, bool], ...]:
        words = Expander(shell).arguments(loop.words)
        return tuple((word, isinstance(word, Several) or word == SOME) for word in words)

    return shell.for_each_outcome(items, lambda found: _over(shell, loop, found))


def _over(shell: Shell, loop: For, found: Sequence[tuple[str, bool]]) -> Ending:
    """Follow a loop over items, each given with whether it may be any number of them."""
    items = [item for item, _ in found]
    if loop.is_menu:
        return Ending.of(_any_rounds(shell, loop, [*items, ""]))
    if shell.budget.strain() > 1 and len(items) > 2 and all(map(str.isdecimal, items)):
        return Ending.of(_any_rounds(shell, loop, [SOME]))
    after = None
    step = max(len(loop.names), 1)  # zsh can take several at a time
    for at in range(0, len(items), step):
        item, is_open = found[at]
        if is_open:
            again = _open_item(shell, loop, item)
        else:
            for name, value in itertools.zip_longest(
                loop.names, items[at : at + step], fillvalue=""
            ):
                shell.variables.set(name, value)
            again, left, _ = _round(shell, loop.body)
            after = join(after, left)
        if again is None:
            return Ending.of(after)
        shell.environment.state = again
    return Ending.of(join(after, shell.environment.state))


def _open_item(shell: Shell, loop: For, item: str) -> State | None:
    """Follow the rounds for a word that may be any number of items."""
    start, changes = shell.environment.state, shell.folder_changes
    after = _any_rounds(shell, loop, [item])
    if has_wildcard(item) and shell.folder_changes > changes:
        # A pattern that matches nothing stays as it is, and a `cd` to it fails.
        shell.environment.state = start
        _name(shell, loop, plain(item))
        shell.follow_aside(lambda: Ending.of(_round(shell, loop.body).again))
    return after


def _any_rounds(shell: Shell, loop: For, items: Sequence[str]) -> State | None:
    environment = shell.environment

    def enter() -> Ending:
        _name(shell, loop, environment.choose(items, items[-1]))
        return shell.ended()

    def one_round() -> Round:
        entered, left = shell.ended().divided()
        assert entered
        environment.state = environment.each_way(enter, merge).state() or entered
        environment.state = environment.state.with_share(entered.share)
        again, broken, _ = _round(shell, loop.body)
        return Round(again, join(left, broken))

    # The variable gets its value first, so that this alone does not call for a second round.
    environment.state = environment.each_way(enter, merge).state() or environment.state
    return repeat(environment, one_round)


def _name(shell: Shell, loop: For, item: str) -> None:
    for name in loop.names:
        shell.variables.set(name, str(item))


def follow_while(shell: Shell, loop: While) -> Ending:
    rounds = itertools.count(1)

    def one_round() -> Round:
        before = _unconsumed(shell)
        entered, left = shell.test(loop.condition).divided()
        if entered is None:
            return Round(None, left)
        shell.environment.state = entered
        again, broken, _ = _round(shell, loop.body)
        if again and loop.step:
            shell.environment.state = again
            again = shell.run(loop.step).state()
        shell.environment.state = again or entered
        limit = _MAX_COUNTED_ROUNDS if _unconsumed(shell) == before else _MAX_CONSUMING_ROUNDS
        return Round(again, join(left, broken), left is None and next(rounds) <= limit)

    return Ending.of(repeat(shell.environment, one_round))


def _unconsumed(shell: Shell) -> list[Hashable]:
    state = shell.environment.state
    scope = shell.environment.owner(shell.process.scope, "@")
    return [*map(state.get, shell.inputs.values()), state.get((scope, "@"))]


def _round(shell: Shell, body: Statement) -> Round:
    loop = Loop()
    shell.loops.append(loop)
    ending = shell.run(body)
    shell.loops.pop()
    return Round(join_all([*loop.continued, ending.state()]), join_all(loop.broken))
