"""The `deletion` family: losing more than the agent's own work, and writing to disks."""

import re
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.effects import CHANGES, REMOVALS, Effect, Kind
from sigil_hook_cli.guard.model.text import (
    ANY_DEPTH,
    DOWNLOAD,
    ONE,
    SET,
    STAR,
    UNKNOWN,
    has_wildcard,
    is_known,
)
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site

KINDS = CHANGES | {Kind.WIPE_DISK}
PROJECT = Rule("deletion.project", Code.GUARD_DELETE, "That would remove the project")
HISTORY = Rule("deletion.history", Code.GUARD_DELETE, "That would remove the project's git history")
OUTSIDE = Rule(
    "deletion.outside",
    Code.GUARD_DELETE,
    "That would remove files outside the project and the temp folders",
)
UNCLEAR = Rule("deletion.unknown", Code.GUARD_UNKNOWN_TARGET, "The target cannot be worked out")
DISK = Rule("deletion.disk", Code.GUARD_DISK, "That destroys all that is on the device")

_DEVICE = re.compile(
    r"/dev/(?:[shv]d|xvd|nvme|mmcblk|r?disk|mapper/|md[\d/]|dm-|loop|k?mem$|root$)"
)
# Such as *, *.*, ?* or .[!.]*, at any depth.
_EVERY_NAME = re.compile(
    rf"(?:(?:{STAR}+(?:\.{STAR})?|{ONE}{STAR}|{SET}[!^]\.\]{STAR}"
    rf"|\.(?:{SET}[!^]\.\]|\.?{ONE}+)?{STAR})(?:/|$))+"
)
_HISTORY = ("objects", "refs", "head", "index", "packed-refs", "config", "logs")
_REBUILT = re.compile(r"/(?:node_modules|build|dist|target|\.?venv|__pycache__|\.\w+_cache)(?:/|$)")


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    if effect.kind in REMOVALS:
        yield from dict.fromkeys(_losses_of_project(effect, forms[-1].lower(), site.paths))
        yield from _losses_beyond(effect, forms[-1], site.paths)
    if effect.kind == Kind.WIPE_DISK or any(map(_DEVICE.match, forms)):
        yield DISK


def _is_bulk(effect: Effect) -> bool:
    return effect.recursive or has_wildcard(effect.target)


def _losses_of_project(effect: Effect, path: str, paths: Resolver) -> Iterator[Rule]:
    """`path` is in lower case."""
    is_bulk = _is_bulk(effect)
    folder, rest = patterns.split_pattern(path)
    for root in map(str.lower, paths.roots) if is_bulk or "/.git" in path else ():
        if not (folder + "/").startswith(root + "/.git") and folder.startswith(root + "/"):
            continue  # as most deletions are: of something else, below the root
        is_sweep = folder == root and _EVERY_NAME.fullmatch(rest)
        if is_sweep or (effect.recursive and patterns.may_hold(path, root)):
            yield PROJECT
        if _loses_history(path, root, is_bulk):
            yield HISTORY


def _losses_beyond(effect: Effect, path: str, paths: Resolver) -> list[Rule]:
    if not _is_bulk(effect):
        return []
    is_in_project = any(path.startswith(root + "/") for root in paths.roots)
    if is_in_project and is_known(path):
        return []
    home = paths.real(paths.home)
    holds_home = patterns.may_hold(path.lower(), home.lower())
    if effect.kind == Kind.MOVE:  # the files are still there
        return [OUTSIDE] if holds_home and effect.recursive else []
    if not is_known(path):
        known = re.split(f"[{UNKNOWN}{DOWNLOAD}]", path)[0]
        if known.rstrip("/") in ("", *paths.roots) or path.endswith(".."):
            return [UNCLEAR]
    is_ours = paths.is_temporary(path) or any(is_within(path, root) for root in paths.roots)
    # A session that started in the home folder, or above it, may still clear build folders.
    start = paths.real(paths.project)
    is_below = is_within(home, start) and is_within(path, start)
    is_ours = is_ours or bool(is_below and _REBUILT.search(path, len(start) - 1))
    return [] if is_ours and not holds_home else [OUTSIDE]


def _loses_history(path: str, root: str, is_bulk: bool) -> bool:
    git = f"{root}/.git"
    if path.startswith(git + "/refs/") and path.count("/") > git.count("/") + 2:
        return False  # one ref, or one family of them
    if path == git or (is_bulk and path.startswith(root + "/") and patterns.may_hold(path, git)):
        return True
    return path.startswith(git + "/") and (
        path == f"{git}/{ANY_DEPTH}"
        or any(patterns.may_be_within(path, f"{git}/{name}") for name in _HISTORY)
    )
