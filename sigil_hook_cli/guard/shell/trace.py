"""What all the shells of one call share: the effects so far, files in flight, and a budget."""

import posixpath
import time

from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.effects import MAX_SECONDS, Effect, Unreadable, keep_to
from sigil_hook_cli.guard.shell.syntax import Statement

_BASE_STEPS = 20_000
_STEPS_PER_CHARACTER = 2


class Trace:
    def __init__(self, paths: Resolver, size: int) -> None:
        self.paths = paths
        self.effects: dict[Effect, None] = {}  # a set that keeps its order
        self.contents: dict[str, str] = {}  # of the files that this call writes
        self.links: dict[str, str] = {}  # the symlinks that it makes
        self.functions: dict[str, Statement] = {}
        self.calling: list[str] = []
        self.deadline = time.monotonic() + MAX_SECONDS
        self._steps = _BASE_STEPS + _STEPS_PER_CHARACTER * size

    def spend(self, steps: int) -> None:
        """Loops and variables can multiply a short text; the work stays linear in its length."""
        self._steps -= steps
        if self._steps < 0:
            raise Unreadable("its loops or expansions multiply too far to be followed")
        keep_to(self.deadline)

    def as_file(self, content: str) -> str:
        """A name for the output of `<(...)`."""
        path = f"/dev/fd/{100 + len(self.contents)}"
        self.contents[path] = content
        return path

    def through_links(self, path: str) -> str:
        folder = path
        while self.links and len(folder) > 1:
            if folder in self.links:
                return self.links[folder] + path[len(folder) :]
            self.spend(1)
            folder = posixpath.dirname(folder).rstrip("/")
        return path
