"""The one place that turns a path as written into the file that it names.

What it reads from the disk is kept in `facts`, so that a decision can be made again without it.
"""

import os
import posixpath
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
MAX_PATH = 4096  # no system call takes a longer one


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
        self._real: dict[str, str] = {}
        self._answers: dict[str, Any] = dict(self.facts)
        self.project = normalize(project) if project else self._find_project()

    def expand(self, text: str, cwd: str | None = None) -> str:
        """Make `text` absolute. `..` stays, since after a symlink it is not what it looks like."""
        if text == "~" or text.startswith("~/"):
            return self.home + text[1:]
        return text if text.startswith("/") else posixpath.join(cwd or self.cwd, text)

    def absolute(self, text: str, cwd: str | None = None) -> str:
        return normalize(self.expand(text, cwd))

    def real(self, path: str) -> str:
        """An absolute path with its symlinks followed. It need not exist."""
        if path not in self._real:
            is_possible = len(path) <= MAX_PATH and "\0" not in path
            self._real[path] = self._follow(path) if is_possible else normalize(path)
        return self._real[path]

    def _follow(self, path: str) -> str:
        # Name by name, as the places that a call is compared with share most of their folders.
        folder, _, last = path.rpartition("/")
        if folder not in self._real:
            real = ""
            for name in folder.split("/"):
                real = self._step(real, name)
            self._real[folder] = real or "/"
        return self._step(self._real[folder].rstrip("/"), last) or "/"

    def _step(self, real: str, name: str) -> str:
        if name in ("", "."):
            return real
        if name == "..":
            return real.rpartition("/")[0]
        path = f"{real}/{name}"
        return (self._ask("link", path, _link_target, None) or path).rstrip("/")

    def exists(self, path: str) -> bool:
        return self._ask("exists", path, os.path.lexists, False)

    def is_folder(self, path: str) -> bool:
        return self._ask("folder", path, os.path.isdir, False)

    def spellings(self, text: str) -> tuple[str, ...]:
        """Every absolute path that `text` may mean; a relative one is tried in the project too."""
        paths = [self.expand(text)]
        if not text.startswith(("/", "~/")):
            paths.append(self.expand(text, self.project))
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


def _link_target(path: str) -> str | None:
    # Asking whether it exists is quicker than the exception that `islink` would catch.
    is_link = os.access(path, os.F_OK, follow_symlinks=False) and os.path.islink(path)
    return os.path.realpath(path) if is_link else None
