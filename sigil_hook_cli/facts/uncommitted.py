"""The files of a work tree that git could not bring back.

One `git status` lists them. What it cannot see is added: files that it was told not to watch, and
the work in submodules. What is no work is taken out: deleted files, unchanged LFS files, and
folders that hold nothing but the rebuildable.
"""

import bisect
import os
import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sigil_hook_cli.facts.git_index import unwatched
from sigil_hook_cli.facts.git_objects import is_stored_as
from sigil_hook_cli.facts.git_process import Allowance, Git, GitFailed, time_left
from sigil_hook_cli.facts.history import lost_with, submodules_of
from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.facts.rebuildable import is_by_product, is_rebuildable, is_rebuildable_itself
from sigil_hook_cli.facts.work import FILES, Work

_MAX_PATHSPECS = 200  # git compares each with each file


class Uncommitted(NamedTuple):
    """Absolute paths. An untracked or ignored one may be a folder, which stands for all in it."""

    edited: list[str]
    untracked: list[str]
    ignored: list[str]


class Status(NamedTuple):
    """What `git status` printed about some places."""

    places: list[str]
    has_ignored: bool
    lines: list[str]

    def covers(self, places: list[str], work: Work) -> bool:
        """Tell whether it also answers a question about these places."""
        if Work.IGNORED in work and not self.has_ignored:
            return False
        if places == self.places:
            return True
        # A folder that is listed as a whole does not say what each part of it is.
        folders = tuple(line[2:] for line in self.lines if line[0] in "?!" and line[-1] == "/")
        return all(
            _is_among(place, self.places) and not place.startswith(folders) for place in places
        )


Statuses = dict[str, list[Status]]  # by the root of the work tree


def uncommitted(
    git: Git, below: Sequence[str], work: Work, known: Statuses | None = None
) -> Uncommitted:
    """Return the work of these kinds at or below these absolute paths. Raises GitFailed.

    With IGNORED but not UNTRACKED, a path inside an ignored folder gives all of that folder, since
    `git clean -X` removes all of it. Git's answers are added to `known`, and reused from there.
    """
    found = Uncommitted([], [], [])
    places = _from_root(git.root, below)
    if not places or not work & FILES:
        return found
    allowance = git.allowance or Allowance()
    git, known = Git(git.root, git.home, allowance), {} if known is None else known
    with allowance.spending() as deadline:
        lines = _status(git, places, work, known.setdefault(git.root, [])).lines
        if Work.EDITS in work:
            found.edited.extend(_edited(git, lines, places, deadline))
            found.edited.extend(_edited_unseen(git, places, work, deadline))
        if Work.UNTRACKED in work:
            names = _listed(lines, "?", git.root, places, is_clipped=True)
            found.untracked.extend(_work_among(git, names, deadline, is_ignored=False))
        if Work.IGNORED in work:
            names = _listed(lines, "!", git.root, places, is_clipped=Work.UNTRACKED in work)
            found.ignored.extend(_work_among(git, names, deadline, is_ignored=True))
        for submodule in submodules_of(git):
            inside = uncommitted(submodule, below, work, known)
            for ours, theirs in zip(found, inside, strict=True):
                ours.extend(theirs)
    return found


def _from_root(root: str, below: Sequence[str]) -> list[str]:
    """Return the paths that concern a work tree, from its root, which is "."."""
    if not below or any(is_within(root, path) for path in below):
        return ["."]
    return sorted({path[len(root) + 1 :].rstrip("/") for path in below if is_within(path, root)})


def _is_among(path: str, places: list[str]) -> bool:
    if places == ["."]:
        return True
    while path:  # the places are sorted, and may be many
        at = bisect.bisect_left(places, path)
        if places[at : at + 1] == [path]:
            return True
        path = path.rpartition("/")[0]
    return False


