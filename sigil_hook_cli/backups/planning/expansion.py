"""The paths that a target with wildcards and gaps may stand for.

Shells, `find` and libraries differ on hidden names and on case, and options change both. So a name
that fits only by the laxest of their rules is given too, as a doubtful match.
"""

import fnmatch
import itertools
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sigil_hook_cli.backups.planning.disk import Disk, status_of
from sigil_hook_cli.guard.model.text import ANY_DEPTH, ONE, SET, SOME, STAR, is_exact, plain

_GAP = re.compile(f"(?![{ONE}{SET}])[\ufdd0-\ufdef]")
_NAMED_SET = re.compile(rf"{SET}[^\]]*[\[{SET}]:\w+:\][^\]]*\]")  # as in [[:digit:]]
_FOR_FNMATCH = str.maketrans({"*": "[*]", "?": "[?]", "[": "[[]", STAR: "*", ONE: "?", SET: "["})


def matches(
    disk: Disk, pattern: str, *, in_temp_folders: bool = False
) -> Iterator[tuple[str, bool]]:
    """Yield each path that may fit an absolute pattern, and whether any shell would agree."""
    # Trimming a found path, as in "${f%.c}.o", leaves two gaps of its `**`.
    names = [ANY_DEPTH if name == SOME * 2 else name for name in pattern.split("/")[1:]]
    start = "/".join(["", *itertools.takewhile(is_exact, names)])
    if not in_temp_folders and disk.paths.is_temporary(f"{disk.real(start)}/"):
        return
    is_deep = ANY_DEPTH in names  # the sign of a search, which passes over no name
    for path, is_sure in _below(disk, "", names):
        yield path, is_sure or is_deep


def _below(disk: Disk, folder: str, names: Sequence[str]) -> Iterator[tuple[str, bool]]:
    start = next((at for at, name in enumerate(names) if not is_exact(name)), len(names))
    folder = "/".join([folder, *names[:start]])
    if start == len(names):
        if status_of(folder):
            yield folder, True
        return
    folder, name, rest = disk.real(folder), names[start], names[start + 1 :]
    if name == ANY_DEPTH:
        yield from _at_any_depth(disk, folder, [each for each in rest if each != ANY_DEPTH], rest)
        return
    for entry in disk.visible(folder):
        if (is_sure := _fit(name, entry.name)) is not None and not _is_history(disk, entry.path):
            found = _below(disk, entry.path, rest) if rest else [(entry.path, True)]
            yield from ((path, is_sure and is_too) for path, is_too in found)


def _at_any_depth(
    disk: Disk, top: str, named: Sequence[str], rest: Sequence[str]
) -> Iterator[tuple[str, bool]]:
    """Yield what fits `top/**/rest`, listing each folder once. `named` is `rest` less any `**`."""
    if not named:
        yield top, True
    rest = rest[rest.index(named[0]) :] if named else [STAR]
    folders = [] if disk.leaves_out(top, True) else [top]
    while folders:
        for entry in disk.visible(folders.pop()):
            if entry.is_dir(follow_symlinks=False):
                if _is_history(disk, entry.path) or disk.leaves_out(entry.path, True):
                    continue
                folders.append(entry.path)
            if _fit(rest[0], entry.name) is not None:
                yield from _below(disk, entry.path, rest[1:]) if rest[1:] else [(entry.path, True)]


def _is_history(disk: Disk, path: str) -> bool:
    """Tell whether it is the project's `.git`, which the rules keep patterns away from."""
    return path.endswith("/.git") and path.removesuffix("/.git") in disk.paths.roots


def _fit(pattern: str, name: str) -> bool | None:
    """Return True if a name fits, False if it does only by lax rules, and otherwise None."""
    strict, lax = _compiled(pattern)
    if not lax.match(name):
        return None
    return bool(strict.match(name)) and (name[0] != "." or pattern[0] == ".")


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    text = _GAP.sub(STAR, _NAMED_SET.sub(ONE, pattern)).replace(SET + "^", SET + "!")
    # A pattern that fits nothing is passed on as it is, as `[id].tsx` may be.
    regex = rf"{fnmatch.translate(text.translate(_FOR_FNMATCH))}|{re.escape(plain(pattern))}\Z"
    return re.compile(regex), re.compile(f"{regex}|(?i:{regex})")
