"""Which saved items a person means by `last` or by a path, and what else they should know."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sigil_hook_cli.backups.model import ON_DISK, Backup, Cause, Item, ItemKind
from sigil_hook_cli.backups.restoring.comparison import Comparison, Difference, Step
from sigil_hook_cli.backups.store import Store
from sigil_hook_cli.facts.paths import Resolver, is_within

# Older saves are not mentioned unasked: what they miss was most likely renamed or meant to go.
_RECENT_SAVES = 20


class Choice(NamedTuple):
    steps: Sequence[Step]
    whole: Backup | None = None  # the backup that counts as undone afterwards
    passed_over: Sequence[Backup] = ()  # later calls, which `last` found to have changed nothing
    why_nothing: str = "the disk already has what was saved"  # if no step matters


def backups_here(store: Store, backups: Sequence[Backup], folder: str, home: str) -> list[Backup]:
    """Return the backups of the project that a real folder lies in. The folder may be gone."""
    own_roots = Resolver(folder, home).roots
    projects, rootless = set(), set()
    for project in {backup.label.project for backup in backups}:
        real, roots = os.path.realpath(project), Resolver(project, home, project).roots
        if real == folder or any(is_within(folder, root) for root in roots):
            projects.add(project)
        elif not roots:
            rootless.add(project)
    # A session that began in the home folder has no project, so it counts where it did damage.
    nearby = {each for root in own_roots for each in store.holding(root)} if rootless else set()
    if not os.path.isdir(folder):  # as a removed worktree, which its repository no longer knows
        holding = set(store.holding(folder))
        projects |= {backup.label.project for backup in backups if backup.id in holding}
    return [
        backup
        for backup in backups
        if backup.label.project in projects
        or (backup.label.project in rootless and backup.id in nearby)
    ]


def last(disk: Comparison, backups: Sequence[Backup]) -> Choice | None:
    """Choose the latest call that is left to undo, or else a background save's missing files."""
    passed_over: list[Backup] = []
    for backup in _of(Cause.CALL, backups):
        if not backup.is_undone:
            steps = disk.steps(backup)
            if any(step.matters() for step in steps):
                return Choice(steps, backup, passed_over)
            passed_over.append(backup)
    for backup in _of(Cause.BACKGROUND, backups):
        missing = list(filter(disk.is_missing, disk.store.items(backup.id)))
        if any(item.kind != ItemKind.FOLDER for item in missing):
            return Choice([disk.step(backup, item) for item in missing])
    return None


def newest_version(disk: Comparison, backups: Iterable[Backup], path: str) -> list[Step]:
    """Choose the newest version of a path that differs from the disk. `backups` all hold it.

    A folder's files may have gone in several calls, so older backups add those that are still
    missing. They replace nothing, or each file that was ever edited would lose its last edit.
    """
    chosen: dict[str, Step] = {}
    worktrees: list[Step] = []
    for backup in backups:
        items = within(disk.store.items(backup.id), path)
        files = [item for item in items if item.kind in ON_DISK]
        if chosen:
            older = (item for item in files if _has_room(item, chosen) and disk.is_missing(item))
            chosen |= {item.path: disk.step(backup, item) for item in older}
            continue
        steps = [disk.step(backup, item) for item in files]
        if any(step.matters() for step in steps):
            chosen = {step.place: step for step in steps}
            worktrees = [disk.step(backup, item) for item in items if item.kind not in ON_DISK]
            if path in chosen and not chosen[path].is_folder():
                break
    return [*chosen.values(), *worktrees]


def within(items: Iterable[Item], path: str) -> list[Item]:
    """Return the items at or below a path. Of git's, only a worktree belongs to its folder."""
    kinds = (*ON_DISK, ItemKind.WORKTREE)
    return [item for item in items if item.kind in kinds and is_within(item.path, path)]


def unaccounted(disk: Comparison, backups: Sequence[Backup]) -> list[Step]:
    """Return a recent background save's files that are missing, though no call took them."""
    calls = {backup.id: backup for backup in _of(Cause.CALL, backups)}
    contents: dict[int, set[tuple[str, str]]] = {}

    def accounts_for(call: Backup, save: Backup, item: Item) -> bool:
        if call.is_undone:
            return False
        if call.label.time >= save.label.time:
            return True
        if call.id not in contents:  # a call starts a save, which may see the file before it goes
            contents[call.id] = {(each.path, each.digest) for each in disk.store.items(call.id)}
        return (item.path, item.digest) in contents[call.id]

    seen: set[str] = set()
    for save in list(_of(Cause.BACKGROUND, backups))[:_RECENT_SAVES]:
        items = [item for item in disk.store.items(save.id) if item.path not in seen]
        seen.update(item.path for item in items)
        lost = [
            disk.step(save, item)
            for item in items
            if item.kind != ItemKind.FOLDER
            and disk.is_missing(item)
            and not any(
                accounts_for(calls[each], save, item)
                for each in disk.store.holding(item.path)
                if each in calls
            )
        ]
        if lost:
            return lost
    return []


def changed_later(
    disk: Comparison, backups: Sequence[Backup], steps: Sequence[Step]
) -> dict[str, list[Backup]]:
    """Return, by path, the later calls that changed what these steps put back, oldest first."""
    since = {step.place: step.backup.id for step in steps if step.matters() and not step.is_gits()}
    found: dict[str, list[Backup]] = {}
    if not since:
        return found
    first, holding = min(since.values()), set(disk.store.holding(posixpath.commonpath(since)))
    for call in _of(Cause.CALL, reversed(backups)):
        if call.id > first and call.id in holding and not call.is_undone:
            for item in disk.store.items(call.id):
                is_shared = item.kind in ON_DISK and since.get(item.path, call.id) < call.id
                if is_shared and disk.step(call, item).matters():
                    found.setdefault(item.path, []).append(call)
    return found


def only_missing(chosen: Choice) -> Choice:
    steps = [x for x in chosen.steps if x.difference == Difference.MISSING and not x.obstacle]
    if any(step.matters() for step in chosen.steps):
        return Choice(steps, why_nothing="what was saved differs, but --missing leaves that alone")
    return Choice(steps)


def elsewhere(disk: Comparison, steps: Iterable[Step], folder: str) -> list[Step]:
    """Aim steps at a real folder, which stands for the project. Other files keep their path."""
    moved, roots = [], {}
    for step in steps:
        project, path = step.backup.label.project, step.item.path
        if project not in roots:
            roots[project] = os.path.realpath(project).rstrip("/")
        below = path.removeprefix(roots[project]) if is_within(path, roots[project]) else path
        if below and not step.is_gits():
            moved.append(disk.step(step.backup, step.item, folder.rstrip("/") + below))
    # A folder that is there already is the person's own, and keeps its mode and time.
    is_there = (Difference.NONE, Difference.TIME, Difference.MODE)
    return [step for step in moved if not (step.is_folder() and step.difference in is_there)]


def _of(cause: Cause, backups: Iterable[Backup]) -> Iterator[Backup]:
    return (backup for backup in backups if backup.label.cause == cause)


def _has_room(item: Item, chosen: dict[str, Step]) -> bool:
    """Tell whether no newer item takes this one's place, or that of a folder above it."""
    if item.path in chosen:
        return False
    folder = posixpath.dirname(item.path)
    while folder != "/" and folder not in chosen:
        folder = posixpath.dirname(folder)
    return folder not in chosen or chosen[folder].is_folder()
