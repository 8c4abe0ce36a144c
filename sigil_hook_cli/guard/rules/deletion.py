"""Which deletions lose more than the agent's own work."""

import posixpath
import re
from enum import Enum

from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.guard import patterns, places
from sigil_hook_cli.guard.effects import DOWNLOAD, UNKNOWN, Effect, Kind, is_known

_EVERY_NAME = re.compile(r"(?:(?:\*+(?:\.\*)?|\?\*|\.(?:\[[!^]\.\]|\.?\?+)?\*)(?:/|$))+")
_HISTORY = ("objects", "refs", "HEAD", "index", "packed-refs", "config", "logs")
_REBUILT = re.compile(r"/(?:node_modules|build|dist|target|\.?venv|__pycache__|\.\w+_cache)(?:/|$)")


class Loss(Enum):
    NONE = "nothing"
    UNKNOWN = "a target that cannot be worked out"
    PROJECT = "the project"
    HISTORY = "the project's git history"
    OUTSIDE = "files outside the project and the temp folders"


def loss(effect: Effect, path: str, paths: Resolver) -> Loss:
    """`path` is the effect's target with symlinks followed."""
    folder, rest = patterns.split_pattern(path)
    is_bulk = effect.recursive or bool(rest)
    project, home = paths.real(paths.project), paths.real(paths.home)
    if _loses_history(path, project, is_bulk):
        return Loss.HISTORY
    if not is_bulk:
        return Loss.NONE
    is_sweep = folder == project and _EVERY_NAME.fullmatch(rest)
    if is_sweep or (effect.recursive and patterns.may_hold(path, project)):
        return Loss.PROJECT
    if effect.kind == Kind.MOVE:  # the files are still there, so only the project's place matters
        return Loss.NONE
    if not is_known(path):
        known = re.split(f"[{UNKNOWN}{DOWNLOAD}]", path)[0]
        if known.rstrip("/") in ("", project) or path.endswith(".."):
            return Loss.UNKNOWN
    if patterns.may_hold(path, home):
        return Loss.OUTSIDE
    if places.is_temporary(path, paths):
        return Loss.NONE
    if is_within(path, project):
        # A session started in the home folder, or above it, has no project to speak of.
        is_project = not is_within(home, project)
        return (
            Loss.NONE if is_project or _REBUILT.search(path[len(project) - 1 :]) else Loss.OUTSIDE
        )
    return Loss.OUTSIDE


def _loses_history(path: str, project: str, is_bulk: bool) -> bool:
    git = posixpath.join(project, ".git")
    if path.startswith(git + "/refs/") and path.count("/") > git.count("/") + 2:
        return False  # one ref, or one family of them
    if is_bulk and is_within(path, project) and path != project and patterns.may_hold(path, git):
        return True
    return path.startswith(git + "/") and any(
        patterns.may_be_within(path, f"{git}/{name}") or path == f"{git}/**" for name in _HISTORY
    )
