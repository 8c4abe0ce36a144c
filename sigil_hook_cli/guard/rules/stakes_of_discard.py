"""What a wide discard would lose: git's state, as the earlier parts of the call leave it.

Only the answer is recorded for replay: some counts, and the first few names.
"""

import hashlib
import os
import posixpath
import time
from collections.abc import Iterator
from typing import Any

from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.facts.git_objects import is_stored_as
from sigil_hook_cli.facts.git_process import MAX_SECONDS, GitFailed
from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.facts.rebuildable import is_rebuildable
from sigil_hook_cli.facts.stakes import AtStake
from sigil_hook_cli.facts.work import Work
from sigil_hook_cli.guard.model.effects import Effect, GitLoss
from sigil_hook_cli.guard.model.steps import Discard, Status, status_of, work_of
from sigil_hook_cli.guard.model.text import is_exact, plain
from sigil_hook_cli.guard.rules.playing import Entries, Entry, Play, covers, exact_part, reaches
from sigil_hook_cli.guard.rules.work_tree import WorkTree

_NAMED = 3
_UNTRACKED = Status.UNTRACKED | Status.IGNORED


def lost_by(effect: Effect, target: str, paths: Resolver) -> str:
    """Say what a discard at the real path `target` would lose, or return "" if nothing."""
    loss = effect.loss
    discard = loss.discard or Discard(status_of(loss.work))
    if discard.unknown:
        return f"That would lose {discard.unknown}"

    def read() -> dict[str, Any]:
        try:
            return _look(target, loss, discard, paths)
        except GitFailed as cause:
            return {"unknown": str(cause)}

    unrecorded: dict[str, Any] = {"unknown": "git's state cannot be read from here"}
    digest = hashlib.sha256(ascii(loss).encode()).hexdigest()[:12]
    found = dict(paths.fact("discard", f"{digest} {target}", read, unrecorded))
    source, is_stashable = found.pop("source", ""), found.pop("is_stashable", False)
    stake = AtStake(**found)
    parts = [f"the changes that {source} makes earlier in this command"] * bool(source)
    parts += [str(stake)] * bool(stake)
    if not parts:
        return ""
    text = f"That would lose {', and '.join(parts)}"
    stop = "" if text.endswith("...") else "."
    return f"{text}{stop} Running `git stash -u` first would keep that" if is_stashable else text


def _look(target: str, loss: GitLoss, discard: Discard, paths: Resolver) -> dict[str, Any]:
    root = discard.root or paths.repository_around(exact_part(target) or "/")
    if root is None or not (discard.is_new or os.path.lexists(f"{root}/.git")):
        raise GitFailed("no repository was found there")
    tree = WorkTree(paths, paths.real(root))
    if not target.startswith("/"):
        target = tree.root  # it could be any path that git accepts
    ways = [[tree.real(step) for step in way if tree.has(step)] for way in discard.ways]
    steps = [step for way in ways for step in way]
    entries = tree.entries(target, discard, loss.work, steps)
    lost: Entries = {}
    stashes = 0
    for way in ways:
        play = Play(tree, dict(entries), way)
        lost |= dict(_taken(play.entries, target, discard, tree))
        if Work.STASHES in loss.work:
            stashes = max(stashes, play.stashes_left())
        if tree.exists and loss.revision not in (None, "HEAD", "@"):
            in_the_way = paths.once((target, loss), lambda: _in_the_way(tree, target, loss))
            lost |= {x: Entry(Status.UNTRACKED) for x in in_the_way if not play.has_put_away(x)}
    return _summary(lost, stashes, tree)


def _taken(
    entries: Entries, target: str, discard: Discard, tree: WorkTree
) -> Iterator[tuple[str, Entry]]:
    """Yield the work that the discard takes, each with the status for which it does."""
    takes = discard.takes
    if discard.ignore_patterns and takes == Status.IGNORED:  # with -X, they name more to delete
        takes = _UNTRACKED
    excluded = list(map(tree.real_path, discard.excluded))
    found: Entries = {}
    for path, entry in entries.items():
        if not entry.status & takes or not reaches(target, path, is_folder=entry.is_folder):
            continue
        is_whole_folder = entry.is_folder and not entry.source and not is_within(target, path)
        is_repository = is_whole_folder and os.path.lexists(f"{path}/.git")
        is_spared = (discard.spares_folders and is_whole_folder) or (
            discard.spares_repositories and is_repository
        )
        if not is_spared and not any(covers(each, path) for each in excluded):
            found[path] = entry._replace(status=entry.status & takes)
    patterns = [plain(pattern) for pattern in discard.ignore_patterns]
    can_ask = found and tree.exists and patterns and all(map(is_exact, patterns))
    cleaned = tree.cleaned(list(found), discard) if can_ask else None
    for path, entry in found.items():
        if cleaned is None or entry.source or path in cleaned:
            yield path, entry


def _in_the_way(tree: WorkTree, target: str, loss: GitLoss) -> list[str]:
    """Return the untracked and ignored files that the files of another commit would replace."""
    if not loss.revision or not is_exact(loss.revision) or loss.revision.startswith("-"):
        return []
    found = []
    deadline = time.monotonic() + MAX_SECONDS
    for path, object_name in tree.only_in(loss.revision):
        if not reaches(target, path) or not os.path.lexists(path):
            continue
        if os.path.isdir(path) and not os.path.islink(path):
            found += [path] * bool(tree.others_in([path]))
        elif not is_stored_as(path, object_name, deadline):
            found.append(path)
    return [path for path in found if not is_rebuildable(posixpath.dirname(path), tree.git.home)]


def _summary(lost: Entries, stashes: int, tree: WorkTree) -> dict[str, Any]:
    kinds: dict[Work, list[str]] = {Work.EDITS: [], Work.UNTRACKED: [], Work.IGNORED: []}
    for path, entry in lost.items():
        if not entry.source:
            kinds[next(iter(work_of(entry.status)))].append(path)
    first = [path for files in kinds.values() for path in files[:_NAMED]][:_NAMED]
    names = [quoted(posixpath.relpath(path, tree.root))[1:-1] for path in first]
    edited, untracked, ignored = map(len, kinds.values())
    found: dict[str, Any] = AtStake(edited, untracked, ignored, stashes, names=names)._asdict()
    found["source"] = next((entry.source for entry in lost.values() if entry.source), "")
    found["is_stashable"] = bool(first and not found["source"]) and all(
        not entry.status & (Status.IGNORED | Status.CONFLICT) and tree.can_stash(path)
        for path, entry in lost.items()
    )
    return {key: value for key, value in found.items() if value}
