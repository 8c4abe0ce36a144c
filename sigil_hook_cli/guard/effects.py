"""What a call does, in the terms that the rules read.

Values are plain strings. Where part of one cannot be known, a private-use character stands in, so
the gap survives being joined, split, or parsed again by `eval`. In a path, `*`, `?` and `[` are
always wildcards, and `**` is any depth.
"""

import time
from enum import StrEnum
from typing import NamedTuple

UNKNOWN = "\ue000"  # any text at all
DOWNLOAD = "\ue001"  # any text, and it came from the network
SOME = "\ue002"  # part of one name: no slash and not "..", such as a date or a process id
MAX_SECONDS = 6.0  # the launcher waits a little longer
_SHOWN = str.maketrans({UNKNOWN: "<unknown>", DOWNLOAD: "<download>", SOME: "<name>"})


class Kind(StrEnum):
    RUN = "runs"
    # The target is an absolute path.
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


PATH_KINDS = frozenset(
    {Kind.READ, Kind.SEARCH, Kind.WRITE, Kind.DELETE, Kind.MOVE, Kind.PERMIT, Kind.DISCARD}
)


class Effect(NamedTuple):
    kind: Kind
    target: str
    recursive: bool = False

    def shown_target(self) -> str:
        return self.target.translate(_SHOWN)

    def __str__(self) -> str:
        return f"{self.kind} {self.shown_target()}{' (recursively)' * self.recursive}"


class Unreadable(Exception):
    """The text cannot be followed. The message says why, for the agent."""


def keep_to(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise Unreadable("it takes too long to read")


def is_known(text: str) -> bool:
    return UNKNOWN not in text and DOWNLOAD not in text
