"""The `deletion` family: losing more than the agent's own work, and writing to disks."""

import re
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.effects import CHANGES, REMOVALS, Effect, Kind
from sigil_hook_cli.guard.model.text import ANY_DEPTH, DOWNLOAD, ONE, SET, STAR, UNKNOWN, is_known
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
    if effect.kind in REMOVALS and (rule := _loss(effect, forms[-1], site.paths)):
        yield rule
    if effect.kind == Kind.WIPE_DISK or any(map(_DEVICE.match, forms)):
        yield DISK


def _loss(effect: Effect, path: str, paths: Resolver) -> Rule | None:
    folded = path.lower()
    folder, rest = patterns.split_pattern(folded)
    is_bulk = effect.recursive or bool(rest)
    if not is_bulk and "/.git" not in folded:
        return None
    roots = [root.lower() for root in paths.roots]
    if any(_loses_history(folded, root, is_bulk) for root in roots):
        return HISTORY
    if not is_bulk:
        return None
    if folder in roots and _EVERY_NAME.fullmatch(rest):
        return PROJECT
    if effect.recursive and any(patterns.may_hold(folded, root) for root in roots):
        return PROJECT
    home = paths.real(paths.home)
    if effect.kind == Kind.MOVE:  # the files are still there, so only these two places matter
        return OUTSIDE if effect.recursive and patterns.may_hold(folded, home.lower()) else None
    if not is_known(path):
        known = re.split(f"[{UNKNOWN}{DOWNLOAD}]", folded)[0]
        if known.rstrip("/") in ("", *roots) or path.endswith(".."):
            return UNCLEAR
    if patterns.may_hold(folded, home.lower()):
        return OUTSIDE
    if paths.is_temporary(path) or any(is_within(path, root) for root in paths.roots):
        return None
    # A session that started in the home folder, or above it, may still clear build folders.
    start = paths.real(paths.project)
    is_build = is_within(home, start) and is_within(path, start)
    return None if is_build and _REBUILT.search(path, len(start) - 1) else OUTSIDE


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
