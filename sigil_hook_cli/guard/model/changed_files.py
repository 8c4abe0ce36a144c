"""What a call has done to files so far, where its later parts depend on that."""

import posixpath
from collections.abc import Iterator

from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.steps import Steps
from sigil_hook_cli.guard.model.text import DOWNLOAD, STAR, UNKNOWN

_MAX_CONTENTS = 4  # that one file may have, after branches
_MAX_APPENDED = 16_384
_MAX_LINKS = 4  # in a row


class ChangedFiles:
    """Contents, links, moves and folders, by absolute path. Every branch adds to the same ones."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._contents: dict[str, tuple[str, ...]] = {}
        self._links: dict[str, str] = {}
        self._moves: dict[str, str] = {}  # the new place, and the old
        # When each folder was last made or removed, by a count of such changes.
        self._made: dict[str, int] = {}
        self._removed: dict[str, int] = {}
        self.changes = 0
        self.steps = Steps()

    def copy(self) -> "ChangedFiles":
        files = ChangedFiles(self._budget)
        files._contents, files._links = dict(self._contents), dict(self._links)
        files._made, files._removed = dict(self._made), dict(self._removed)
        files._moves, files.changes = dict(self._moves), self.changes
        files.steps = Steps(self.steps)
        return files

    def contents(self, path: str) -> tuple[str, ...]:
        """Return what this call may have put in a file."""
        return self._contents.get(path, (UNKNOWN,))

    def has_contents(self, path: str) -> bool:
        return path in self._contents

    def write(self, path: str, content: str, *, is_certain: bool) -> None:
        self._budget.spend(len(content) // 256)
        others = () if is_certain else self._contents.get(path, ())
        self._contents[path] = tuple(dict.fromkeys((*others, content)))[-_MAX_CONTENTS:]

    def append(self, path: str, content: str) -> None:
        self._contents[path] = tuple(_start_of(old) + content for old in self.contents(path))

    def as_file(self, content: str) -> str:
        """Return a name under which `content` can be read, as the shell gives one to `<(...)`."""
        path = f"/dev/fd/{100 + len(self._contents)}"
        self._contents[path] = (content,)
        return path

    def link(self, path: str, target: str) -> None:
        self._links[path] = target

    def has_links(self) -> bool:
        return bool(self._links)

    def through_links(self, path: str) -> str:
        for _ in range(min(len(self._links), _MAX_LINKS)):
            path = self._through_one_link(path)
        return path

    def _through_one_link(self, path: str) -> str:
        for folder in self._upwards(path) if self._links else ():
            if folder in self._links:
                return self._links[folder] + path[len(folder) :]
        return path

    def move(self, old: str, new: str) -> None:
        self._moves[new] = self._moves.get(old, old)

    def has_moves(self) -> bool:
        return bool(self._moves)

    def moved_to(self, path: str) -> Iterator[str]:
        """Yield the first place of whatever was moved to `path`, around it or below it."""
        self._budget.spend(len(self._moves) // 4)
        for new, old in self._moves.items():
            if patterns.may_hold(path, new):
                yield old
            elif is_within(path, new):
                yield old + path[len(new) :]

    def make_folder(self, path: str) -> None:
        self.changes += 1
        self._made |= dict.fromkeys(self._upwards(path), self.changes)

    def remove(self, path: str, *, is_certain: bool) -> None:
        """Note that a file or a folder is gone. `folder/*` is all that was in it."""
        self.changes += 1
        folder, rest = patterns.split_pattern(path)
        self._removed[f"{folder}/{STAR}" if rest == STAR else path] = self.changes
        if is_certain:
            self._contents.pop(path, None)

    def has_folder(self, path: str) -> bool | None:
        """Return whether this call made or removed a folder, or None if it did neither."""
        removed = 0
        for folder in self._upwards(path) if self._removed else ():
            beside = f"{posixpath.dirname(folder)}/{STAR}"
            removed = max(removed, self._removed.get(folder, 0), self._removed.get(beside, 0))
        made = self._made.get(path, 0)
        return made > removed if made or removed else None

    def _upwards(self, path: str) -> Iterator[str]:
        while len(path) > 1:
            self._budget.spend(1)
            yield path
            path = posixpath.dirname(path).rstrip("/")


def _start_of(content: str) -> str:
    """Return what appended text follows. A long log is not copied again for each line."""
    if len(content) > _MAX_APPENDED:
        content = DOWNLOAD if content.startswith(DOWNLOAD) else UNKNOWN
    return content + "\n" if content.endswith((UNKNOWN, DOWNLOAD)) else content
