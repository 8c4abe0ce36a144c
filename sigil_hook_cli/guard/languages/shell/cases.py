"""Following `case`. Each arm is followed once, from all the ways that can enter it."""

from typing import NamedTuple

from sigil_hook_cli.guard.languages.shell.conditions import fits, narrowing
from sigil_hook_cli.guard.languages.shell.context import Shell
from sigil_hook_cli.guard.languages.shell.ending import Ending, merge
from sigil_hook_cli.guard.languages.shell.expand import Expander
from sigil_hook_cli.guard.languages.shell.syntax import Case, Text
from sigil_hook_cli.guard.model.state import State, join

_ANYTHING = (Text("*", False),)


class _Fit(NamedTuple):
    """Whether an arm's patterns fit, and what is then known of the variable that was tested."""

    answer: bool | None
    narrowed: tuple[str, str] | None


def follow_case(shell: Shell, case: Case) -> Ending:
    start = shell.environment.state
    entering, passing = _ways_in(shell, case)
    if shell.environment.has_guessed and any([*entering, passing]):
        maybe = start.with_share(0)
        entering = [state or maybe for state in entering]
        has_default = any(word == _ANYTHING for arm in case.arms for word in arm.patterns)
        passing = passing or (None if has_default else maybe)
    ending = Ending.of(passing, True)
    falling = going_on = None  # after an arm that ends in `;&`, and in `;;&`
    for arm, state in zip(case.arms, entering, strict=True):
        result = shell.run_from(join(join(state, falling), state and going_on), arm.body)
        falling = result.state() if arm.ending == ";&" else None
        going_on = join(going_on, result.state()) if arm.ending == ";;&" else going_on
        if arm.ending != ";&" or arm is case.arms[-1]:
            ending = merge(ending, result)
    return ending


def _ways_in(shell: Shell, case: Case) -> tuple[list[State | None], State | None]:
    """Return the state in which each arm is entered, and the one in which none is."""
    entering: list[State | None] = [None] * len(case.arms)
    passing = None
    for found, state in shell.outcomes(lambda: _fits(shell, case)).items():
        untaken: State | None = state
        for at, (arm, fit) in enumerate(zip(case.arms, found, strict=True)):
            taken, skipped = Ending.of(untaken, fit.answer).divided()
            taken = shell.having(taken, *fit.narrowed) if fit.narrowed else taken
            entering[at] = join(entering[at], taken)
            untaken = untaken if arm.ending == ";;&" else skipped
        passing = join(passing, untaken)
    return entering, passing


def _fits(shell: Shell, case: Case) -> tuple[_Fit, ...]:
    expander = Expander(shell)
    subject = expander.text(case.subject)
    found = []
    for arm in case.arms:
        patterns = [expander.text(word, is_pattern=True) for word in arm.patterns]
        answers = {fits(subject, pattern) for pattern in patterns}
        answer = True if True in answers else None if None in answers else False
        found.append(_Fit(answer, narrowing(case.subject, subject, patterns)))
    return tuple(found)
