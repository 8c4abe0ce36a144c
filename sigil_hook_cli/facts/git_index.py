"""Quick looks at git's index, which spare a process where they can rule something out.

The file is searched, not parsed. In each of its versions an entry has a mode, three more numbers of
four bytes, the object's name and then its flags (gitformat-index). A chance match only costs time.
"""

import functools
import os
import re
from typing import NamedTuple

from sigil_hook_cli.facts.git import stamp_of, start_of
from sigil_hook_cli.facts.git_process import Git

_MAX_BYTES = 64 * 2**20
_MAX_KEPT = 64
_SUBMODULE = b"\0\0\xe0\0"
_PLACEHOLDERS = (b".gitkeep", b".keep", b".gitignore")

Stamp = tuple[int, ...]


class Unwatched(NamedTuple):
    """The entries that `git status` does not look into, by their paths from the root."""

    submodules: list[str]
    # These have their objects' names.
    assumed_unchanged: dict[str, str]
    skipped: dict[str, str]  # by --skip-worktree, or a sparse checkout


_kept: dict[tuple[str, Stamp, bool], Unwatched] = {}


def unwatched(git: Git, *, with_skipped: bool) -> Unwatched:
    """Return those entries. Git is asked only if there may be some. Raises GitFailed."""
    found = Unwatched([], {}, {})
    if (stamp := stamp_of(f"{git.folder}/index")) is None:
        return found
    key = (git.folder, stamp, with_skipped)
    if kept := _kept.get(key):
        return kept
    if _may_have_unwatched(git, stamp, with_skipped):
        listing = git.run("ls-files", "--stage", "-v", "-z")
        for line in re.findall(rb"\0((?:[^H]|H 16)[^\0]+)", b"\0" + listing):
            about, _, path = os.fsdecode(line).partition("\t")
            tag, mode, object_name, _ = about.split()
            if mode == "160000":
                found.submodules.append(path)
            elif tag == "h":
                found.assumed_unchanged[path] = object_name
            elif tag in "Ss" and with_skipped:
                found.skipped[path] = object_name
    if len(_kept) >= _MAX_KEPT:
        _kept.clear()
    _kept[key] = found
    return found


def tracks_below(git: Git, folder: str) -> bool:
    """Tell whether more than a placeholder is tracked in a folder. Raises GitFailed."""
    if (stamp := stamp_of(f"{git.folder}/index")) is None:
        return False
    index, start = _whole_index(git.folder, stamp), os.fsencode(folder) + b"/"
    if index is None or index[7] >= 4:  # from that version on, paths are abbreviated
        names = git.run("ls-files", "-z", "--", f"{folder}/").split(b"\0")[:-1]
        return any(name.removeprefix(start) not in _PLACEHOLDERS for name in names)
    for found in re.finditer(re.escape(start) + rb"([^\0]+)", index):
        # A whole path follows its length, or two more bytes of flags of which the last is empty.
        is_whole = index[found.start() - 1] in (len(found[0]) % 256, 0)
        if is_whole and found[1] not in _PLACEHOLDERS:
            return True
    return False


def _may_have_unwatched(git: Git, stamp: Stamp, with_skipped: bool) -> bool:
    index = _whole_index(git.folder, stamp)
    if index is None or _SUBMODULE in index:
        return True
    # The highest bit of the flags is "assume unchanged". The next says that more flags follow.
    flags = rb"[\x40-\xff]" if with_skipped else rb"[\x80-\xff]"
    between = 12 + (32 if git.settings.is_sha256 else 20)
    modes = (rb"\x81[\xa4\xed](?<=\0\0..)", rb"\xa0\0(?<=\0\0..)")  # of files, and of links
    return any(re.search(rb"(?s)%b.{%d}%b" % (mode, between, flags), index) for mode in modes)


@functools.lru_cache(maxsize=2)
def _whole_index(folder: str, stamp: Stamp) -> bytes | None:
    """Return the index, or None if it is too large, no index, or split over two files."""
    index = start_of(f"{folder}/index", _MAX_BYTES)
    if len(index) == _MAX_BYTES or len(index) < 12 or not index.startswith(b"DIRC"):
        return None
    try:
        return None if any(x.startswith("sharedindex.") for x in os.listdir(folder)) else index
    except OSError:
        return None
