"""What work a call would put at stake. Only counts and a few names are recorded for replay."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.facts.git_process import Allowance, Git, GitFailed
from sigil_hook_cli.facts.history import lost_with, stashes_in
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.facts.uncommitted import Statuses, Uncommitted, uncommitted
from sigil_hook_cli.facts.work import Work

_NAMED = 3


class AtStake(NamedTuple):
    edited: int = 0
    untracked: int = 0  # a folder counts as one, here and among the ignored
    ignored: int = 0
    stashes: int = 0
    commits: int = 0
    names: Sequence[str] = ()  # the first few files, from the root of their repository
    unknown: str = ""  # why it could not be told, which counts as work at stake

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        """Say it to a person: "3 edited files and 1 untracked: src/app.py, ..."."""
        if self.unknown:
            return f"work that cannot be checked, because {self.unknown}"
        counts = {"edited": self.edited, "untracked": self.untracked, "ignored": self.ignored}
        parts: list[str] = []
        for kind, count in counts.items():
            if count:
                parts.append(f"{count:,} {kind}" if parts else _counted(count, f"{kind} file", "s"))
        if self.stashes:
            parts.append(_counted(self.stashes, "stash", "es"))
        if self.commits:
            parts.append(_counted(self.commits, "unpushed commit", "s"))
        *others, last = parts or ["no work"]
        text = f"{', '.join(others)} and {last}" if others else last
        more = ["..."] if sum(counts.values()) > len(self.names) else []
        return f"{text}: {', '.join([*self.names, *more])}" if self.names else text


def _counted(count: int, noun: str, plural_ending: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else plural_ending}"


def git_in(paths: Resolver, root: str) -> Git:
    """Return a work tree's git, which shares one time limit with all others of this call."""
    return Git(root, paths.home, paths.once("time for git", Allowance))


def uncommitted_in(paths: Resolver, root: str, below: Sequence[str], work: Work) -> Uncommitted:
    """Return the files themselves. Git is asked once for each call. Raises GitFailed."""
    known: Statuses = paths.once("git's statuses", dict)
    key = ("uncommitted", root, tuple(below), work)
    return paths.once(key, lambda: uncommitted(git_in(paths, root), below, work, known))


def at_stake(paths: Resolver, root: str, below: Sequence[str], work: Work) -> AtStake:
    """Return the work of these kinds at or below these absolute paths of the work tree `root`.

    With COMMITS, the folder `root` itself goes. Stashes and commits then count only if they go
    with it, as those of a linked worktree's repository do not.
    """

    def read() -> dict[str, Any]:
        try:
            found = _look(paths, root, below, work)
        except GitFailed as cause:
            found = AtStake(unknown=str(cause))
        return {key: value for key, value in found._asdict().items() if value}

    unrecorded: dict[str, Any] = {"unknown": "git's state cannot be read from here"}
    subject = "\0".join([root, *(path.removeprefix(root) for path in below)])
    return AtStake(**paths.fact(f"work {work.value}", subject, read, unrecorded))


def _look(paths: Resolver, root: str, below: Sequence[str], work: Work) -> AtStake:
    files = uncommitted_in(paths, root, below, work)
    first = itertools.islice(itertools.chain(*files), _NAMED)
    names = [quoted(path[len(root) + 1 :])[1:-1] for path in first]
    stashes = commits = 0
    if Work.COMMITS in work:
        stashes, commits = lost_with(git_in(paths, root), root)
    elif Work.STASHES in work:
        stashes = stashes_in(git_in(paths, root))
    edited, untracked, ignored = map(len, files)
    return AtStake(edited, untracked, ignored, stashes * (Work.STASHES in work), commits, names)
