"""Playing the steps of a call on a list of uncommitted files, to see what they leave.

A step takes a status from a file only if it certainly names that file, and gives one if it may.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.steps import Status, Step, Verb
from sigil_hook_cli.guard.model.text import ANY_DEPTH, ONE, SET, STAR, is_exact, plain

_MARKER = re.compile("[\ufdd0-\ufdef]")
_GAP = re.compile(f"(?![{STAR}{ONE}{SET}])[\ufdd0-\ufdef]")
_IN_THE_FOLDER = Status.UNSTAGED | Status.CONFLICT | Status.UNTRACKED | Status.IGNORED


class Entry(NamedTuple):
    status: Status
    is_folder: bool = False  # it stands for some or all of the files in it
    source: str = ""  # the earlier part that makes it, if it is not there yet


Entries = dict[str, Entry]  # by real path


class Repository(Protocol):
    """What a play asks of git. Each raises GitFailed."""

    root: str

    def stash_count(self) -> int: ...

    def stashed(self, number: int) -> Entries: ...

    def written(self, paths: Sequence[str]) -> Entries: ...


def exact_part(path: str) -> str:
    """Return a path, or the folder above its first marker."""
    marker = _MARKER.search(path)
    return path[: marker.start()].rpartition("/")[0] if marker else path


def covers(pathspec: str, path: str) -> bool:
    """Tell whether a pathspec certainly selects all of `path`."""
    if is_exact(pathspec):
        return is_within(path, pathspec)
    if _GAP.search(pathspec):
        return False
    if ANY_DEPTH in pathspec:
        return patterns.matches(pathspec.replace(f"{ANY_DEPTH}/", STAR), path)
    return patterns.may_hold(pathspec, path)


def reaches(pathspec: str, path: str, *, is_folder: bool = False) -> bool:
    """Tell whether a pathspec may select `path`, or something in it."""
    start = exact_part(pathspec)
    if is_within(start, path) or is_exact(pathspec):
        return is_within(start, path) or is_within(path, pathspec)
    if is_folder or not is_within(path, start) or _GAP.search(pathspec):
        return is_within(path, start)
    pattern = pathspec.replace(f"{ANY_DEPTH}/", STAR)  # git's * matches slashes too
    is_literal = is_within(path, plain(pathspec))
    return (
        is_literal or patterns.matches(pattern, path) or patterns.matches(f"{pattern}/{STAR}", path)
    )


class Play:
    """The uncommitted files and the stashes after some steps."""

    def __init__(self, repository: Repository, entries: Entries, steps: Sequence[Step]) -> None:
        self.entries = entries
        self._repository = repository
        self._put_away: list[str] = []
        # Newest first: those that the call makes, and the numbers of those that it finds.
        self._stashes: list[Entries | int] = []
        self._has_counted = False
        for step in steps:
            self._play(step)

    def stashes_left(self) -> int:
        return len(self._all_stashes())

    def has_put_away(self, path: str) -> bool:
        """Tell whether a file that was untracked has been stashed, committed or removed."""
        is_back = any(is_within(path, each) for each in self.entries)
        return not is_back and any(is_within(path, each) for each in self._put_away)

    def _play(self, step: Step) -> None:
        match step.verb:
            case Verb.WRITE:
                self._give(self._repository.written(step.paths))
            case Verb.BRING:
                entry = Entry(step.status, True, f"`{step.name}`")
                self._give(
                    {exact_part(path) or self._repository.root: entry for path in step.paths}
                )
            case Verb.REMOVE:
                self._remove(step)
            case Verb.ADD | Verb.UNSTAGE:
                self._restage(step)
            case Verb.RESTORE:
                self._take(step)
            case Verb.COMMIT if Status.CONFLICT in step.status or not self._has_conflict():
                self._take(step)
            case Verb.STASH if not self._has_conflict():  # git refuses both in a conflict
                self._stashes[:0] = filter(None, [self._take(step)])
            case Verb.APPLY | Verb.POP | Verb.DROP:
                self._use_stash(step)

    def _has_conflict(self) -> bool:
        return any(Status.CONFLICT in entry.status for entry in self.entries.values())

    def _give(self, entries: Entries) -> None:
        for path, entry in entries.items():
            old = self.entries.get(path, entry)
            self.entries[path] = old._replace(status=old.status | entry.status)

    def _selected(self, step: Step) -> Iterator[tuple[str, Entry, bool]]:
        """Yield each entry that a step may take, and whether it certainly takes all of it."""
        for path, entry in list(self.entries.items()):
            if not entry.status & step.status or any(covers(x, path) for x in step.excluded):
                continue
            is_folder = entry.is_folder
            if any(reaches(each, path, is_folder=is_folder) for each in step.paths):
                is_partly = any(reaches(each, path, is_folder=is_folder) for each in step.excluded)
                yield path, entry, not is_partly and any(covers(x, path) for x in step.paths)

    def _take(self, step: Step) -> Entries:
        """Take a step's statuses from the files that it names, and return all that it may take."""
        taken = {}
        for path, entry, is_whole in self._selected(step):
            taken[path] = entry._replace(status=entry.status & step.status)
            if is_whole and entry.status & ~step.status:
                self.entries[path] = entry._replace(status=entry.status & ~step.status)
            elif is_whole:
                del self.entries[path]
                self._put_away.append(path)
        return taken

    def _remove(self, step: Step) -> None:
        named = tuple(filter(is_exact, step.paths))
        is_all = any(is_within(self._repository.root, path) for path in named)
        self._take(step._replace(paths=named, status=~Status.NONE if is_all else _IN_THE_FOLDER))

    def _restage(self, step: Step) -> None:
        for path, entry, is_whole in self._selected(step):
            if step.verb == Verb.UNSTAGE:
                is_new = Status.NEW in entry.status
                status = Status.UNTRACKED if is_new else Status.UNSTAGED
                status |= Status.UNSTAGED if entry.source else Status.NONE
            else:
                is_new = bool(entry.status & step.status & (Status.UNTRACKED | Status.IGNORED))
                status = Status.INDEX if is_new else Status.STAGED
            kept = entry.status & ~step.status if is_whole else entry.status
            self.entries[path] = entry._replace(status=kept | status)

    def _all_stashes(self) -> list[Entries | int]:
        if not self._has_counted:
            self._stashes += range(self._repository.stash_count())
            self._has_counted = True
        return self._stashes

    def _use_stash(self, step: Step) -> None:
        stashes = self._all_stashes()
        if not step.name.isdecimal():  # it may be any of them, so none is known to go
            if step.verb != Verb.DROP:
                entry = Entry(Status.UNSTAGED | Status.UNTRACKED, True, "`git stash`")
                self._give({self._repository.root: entry})
        elif (at := int(step.name)) < len(stashes):
            stash = stashes[at] if step.verb == Verb.APPLY else stashes.pop(at)
            if step.verb != Verb.DROP:
                files = self._repository.stashed(stash) if isinstance(stash, int) else stash
                self._give({path: _as_popped(entry) for path, entry in files.items()})


def _as_popped(entry: Entry) -> Entry:
    """Return a file as it comes out of a stash, which leaves an edit unstaged."""
    is_edit = bool(entry.status & Status.EDITED)
    return entry._replace(status=entry.status | Status.UNSTAGED) if is_edit else entry
