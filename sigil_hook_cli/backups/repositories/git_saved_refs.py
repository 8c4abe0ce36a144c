"""Branches, tags and HEAD: where they stood, and moving them back."""

import contextlib
import os
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sigil_hook_cli.backups.repositories.git_repository import (
    SUBMODULE_MODE,
    NotRestored,
    Repository,
)
from sigil_hook_cli.backups.repositories.git_staging import set_entries, tracked
from sigil_hook_cli.facts.git_process import GitFailed
from sigil_hook_cli.facts.refs import BRANCHES, read_text

_REASON = ("-m", "sigil-hook undo")
_RESETS = ("reset:", "branch: Reset")  # how the reflog words a move by force
_CLOCK_TICK_NS = 10_000_000  # a file's time may lag the clock by this much


class Ref(NamedTuple):
    """A branch or tag, or the HEAD of one work tree."""

    name: str  # in full
    value: str
    since_ns: int  # files older than this were not written by the call
    destination: str = ""  # the commit to which the call moves it, if that is known
    is_certain: bool = True  # else the call may well leave it alone
    branch: str = ""  # for HEAD: the branch that it was on
    settings: Sequence[Sequence[str]] = ()  # a branch's keys and values, such as its upstream

    def describe(self) -> str:
        if self.name == "HEAD":
            place = f"on branch {self.branch.removeprefix(BRANCHES)}" if self.branch else "detached"
            return f"HEAD, {place} at {self.value[:7]}"
        name = self.name.replace(BRANCHES, "branch ", 1).replace("refs/tags/", "tag ", 1)
        return f"{name}, at {self.value[:7]}"

    def objects(self) -> list[str]:
        return [self.value]

    def differs(self, repository: Repository) -> bool:
        current = repository.value_of(self.name)
        if self.name == "HEAD" and (self.branch or repository.branch()):
            return self._was_left(repository, current)
        if current in ("", self.value):
            return not current
        if current == self.destination or self.name.startswith("refs/tags/"):
            return True
        if self.is_certain and not repository.reaches([current], self.value):
            return True
        # It has only gained commits, or something else moved it. A reset from here is the call's.
        log = repository.reflog(self.name)[:2]
        return len(log) == 2 and log[0][1].startswith(_RESETS) and log[1][0] == self.value

    def _was_left(self, repository: Repository, current: str) -> bool:
        """Tell whether the call took HEAD to another branch, or left commits behind on none."""
        if repository.branch() == self.branch:
            return False
        if self.branch:
            if current == self.destination != "":
                return True
            # As after `git switch main && git reset --hard HEAD~1`, whose commit was not foreseen.
            moves = [message for _, message in repository.reflog("HEAD")[:2]] if current else []
            leaving = f"checkout: moving from {self.branch.removeprefix(BRANCHES)} to "
            return len(moves) == 2 and moves[0].startswith(_RESETS) and moves[1].startswith(leaving)
        is_kept = repository.reaches(list(repository.refs().values()), self.value)
        return not is_kept or current == self.destination != self.value

    def commits_set_aside(self, repository: Repository) -> int:
        """Count the commits that no ref will have once this one has moved back."""
        current = repository.value_of(self.name)
        if not current:
            return 0
        others = [value for name, value in repository.refs().items() if name != self.name]
        lines = "\n".join([current, *(f"^{each}" for each in (self.value, *others)), ""])
        return int(
            repository.text("rev-list", "--count", "--ignore-missing", "--stdin", stdin=lines)
        )

    def replaced(self, repository: Repository) -> "Ref | None":
        current = repository.value_of(self.name)
        branch = repository.branch() if self.name == "HEAD" else ""
        return Ref(self.name, current, now_ns(), self.value, branch=branch) if current else None

    def restore(self, repository: Repository, payload: bytes) -> None:
        tree = repository if self.name == "HEAD" else repository.checkout_of(self.name)
        _refuse_during_rebase(repository, self.name)
        current = repository.value_of(self.name)
        value = (self.branch and repository.value_of(self.branch)) or self.value
        if tree and current:
            # This fails on a locked index, before anything has moved.
            tree.run("update-index", "--unmerged", "--ignore-submodules", "-q", "--refresh")
        if self.branch:
            repository.run("update-ref", *_REASON, self.branch, value)
            repository.run("symbolic-ref", *_REASON, "HEAD", self.branch)
        else:
            repository.run("update-ref", *_REASON, "--no-deref", self.name, value, current)
        if tree and current:
            _follow(tree, current, value, self.since_ns)
        if self.settings and self.name not in branch_settings(repository):
            for key, setting in self.settings:
                repository.run("config", "--local", "--add", "--", key, setting)