def _status(git: Git, places: list[str], work: Work, known: list[Status]) -> Status:
    for status in known:
        if status.covers(places, work):
            return status
    named = git.settings.work_tree if git.folder == git.common else None
    if named and os.path.realpath(posixpath.join(git.folder, named)) != os.path.realpath(git.root):
        raise GitFailed("git's core.worktree names another folder")
    # Untracked files are always listed, since `git clean` so often follows `git reset`.
    arguments = ["status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=normal"]
    if Work.IGNORED in work:
        arguments.append("--ignored=matching")
    if places != ["."] and len(places) <= _MAX_PATHSPECS:
        arguments += ["--", *places]
    lines = os.fsdecode(git.run(*arguments)).split("\0")[:-1]
    known.append(Status(places, Work.IGNORED in work, lines))
    return known[-1]


def _edited(git: Git, lines: list[str], places: list[str], deadline: float) -> Iterator[str]:
    for line in lines:
        if line[0] not in "1u":
            continue
        _, state, submodule, *about, name = line.split(" ", 8 if line[0] == "1" else 10)
        path = f"{git.root}/{name}"
        is_submodule = submodule != "N..." and "T" not in state
        if is_submodule or not _is_among(name, places):
            continue
        time_left(deadline)
        # If something else has taken a deleted file's place, restoring the file destroys that.
        if state in (".D", "D.", "DD") and not os.path.lexists(path):
            continue
        if state == ".M" and "lfs" in git.settings.filters:
            _, staged_mode, mode, _, staged = about
            if mode == staged_mode and is_stored_as(path, staged, deadline, by_lfs=True):
                continue
        yield path


def _edited_unseen(git: Git, places: list[str], work: Work, deadline: float) -> Iterator[str]:
    # Git's own commands leave a skipped file alone, so it is lost only where all files are.
    entries = unwatched(git, with_skipped=FILES in work)
    for name, staged in (entries.assumed_unchanged | entries.skipped).items():
        path = f"{git.root}/{name}"
        is_there = _is_among(name, places) and os.path.lexists(path)
        if is_there and not is_stored_as(path, staged, deadline):
            yield path


def _listed(
    lines: list[str], mark: str, root: str, places: list[str], *, is_clipped: bool
) -> Iterator[str]:
    """Yield the untracked ("?") or ignored ("!") names at the places. A folder's ends in "/"."""
    for name in (line[2:] for line in lines if line[0] == mark):
        inside = [place for place in places if name[-1] == "/" and place.startswith(name)]
        if _is_among(name.rstrip("/"), places) or (inside and not is_clipped):
            yield name
            continue
        for place in inside:
            if os.path.lexists(path := f"{root}/{place}"):
                yield place + "/" * (os.path.isdir(path) and not os.path.islink(path))


def _work_among(
    git: Git, names: Iterator[str], deadline: float, *, is_ignored: bool
) -> Iterator[str]:
    is_inside_rebuildable: dict[str, bool] = {}
    for name in names:
        time_left(deadline)
        path = f"{git.root}/{name.rstrip('/')}"
        folder = posixpath.dirname(path)
        if folder not in is_inside_rebuildable:
            is_inside_rebuildable[folder] = folder != git.root and is_rebuildable(folder, git.home)
        if is_inside_rebuildable[folder]:
            continue
        if name.endswith("/"):
            if _holds_work(git, path, is_ignored, deadline):
                yield path
        elif not (is_ignored and is_by_product(path)):
            yield path


def _holds_work(git: Git, top: str, is_ignored: bool, deadline: float) -> bool:
    pending, repositories = [top], []
    while pending:
        time_left(deadline)
        folder = pending.pop()
        if os.path.lexists(f"{folder}/.git"):
            repositories.append(git.at(folder))
        elif not is_rebuildable_itself(folder, git.home):
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)
                        elif not (is_ignored and is_by_product(entry.path)):
                            return True
            except OSError:
                return True
    try:
        return any(
            any(uncommitted(each, [each.root], FILES)) or any(lost_with(each, top))
            for each in repositories
        )
    except GitFailed:
        return True
