"""What the earlier parts of a call do to uncommitted work, for a later part that discards it.

A reader cannot know which files are edited, so it only lists the *steps*: this is staged, that is
stashed. A discard carries the steps that lead to it, and its rule plays them on git's real state.
"""

from collections.abc import Hashable
from enum import IntFlag, StrEnum
from typing import NamedTuple

from sigil_hook_cli.facts.work import Work
from sigil_hook_cli.guard.model.environment import Environment
from sigil_hook_cli.guard.model.state import values_in

_MAX_WAYS = 8
_DONE, _FAILED, _BRANCH = "steps done", "step that failed", "branch"  # keys of the state


class Status(IntFlag):
    """What git says of a file. One file may have several."""

    NONE = 0
    STAGED = 1
    UNSTAGED = 2
    NEW = 4  # staged, and in no commit yet
    CONFLICT = 8
    UNTRACKED = 16
    IGNORED = 32
    INDEX = STAGED | NEW
    EDITED = INDEX | UNSTAGED | CONFLICT


_KINDS = {Work.EDITS: Status.EDITED, Work.UNTRACKED: Status.UNTRACKED, Work.IGNORED: Status.IGNORED}


def status_of(work: Work) -> Status:
    return Status(sum(status for kind, status in _KINDS.items() if kind in work))


def work_of(status: Status) -> Work:
    return Work(sum(kind.value for kind, each in _KINDS.items() if each & status))


class Verb(StrEnum):
    WRITE = "write"
    REMOVE = "remove"
    BRING = "bring"  # files get a status, as by `git apply`
    ADD = "add"
    UNSTAGE = "unstage"
    COMMIT = "commit"
    RESTORE = "restore"
    STASH = "stash"
    APPLY = "apply"
    POP = "pop"
    DROP = "drop"
    SWITCH = "switch"
    TRACK = "track"  # a branch gets another upstream


_PUT_AWAY = (Verb.REMOVE, Verb.COMMIT, Verb.RESTORE, Verb.STASH, Verb.DROP)


class Step(NamedTuple):
    verb: Verb
    root: str | None  # of the work tree, if the step is git's
    paths: tuple[str, ...] = ()
    status: Status = Status.NONE  # of the files that it takes, or that it gives to them
    name: str = ""  # the program that brings files out, the stash's number, or the branch
    excluded: tuple[str, ...] = ()
    is_certain: bool = False


class Discard(NamedTuple):
    """Which files a wide discard takes, at or below its target."""

    takes: Status
    root: str | None = None  # of the work tree, if that is known
    excluded: tuple[str, ...] = ()
    is_new: bool = False  # the call itself makes the repository
    unknown: str = ""  # why git's state cannot settle it
    # These are `git clean`'s.
    spares_folders: bool = False
    spares_repositories: bool = False
    ignore_patterns: tuple[str, ...] = ()
    ways: tuple[tuple[Step, ...], ...] = ((),)  # the steps before it, on each way


class Steps:
    """All the steps of a call so far. The state says, by their numbers, which each way took.

    The state forgets what a subshell or a child did. Such a step counts on every way, unless it
    puts work away and may not have run.
    """

    def __init__(self, steps: "Steps | None" = None) -> None:
        self._all: list[Step] = [*steps._all] if steps else []

    def __len__(self) -> int:
        return len(self._all)

    def add(self, step: Step) -> None:
        """Add a step that is not tied to a way."""
        self._all.append(step)

    def take(self, step: Step, environment: Environment) -> dict[Hashable, Hashable]:
        """Add a step on the present way. Return how the state differs if it fails."""
        number, state = len(self._all), environment.state
        self._all.append(step._replace(is_certain=state.share >= 1))
        if step.verb == Verb.SWITCH:
            environment.put((_BRANCH, step.root), frozenset({number}))
            return {(_BRANCH, step.root): state.get((_BRANCH, step.root))}
        if state.share < 1:
            environment.put(_DONE, frozenset(way | {number} for way in _ways_in(environment)))
        return {_FAILED: frozenset({number})} if step.verb in (Verb.COMMIT, Verb.STASH) else {}

    def of(self, root: str | None, *verbs: Verb) -> list[Step]:
        return [step for step in self._all if step.verb in verbs and step.root == root]

    def ways(self, environment: Environment) -> tuple[tuple[Step, ...], ...]:
        """Return the steps that lead here. One is trusted unless only its failure does."""
        ways = _ways_in(environment)
        environment.budget.spend(len(self._all) * len(ways) // 16)
        known, failed = frozenset().union(*ways), environment.state.get(_FAILED)

        def counts(number: int, step: Step, way: frozenset[int]) -> bool:
            if failed == frozenset({number}) or step.verb == Verb.SWITCH:
                return False
            is_forgotten = number not in known and step.verb not in _PUT_AWAY
            return step.is_certain or number in way or is_forgotten

        numbered = list(enumerate(self._all))
        return tuple(tuple(step for at, step in numbered if counts(at, step, way)) for way in ways)

    def branches(self, root: str | None, environment: Environment) -> list[str | None]:
        """Return each branch that may be checked out here. None is the one before the call."""
        environment.budget.spend(len(self._all) // 16)
        values = values_in(environment.state.get((_BRANCH, root)))
        numbers = {min(value) for value in values if isinstance(value, frozenset)}
        switches = {
            at: step.name
            for at, step in enumerate(self._all)
            if step.verb == Verb.SWITCH and step.root in (root, None)
        }
        is_lost = any(not isinstance(value, frozenset | None) for value in values)
        since = -1 if is_lost else max(numbers, default=-1)
        names = [name for at, name in switches.items() if at in numbers or at > since]
        return [*[None] * (is_lost or None in values), *dict.fromkeys(names)]


def _ways_in(environment: Environment) -> list[frozenset[int]]:
    """Return the numbers of the uncertain steps that each way took."""
    ways: set[frozenset[int]] = set()
    for value in values_in(environment.state.get(_DONE)):
        ways |= value if isinstance(value, frozenset) else {frozenset()}
    return sorted(ways, key=sorted) if len(ways) <= _MAX_WAYS else [frozenset.intersection(*ways)]
