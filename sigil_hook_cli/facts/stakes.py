"""What work a call would put at stake. Only counts and a few names are recorded for replay."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sigil_hook_cli.facts.git_process import Git, GitFailed
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.facts.uncommitted import Uncommitted, uncommitted
from sigil_hook_cli.facts.work import Work

_NAMED = 3


class AtStake(NamedTuple):
    edited: int = 0
    untracked: int = 0
    ignored: int = 0
    stashes: int = 0
    commits: int = 0
    names: Sequence[str] = ()  # the first few files, from the root of their repository
    unknown: str = ""  # why it could not be told, which counts as work at stake

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        """Say it to a person: "3 edited files and 1 untracked: src/app.py, ..."."""
        return self.unknown or f"{sum(self[:5])} files: {', '.join(self.names)}"


def uncommitted_in(paths: Resolver, root: str, below: Sequence[str], work: Work) -> Uncommitted:
    """Return the files themselves. Git is asked once for each call. Raises GitFailed."""
    key = ("uncommitted", root, tuple(below), work)
    return paths.once(key, lambda: uncommitted(Git(root, paths.home), below, work))


def at_stake(paths: Resolver, root: str, below: Sequence[str], work: Work) -> AtStake:
    """Return the work of these kinds at or below these absolute paths of the work tree `root`."""

    def read() -> dict[str, Any]:
        try:
            found = uncommitted_in(paths, root, below, work)
        except GitFailed as cause:
            return AtStake(unknown=str(cause))._asdict()
        names = [path[len(root) + 1 :] for files in found for path in files[:_NAMED]]
        edited, untracked, ignored = map(len, found)
        return AtStake(edited, untracked, ignored, names=names[:_NAMED])._asdict()

    unrecorded = AtStake(unknown="its state cannot be read from here")._asdict()
    return AtStake(**paths.fact(f"work {work.value}", "\0".join(below), read, unrecorded))