def now_ns() -> int:
    """Return a time that no file written from now on is older than."""
    return time.time_ns() - _CLOCK_TICK_NS


def branch_settings(repository: Repository) -> dict[str, list[list[str]]]:
    """Return the keys and values that git deletes with each branch, by the branch's full name."""
    found: dict[str, list[list[str]]] = {}
    if "[branch" in read_text(f"{repository.common}/config").lower():
        for field in repository.fields("config", "--local", "--list", "-z"):
            key, has_value, value = field.partition("\n")
            section, _, name = key.rpartition(".")[0].partition(".")
            if section == "branch" and name:
                found.setdefault(BRANCHES + name, []).append([key, value if has_value else "true"])
    return found


def _refuse_during_rebase(repository: Repository, name: str) -> None:
    """Refuse to move the branch of a rebase, which would move it again at its end."""
    for folder in {repository.common, *repository.linked().values()}:
        for kind in ("rebase-merge", "rebase-apply"):
            if read_text(f"{folder}/{kind}/head-name").strip() == name:
                raise NotRestored("it is being rebased. Finish or abort that, and undo again")


def _follow(tree: Repository, old: str, new: str, since_ns: int) -> None:
    """Take the index and the files from one commit to another, and overwrite no work.

    A file goes only if it is as the old commit has it, and was written after the backup. An older
    one was left alone by the call, as by `reset --soft`, or has just been restored.
    """
    index, sparse = tracked(tree)
    edited = set(tree.fields("diff-files", "--name-only", "-z", "--ignore-submodules"))
    changes = [
        change
        for change in tree.changes("diff-tree", old, new)
        if index.get(change.path, []) == _entries(change.old)
    ]
    set_entries(tree, {change.path: _entries(change.new) for change in changes}, len(new))
    if hidden := _terminated(each.path for each in changes if each.new and each.path in sparse):
        tree.text("update-index", "--skip-worktree", "-z", "--stdin", stdin=hidden)

    left = sparse | _filtered(tree, [change.path for change in changes])
    changes = [change for change in changes if change.path not in left]
    for change in changes:
        path = f"{tree.root}/{change.path}"
        is_file = change.old and not change.old.startswith(SUBMODULE_MODE)
        is_committed = is_file and change.path not in edited and tree.on_disk(change.path) == path
        if is_committed and os.lstat(path).st_mtime_ns >= since_ns:
            os.unlink(path)
            if not change.new:
                with contextlib.suppress(OSError):  # as git does, if that leaves them empty
                    os.removedirs(os.path.dirname(path))
    absent = [each.path for each in changes if each.new and not tree.on_disk(each.path)]
    tree.text("checkout-index", "-u", "-z", "--stdin", stdin=_terminated(absent))
    if sparse and absent and os.path.isfile(f"{tree.own}/info/sparse-checkout"):
        with contextlib.suppress(GitFailed):  # as when its patterns are no longer in use
            tree.run("sparse-checkout", "reapply")


def _terminated(names: Iterable[str]) -> str:
    return "".join(f"{name}\0" for name in names)


def _entries(side: str) -> list[str]:
    return [f"{side} 0"] if side else []


def _filtered(tree: Repository, names: list[str]) -> set[str]:
    """Return the paths that only a filter, such as LFS, could write properly. None may run."""
    fields = tree.fields("check-attr", "-z", "--stdin", "filter", stdin=_terminated(names))
    answers = zip(fields[::3], fields[2::3], strict=True)
    return {name for name, answer in answers if answer not in ("unspecified", "unset")}
