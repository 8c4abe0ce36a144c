"""What a call does, in the terms that the rules read."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from sigil_hook_cli.facts.work import Work
from sigil_hook_cli.guard.model.text import shown

if TYPE_CHECKING:
    from sigil_hook_cli.guard.model.steps import Discard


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
    # These have a GitLoss. Their target is a path too: in a work tree, or else the root of one.
    DISCARD = "discards uncommitted work in"  # widely: it is held if work is at stake
    RISK = "may overwrite uncommitted work in"  # it passes, once that work is saved
    DROP_REF = "drops or moves a branch, tag or stash in"
    REMOVE_WORKTREE = "removes the worktree"
    # The target is a URL, a host or a few words.
    FETCH = "fetches"
    RUN_DOWNLOAD = "runs a download with"
    PUSH = "pushes to"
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
GIT_LOSSES = frozenset({Kind.DISCARD, Kind.RISK, Kind.DROP_REF, Kind.REMOVE_WORKTREE})
PATH_KINDS = READS | CHANGES | GIT_LOSSES
_DESTRUCTIVE = REMOVALS | GIT_LOSSES | {Kind.WRITE}


class Origin(NamedTuple):
    """Where the text that causes an effect stands."""

    file: str | None = None  # None for the call's own text
    line: int = 1


class GitLoss(NamedTuple):
    """What one of git's commands, or a program with unclear targets, would lose."""

    work: Work = Work.EDITS | Work.UNTRACKED  # the kinds that go, at or below the target
    # The commit whose files replace those at or below the target, if that is not the index.
    revision: str | None = None
    # What DROP_REF drops or moves: HEAD for the current branch, refs/stash for any stash, or a full
    # name such as refs/heads/topic, which may hold markers.
    ref: str | None = None
    discard: "Discard | None" = None  # what a DISCARD is judged by
    is_in_the_way: bool = False  # a RISK only to what is not tracked where the revision has a file


class Reach(NamedTuple):
    """Which files an effect really hits. Rules ignore it; a backup saves those and little else."""

    source: str = ""  # what is copied onto the target, or what a deletion makes it a mirror of
    archive: str = ""  # what is unpacked into the target
    strips: int = 0  # how many leading folders its members lose
    may_differ: bool = False  # an earlier part of the call may make or change that source
    spared: tuple[str, ...] = ()  # what a mirror leaves alone, as `rsync --exclude` is given it
    destination: str = ""  # where a move leads
    replaces: bool = False  # a write takes the name itself: it follows no link, and fills no folder
    is_guess: bool = False  # a RISK that is not git's, so committed files are worth saving too
    is_shallow: bool = False  # such a RISK is to a folder itself, and to nothing in it
    is_glance: bool = False  # such a RISK is to one file, which is most often a new one
    is_privileged: bool = False  # the program may get into folders that we cannot


class Push(NamedTuple):
    """Where a push goes."""

    # A name that is not known holds a marker. What is no branch has its full name: refs/tags/v1.
    branches: tuple[str, ...]
    defaults: tuple[str, ...] | None = None  # the remote's default branch, if that can be read
    is_forced: bool = False  # with no lease, so that it overwrites commits that nobody here saw


class Effect(NamedTuple):
    kind: Kind
    target: str
    recursive: bool = False
    program: Sequence[str] = ()  # the program that causes it, and its arguments
    origin: Origin = Origin()
    certain: bool = True  # it happens whichever way the call's branches go
    elsewhere: bool = False  # on another machine or inside a container
    keeps: bool = False  # a write that destroys nothing, as appending, `touch` and `mkdir` do
    loss: GitLoss = GitLoss()  # only for the kinds in GIT_LOSSES
    push: Push | None = None  # only for git's own PUSH and REWRITE_REMOTE
    reach: Reach = Reach()

    def destroys(self) -> bool:
        """Tell whether it may remove or replace something on this machine."""
        return self.kind in _DESTRUCTIVE and not self.keeps and not self.elsewhere

    def __str__(self) -> str:
        return f"{self.kind} {shown(self.target)}{' (recursively)' * self.recursive}"


class Reading(NamedTuple):
    """The effects of a call, and what kept any part of it from being read."""

    effects: list[Effect]
    problems: Sequence[str] = ()

    def is_complete(self) -> bool:
        return not self.problems
