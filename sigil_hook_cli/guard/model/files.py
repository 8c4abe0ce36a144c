"""What a call has done to files so far, where its later parts depend on that."""

import posixpath
from collections.abc import Iterator

from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN

_MAX_CONTENTS = 4  # that one file may have, after branches
_MAX_APPENDED = 16_384


class ChangedFiles:
    """Contents, links, moves and folders, by absolute path. Every branch adds to the same ones."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._contents: dict[str, tuple[str, ...]] = {}
        self._links: dict[str, str] = {}
        self._moves: dict[str, str] = {}  # the new place, and the old
        self._folders: dict[str, bool] = {}  # made, or removed

    def copy(self) -> "ChangedFiles":
        files = ChangedFiles(self._budget)
        files._contents, files._links = dict(self._contents), dict(self._links)
        files._moves, files._folders = dict(self._moves), dict(self._folders)
        return files

    def contents(self, path: str) -> tuple[str, ...]:
        """Return what this call may have put in a file."""
        return self._contents.get(path, (UNKNOWN,))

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
        for folder in self._upwards(path) if self._links else ():
            if folder in self._links:
                return self._links[folder] + path[len(folder) :]
        return path

    def move(self, old: str, new: str) -> None:
        self._moves[new] = self._moves.get(old, old)

    def moved_to(self, path: str) -> Iterator[str]:
        """Yield the first place of whatever was moved to `path`, around it or below it."""
        self._budget.spend(len(self._moves) // 4)
        for new, old in self._moves.items():
            if patterns.may_hold(path, new):
                yield old
            elif is_within(path, new):
                yield old + path[len(new) :]

    def make_folder(self, path: str) -> None:
        for folder in self._upwards(path):
            self._folders[folder] = True

    def remove(self, path: str) -> None:
        self._folders[path] = False

    def has_folder(self, path: str) -> bool | None:
        """Return whether this call made or removed a folder, or None if it did neither."""
        if self._folders and any(self._folders.get(up) is False for up in self._upwards(path)):
            return False
        return self._folders.get(path)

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
