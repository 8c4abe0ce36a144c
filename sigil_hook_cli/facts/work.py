"""The kinds of work that a call can put at stake."""

from enum import Flag, auto


class Work(Flag):
    """Kinds of work that exist nowhere else."""

    EDITS = auto()  # to tracked files, staged or not
    UNTRACKED = auto()
    IGNORED = auto()  # less the rebuildable
    STASHES = auto()
    COMMITS = auto()  # those that no remote has


FILES = Work.EDITS | Work.UNTRACKED | Work.IGNORED
