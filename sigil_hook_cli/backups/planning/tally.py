"""The files of a plan as they are gathered, and the limits on them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sigil_hook_cli.backups.model import MAX_BYTES, MAX_FILES, TooLarge, Wanted
from sigil_hook_cli.backups.planning.disk import Found, is_folder
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.facts.work import FILES

MIB = 2**20
LARGE_FILE = 10 * MIB
_LOG = r"(?:\.log(?:\.\d+)?|/nohup\.out|/logs?/[^/]+\.(?:out|err|txt))$"


class Allowance(NamedTuple):
    """How much is saved of what is only perhaps lost."""

    files: int = MAX_FILES
    size: int = MAX_BYTES
    each: int = MAX_BYTES


def bytes_of(found: Found) -> int:
    """Return what saving it takes. The holes of a sparse file take nothing."""
    return 0 if is_folder(found[1]) else min(found[1].st_size, found[1].st_blocks * 512)


class Tally:
    def __init__(self, paths: Resolver) -> None:
        self._paths = paths
        self._required: dict[str, Found] = {}
        self._optional: dict[str, Found] = {}
        self._files = self._size = 0
        self._trusts_git = False
        self._roots: dict[str, str | None] = {}
        self._work: dict[str, frozenset[str] | None] = {}

    def wanted(self) -> list[Wanted]:
        """Return them all, the required first, since time may run out for the others."""
        return [*map(Wanted, self._required), *(Wanted(path, False) for path in self._optional)]

    def has_git_folder(self) -> bool:
        return any(path.endswith("/.git") for path in self._required)

    def require(self, found: Found) -> None:
        """Add what must be saved. Raises TooLarge once not even git's copies make it fit."""
        if found[0] in self._required or (self._trusts_git and self._is_committed(found)):
            return
        self._required[found[0]] = found
        self._count(found)
        if self._files <= MAX_FILES and self._size <= MAX_BYTES:
            return
        if self._trusts_git:
            is_many = self._files > MAX_FILES
            raise TooLarge(f"{MAX_FILES:,} files" if is_many else f"{MAX_BYTES // MIB} MiB")
        self._trusts_git, self._files, self._size = True, 0, 0
        earlier, self._required = self._required, {}
        for each in earlier.values():
            self.require(each)

    def offer(self, offered: Iterable[Found], allowance: Allowance, *, whole: bool = False) -> bool:
        """Add what fits of these, or if `whole`, all or none. Return whether they all fitted.

        It comes after all that is required.
        """
        files = min(allowance.files, MAX_FILES - self._files)
        size = min(allowance.size, MAX_BYTES - self._size)
        taken, fits = [], True
        for found in offered:
            if found[0] in self._required or found[0] in self._optional:
                continue
            needed = bytes_of(found)
            if files <= 0 or needed > min(size, allowance.each):
                fits = False
                if whole or files <= 0:
                    break
                continue
            files, size = files - 1, size - needed
            taken.append(found)
            if not whole:  # so that it is kept if time runs out
                self._add_optional(found)
        for found in taken if whole and fits else ():
            self._add_optional(found)
        return fits

    def is_spent_log(self, found: Found) -> bool:
        """Tell whether it is a large log that git does not track or expect."""
        path = found[0]
        if found[1].st_size <= LARGE_FILE or not re.search(_LOG, path):
            return False
        root = self._root_of(path)
        return root is None or _is_ignored(self._paths, root, path)

    def _add_optional(self, found: Found) -> None:
        if found[0] not in self._optional:
            self._optional[found[0]] = found
            self._count(found)

    def _count(self, found: Found) -> None:
        if not is_folder(found[1]):
            self._files += 1
            self._size += bytes_of(found)

    def _root_of(self, path: str) -> str | None:
        folder = path.rpartition("/")[0] or "/"
        if folder not in self._roots:
            self._roots[folder] = self._paths.repository_around(folder)
        return self._roots[folder]

    def _is_committed(self, found: Found) -> bool:
        path = found[0]
        if is_folder(found[1]) or "/.git/" in f"{path}/" or not (root := self._root_of(path)):
            return False
        if root not in self._work:
            self._work[root] = _work_in(self._paths, root)
        work = self._work[root]
        while work is not None and path not in work:
            if len(path) <= len(root):
                return True
            path = path.rpartition("/")[0]
        return False


def _work_in(paths: Resolver, root: str) -> frozenset[str] | None:
    """Return a work tree's files and folders that git could not bring back, if it says."""
    from sigil_hook_cli.facts.git_process import GitFailed  # few calls need git
    from sigil_hook_cli.facts.stakes import uncommitted_in

    try:
        found = uncommitted_in(paths, root, [root], FILES)
    except GitFailed:
        return None
    return frozenset([*found.edited, *found.untracked, *found.ignored])


def _is_ignored(paths: Resolver, root: str, path: str) -> bool:
    from sigil_hook_cli.facts.git_process import GitFailed
    from sigil_hook_cli.facts.stakes import uncommitted_in

    try:
        return bool(uncommitted_in(paths, root, [path], FILES).ignored)
    except GitFailed:
        return False
