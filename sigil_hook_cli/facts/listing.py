"""Lists folders for one call, within bounds. Only `Resolver.search` hands this out."""

import os
import time
from collections.abc import Iterator

from sigil_hook_cli.facts.git import own_folder

MAX_ENTRIES = 200_000
MAX_SECONDS = 2.0


class TooMuch(Exception):
    """The call has listed all that it may."""


class Listing:
    def __init__(self) -> None:
        self._entries_left = MAX_ENTRIES
        self._deadline = time.monotonic() + MAX_SECONDS

    def entries(self, folder: str) -> Iterator[tuple[str, bool]]:
        """Yield each name in a folder, and whether it is a folder and no link. Raises TooMuch."""
        try:
            with os.scandir(folder or "/") as found:
                for entry in found:
                    self._entries_left -= 1
                    if self._entries_left < 0 or time.monotonic() > self._deadline:
                        raise TooMuch
                    yield entry.name, entry.is_dir(follow_symlinks=False)
        except (OSError, ValueError):  # what we cannot list, the agent cannot either
            return

    def link_target(self, path: str) -> str | None:
        return os.path.realpath(path) if os.path.islink(path) else None

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: str) -> bool:
        """Tell whether it is a folder and no link."""
        return os.path.isdir(path) and not os.path.islink(path)

    def is_repository(self, folder: str) -> bool:
        """Tell whether a folder's `.git` is, or leads to, something that git could open."""
        return os.path.lexists(f"{own_folder(folder)}/HEAD")
