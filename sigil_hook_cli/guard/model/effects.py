"""What a call does, in the terms that the rules read."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sigil_hook_cli.guard.model.text import shown


class Kind(StrEnum):
    """What an effect does to its target. Each value completes the sentence "This call ..."."""

    RUN = "runs"
    # The target is an absolute path, unless its start is unknown.
    READ = "reads"
    SEARCH = "searches"  # prints lines from what is below a folder
    WRITE = "writes"
    DELETE = "deletes"
    MOVE = "moves away"
    PERMIT = "changes the permissions of"
    DISCARD = "discards uncommitted work in"
    # The target is a URL, a host or a few words.
    FETCH = "fetches"
    RUN_DOWNLOAD = "runs a download with"
    REWRITE_REMOTE = "rewrites remote history with"
    WIPE_DISK = "overwrites a disk with"
    REVEAL_SECRET = "prints a secret with"
    PERSIST = "schedules or hooks code with"
    DROP_DATA = "drops data with"
    DESTROY = "destroys infrastructure with"
    OPERATE = "changes the guard with"


READS = frozenset({Kind.READ, Kind.SEARCH})
REMOVALS = frozenset({Kind.DELETE, Kind.MOVE})
CHANGES = REMOVALS | {Kind.WRITE, Kind.PERMIT}
PATH_KINDS = READS | CHANGES | {Kind.DISCARD}


class Origin(NamedTuple):
    """Where the text that causes an effect stands."""

    file: str | None = None  # None for the call's own text
    line: int = 1


class Effect(NamedTuple):
    kind: Kind
    target: str
    recursive: bool = False
    program: Sequence[str] = ()  # the program that causes it, and its arguments
    origin: Origin = Origin()
    certain: bool = True  # it happens whichever way the call's branches go
    elsewhere: bool = False  # on another machine or inside a container

    def __str__(self) -> str:
        return f"{self.kind} {shown(self.target)}{' (recursively)' * self.recursive}"


class Reading(NamedTuple):
    """The effects of a call, and what kept any part of it from being read."""

    effects: list[Effect]
    problems: Sequence[str] = ()

    def is_complete(self) -> bool:
        return not self.problems
