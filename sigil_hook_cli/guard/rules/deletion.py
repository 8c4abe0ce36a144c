"""The `deletion` family: losing more than the agent's own work, and writing to disks."""

import posixpath
import re
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.facts.work import FILES, Work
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
    is_exact,
    is_known,
)
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site

KINDS = CHANGES | {Kind.WIPE_DISK}
PROJECT = Rule("deletion.project", Code.GUARD_DELETE, "That would remove the project")
HISTORY = Rule("deletion.history", Code.GUARD_DELETE, "That would remove the project's git history")
REPOSITORY = Rule("deletion.repository", Code.GUARD_DELETE, "That would remove a repository")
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
_ITS_HISTORY = Work.STASHES | Work.COMMITS


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    if effect.kind in REMOVALS:
        path, paths = forms[-1], site.paths
        of_project = dict.fromkeys(_losses_of_project(effect, path.lower(), paths))
        beyond = _losses_beyond(effect, path, paths)
        yield from (*of_project, *beyond)
        if not of_project and not beyond:
            yield from _losses_of_repositories(effect, path, paths)
    if effect.kind == Kind.WIPE_DISK or any(map(_DEVICE.match, forms)):
        yield DISK


def _is_bulk(effect: Effect) -> bool:
    return effect.recursive or has_wildcard(effect.target)


def _losses_of_project(effect: Effect, path: str, paths: Resolver) -> Iterator[Rule]:
    """Yield what the project and its worktrees lose. `path` is in lower case."""
    is_bulk = _is_bulk(effect)
    folder, rest = patterns.split_pattern(path)
    for real_root in paths.roots if is_bulk or "/.git" in path else ():
        root = real_root.lower()
        if not (folder + "/").startswith(root + "/.git") and folder.startswith(root + "/"):
            continue  # as most deletions are: of something else, below the root
        if folder == root and _EVERY_NAME.fullmatch(rest):
            yield PROJECT
        elif effect.recursive and patterns.may_hold(path, root):
            if effect.elsewhere or not _is_another_worktree(real_root, paths):
                yield PROJECT
            else:
                yield from _if_at_stake(
                    PROJECT, "the worktree", real_root, FILES | _ITS_HISTORY, paths
                )
        if _loses_history(path, root, is_bulk):
            yield HISTORY


def _is_another_worktree(root: str, paths: Resolver) -> bool:
    """Tell whether a root is a linked worktree, and not the one that the session began in."""
    return not is_within(paths.real(paths.project), root) and paths.is_plain_file(f"{root}/.git")


def _losses_of_repositories(effect: Effect, path: str, paths: Resolver) -> Iterator[Rule]:
    """Yield the work in other repositories that are kept inside the project."""
    if effect.kind != Kind.DELETE or not effect.recursive or effect.elsewhere:
        return
    if not is_known(path) or not any(is_within(path, root) for root in paths.roots):
        return
    # Most calls delete no folder, and need not wait for this to load.
    from sigil_hook_cli.guard.rules.stakes_of_deletion import repositories_in

    found = repositories_in(path, paths)
    if found is None:
        yield REPOSITORY._replace(reason="It holds too many files to look for repositories in it")
    for place in found or ():
        root = place.removesuffix("/.git")
        if root in paths.roots:  # it has been judged as part of the project
            continue
        if root != place:
            yield from _if_at_stake(REPOSITORY, "the history of", root, _ITS_HISTORY, paths)
        else:
            is_bare = not paths.exists(f"{root}/.git")
            work = _ITS_HISTORY if is_bare else FILES | _ITS_HISTORY
            yield from _if_at_stake(REPOSITORY, "the repository", root, work, paths)


def _if_at_stake(rule: Rule, what: str, root: str, work: Work, paths: Resolver) -> Iterator[Rule]:
    from sigil_hook_cli.facts.stakes import at_stake  # few calls need git

    if found := at_stake(paths, root, [root], work):
        name = quoted(posixpath.basename(root))
        yield rule._replace(reason=f"That would remove {what} {name} ({found})")


def _losses_beyond(effect: Effect, path: str, paths: Resolver) -> list[Rule]:
    if not _is_bulk(effect):
        return []
    is_in_project = any(path.startswith(root + "/") for root in paths.roots)
    if is_in_project and is_known(path):
        return []
    holds_home = patterns.may_hold(path.lower(), paths.real(paths.home).lower())
    if effect.kind == Kind.MOVE:  # the files are still there
        return [OUTSIDE] if holds_home and effect.recursive else []
    if not is_known(path):
        known = re.split(f"[{UNKNOWN}{DOWNLOAD}]", path)[0]
        if known.rstrip("/") in ("", *paths.roots) or path.endswith(".."):
            return [UNCLEAR]
    if holds_home:
        return [OUTSIDE]
    if paths.is_temporary(path) or any(is_within(path, root) for root in paths.roots):
        return []
    return [] if is_known(path) and not effect.elsewhere and _may_go(path, paths) else [OUTSIDE]


def _may_go(path: str, paths: Resolver) -> bool:
    """Tell whether something outside the project may be deleted, even recursively."""
    from sigil_hook_cli.facts.rebuildable import has_a_built_name
    from sigil_hook_cli.guard.rules.stakes_of_deletion import is_all_rebuildable

    # One named file is no bulk, whatever the options say.
    if paths.is_plain_file(path) or is_all_rebuildable(path, paths):
        return True
    # A session that started in the home folder, or above it, may clear a build folder twice.
    start = paths.real(paths.project)
    is_below = is_within(paths.real(paths.home), start) and is_within(path, start)
    is_built = is_below and is_exact(path) and has_a_built_name(path[len(start) :])
    return is_built and not paths.exists(path)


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
