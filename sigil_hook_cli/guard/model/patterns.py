"""Comparing a path that may hold wildcards with one that does not, without listing any folder."""

import fnmatch
import re
from functools import lru_cache

from sigil_hook_cli.guard.model.text import ANY_DEPTH, ONE, SET, STAR, has_wildcard, plain

_WILDCARD = re.compile(f"[{STAR}{ONE}{SET}]")
_FOR_FNMATCH = str.maketrans({"*": "[*]", "?": "[?]", "[": "[[]", STAR: "*", ONE: "?", SET: "["})
_MAX_NAME = 255


def matches(pattern: str, text: str) -> bool:
    """Return whether all of `text` fits `pattern`. Slashes and dots are characters like others."""
    if not has_wildcard(pattern):
        return pattern == text
    return fnmatch.fnmatchcase(text, pattern.replace(SET + "^", SET + "!").translate(_FOR_FNMATCH))


def name_matches(pattern: str, name: str) -> bool:
    """Return whether a file's name fits. As in the shell, only a dot matches a leading dot."""
    if plain(pattern) == name:
        return True
    if len(pattern) > _MAX_NAME or (name.startswith(".") and not pattern.startswith(".")):
        return False
    return matches(pattern, name)


@lru_cache(maxsize=4)  # each rule in turn asks about the same path
def split_pattern(path: str) -> tuple[str, str]:
    """Return the folder above the first wildcard, and the rest. A plain path has no rest."""
    wildcard = _WILDCARD.search(path)
    if wildcard is None:
        return path, ""
    cut = path.rfind("/", 0, wildcard.start())
    return path[: max(cut, 1)], path[cut + 1 :]


def may_be_within(path: str, place: str) -> bool:
    """Return whether `path` can be `place` or lie below it."""
    depth = _depth_below(path, place)
    return depth is not None and depth >= 0


def may_hold(path: str, place: str) -> bool:
    """Return whether `path` can be `place` or a folder above it."""
    depth = _depth_below(path, place)
    return depth is not None and depth <= 0


def _depth_below(path: str, place: str) -> int | None:
    """Return how much deeper `path` is than `place`, if one can lie on the way to the other."""
    folder, rest = split_pattern(path)
    start, other = folder.rstrip("/") + "/", place.rstrip("/") + "/"
    if not start.startswith(other) and not other.startswith(start):
        return None
    if not rest:
        return len(path) - len(place)
    ours, theirs = path.split("/"), place.rstrip("/").split("/")
    for at, (pattern, name) in enumerate(zip(ours, theirs, strict=False)):
        if pattern == ANY_DEPTH:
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
