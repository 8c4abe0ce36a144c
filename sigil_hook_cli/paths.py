"""The one place that turns a path as written into the file that it names.

What it reads from the disk is kept in `facts`, so that a decision can be made again without it.
"""

import os
import posixpath
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def normalize(path: str) -> str:
    """Fold `.`, `..` and doubled slashes in an absolute path, without asking the disk."""
    return "/" + posixpath.normpath(path).lstrip("/")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class Resolver:
    """Resolves the paths of one call. Given `facts`, it answers from them and reads no disk."""

    def __init__(
        self, cwd: str, home: str, project: str | None = None, facts: dict[str, Any] | None = None
    ) -> None:
        self.cwd = cwd
        self.home = home
        self.facts = {} if facts is None else facts
        self._live = facts is None
        self._answers: dict[str, Any] = dict(self.facts)
        self.project = normalize(project) if project else self._find_project()

    def expand(self, text: str, cwd: str | None = None) -> str:
        """Make `text` absolute. `..` stays, since after a symlink it is not what it looks like."""
        if text == "~" or text.startswith("~/"):
            return self.home + text[1:]
        return posixpath.join(cwd or self.cwd, text)

    def absolute(self, text: str, cwd: str | None = None) -> str:
        return normalize(self.expand(text, cwd))

    def real(self, path: str) -> str:
        """An absolute path with its symlinks followed. It need not exist."""
        return self._ask("real", path, os.path.realpath, normalize(path))

    def exists(self, path: str) -> bool:
        return self._ask("exists", path, os.path.lexists, False)

    def spellings(self, text: str) -> tuple[str, ...]:
        """Every absolute path that `text` may mean; a relative one is tried in the project too."""
        paths = [self.expand(text), self.expand(text, self.project)]
        forms = [form for path in paths for form in (normalize(path), self.real(path))]
        return tuple(dict.fromkeys(forms))

    def as_json(self) -> dict[str, Any]:
        """The arguments of a resolver that gives the same answers with no disk."""
        return {"cwd": self.cwd, "home": self.home, "project": self.project, "facts": self.facts}

    def _find_project(self) -> str:
        """The nearest repository around the working folder, or else that folder."""
        folder = self.cwd
        while folder not in ("/", self.home):
            if self.exists(folder + "/.git"):
                return folder
            folder = posixpath.dirname(folder)
        return self.cwd

    def _ask(self, question: str, path: str, read: Callable[[str], T], usual: T) -> T:
        key = f"{question} {path}"
        if key not in self._answers:
            self._answers[key] = read(path) if self._live else usual
            if self._answers[key] != usual:  # the usual answer goes without saying
                self.facts[key] = self._answers[key]
        answer: T = self._answers[key]
        return answer
