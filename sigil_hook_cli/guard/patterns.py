"""Comparing a path that may hold wildcards with one that does not, without listing any folder."""

import fnmatch
import re
from functools import lru_cache

_WILDCARD = re.compile(r"[*?\[]")
_MAX_NAME = 255


def is_pattern(path: str) -> bool:
    return _WILDCARD.search(path) is not None


@lru_cache(maxsize=4)  # each rule in turn asks about the same path
def split_pattern(path: str) -> tuple[str, str]:
    """The folder above the first wildcard, and the rest. A plain path has no rest."""
    wildcard = _WILDCARD.search(path)
    if wildcard is None:
        return path, ""
    cut = path.rfind("/", 0, wildcard.start())
    return path[: max(cut, 1)], path[cut + 1 :]


def name_matches(pattern: str, name: str) -> bool:
    """As in the shell, only a dot matches a leading dot."""
    if pattern == name:
        return True
    if not is_pattern(pattern) or len(pattern) > _MAX_NAME:
        return False
    return fnmatch.fnmatchcase(name, pattern) and (name[0] != "." or pattern[0] == ".")


def may_be_within(path: str, place: str) -> bool:
    """Whether `path` can be `place` or lie below it."""
    depth = _depth_below(path, place)
    return depth is not None and depth >= 0


def may_hold(path: str, place: str) -> bool:
    """Whether `path` can be `place` or a folder above it."""
    depth = _depth_below(path, place)
    return depth is not None and depth <= 0


def _depth_below(path: str, place: str) -> int | None:
    """How much deeper `path` is than `place`, if one can lie on the way to the other."""
    folder, rest = split_pattern(path)
    start, other = folder.rstrip("/") + "/", place.rstrip("/") + "/"
    if not start.startswith(other) and not other.startswith(start):
        return None
    if not rest:
        return len(path) - len(place)
    ours, theirs = path.split("/"), place.rstrip("/").split("/")
    for at, (pattern, name) in enumerate(zip(ours, theirs, strict=False)):
        if pattern == "**":
            return _depth_at_any_level(ours[at + 1 :], theirs[at:])
        if not name_matches(pattern, name):
            return None
    return len(ours) - len(theirs)


def _depth_at_any_level(patterns: list[str], names: list[str]) -> int | None:
    """A sweep such as `**/*.json` is not aimed at a place; `**/settings.json` is."""
    if not patterns:
        return -1
    if _WILDCARD.match(patterns[0]):
        return None
    for at, name in enumerate(names):
        if name_matches(patterns[0], name):
            return len(patterns) - len(names[at:])
    return None
