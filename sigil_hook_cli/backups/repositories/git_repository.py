"""One repository, as saving and restoring see it."""

import os
import stat
import time
from typing import NamedTuple

from sigil_hook_cli.backups.model import MAX_SECONDS, TooLarge
from sigil_hook_cli.facts.git import pointed_at
from sigil_hook_cli.facts.git_process import MAX_OUTPUT, Git, GitFailed
from sigil_hook_cli.facts.refs import Refs

SUBMODULE_MODE = "160000"
_SECONDS_TO_RESTORE = 600.0


class NotRestored(Exception):
    """Git's item could not be put back. The text says why, for a person."""


class Change(NamedTuple):
    """A path that differs. Each side is "MODE ID", or empty where the path is absent."""

    path: str
    old: str
    new: str


class Repository(Refs):
    """A work tree with its repository, or a bare one. Methods raise GitFailed, or TooLarge."""

    def __init__(self, root: str, home: str, deadline: float = float("inf")) -> None:
        super().__init__(Git(root, home))
        self.root = root
        self.home = home
        self.deadline = deadline
        self.is_bare = not os.path.lexists(f"{root}/.git")

    def exists(self) -> bool:
        return os.path.isfile(f"{self.own}/HEAD") and os.path.isdir(f"{self.common}/objects")

    def at(self, root: str) -> "Repository":
        """Return another work tree, under the same deadline."""
        return Repository(root, self.home, self.deadline)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        seconds = min(self.deadline - time.monotonic(), _SECONDS_TO_RESTORE)
        try:
            return self._git.run(*arguments, stdin=stdin, seconds=max(seconds, 0.001))
        except GitFailed as cause:
            if time.monotonic() >= self.deadline:
                raise TooLarge(f"{MAX_SECONDS:g} s") from None
            if str(cause).endswith("answer is too long"):
                raise TooLarge(f"{MAX_OUTPUT // 2**20} MiB of git's objects") from None
            raise

    def fields(self, *arguments: str, stdin: str = "") -> list[str]:
        """Return what a command with -z prints."""
        return self.text(*arguments, stdin=stdin).split("\0")[:-1]

    def changes(self, command: str, *arguments: str) -> list[Change]:
        """Return what diff-tree or diff-index finds."""
        fields = self.fields(command, "-r", "-z", "--raw", "--no-renames", *arguments)
        found = []
        for summary, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old, new, _ = summary[1:].split(" ")
            found.append(Change(path, _side(old_mode, old), _side(new_mode, new)))
        return found

    def tree_or_empty(self, commit: str) -> str:
        """Return what to compare with: the commit, or the empty tree before the first one."""
        return commit or self.text("hash-object", "-t", "tree", "--stdin")

    def refs(self) -> dict[str, str]:
        """Return the ids of all refs but the symbolic and the broken ones, by their full names."""
        lines = self.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
        rows = [line.split(" ") for line in lines.split("\n") if line]
        return {name: value for name, value, target in rows if not target}

    def has(self, object_id: str) -> bool:
        return not self.text("cat-file", "--batch-check", stdin=object_id).endswith("missing")

    def reaches(self, tips: list[str], commit: str) -> bool:
        """Tell whether a commit is in the history of one of the tips."""
        if not self.has(commit):
            return False
        lines = "\n".join([commit, *(f"^{tip}" for tip in tips)]) + "\n"
        return not self.text("rev-list", "--max-count=1", "--stdin", stdin=lines)

    def reflog(self, name: str) -> list[tuple[str, str]]:
        """Return the ids that a ref has had, each with the message of its move, newest first."""
        options = ("--walk-reflogs", "-z", "--no-show-signature", "--format=%H %gs")
        entries = [entry.partition(" ") for entry in self.fields("log", *options, name, "--")]
        return [(value, message) for value, _, message in entries]

    def linked(self) -> dict[str, str]:
        """Return the folder in which each linked worktree is registered, by the worktree's path."""
        parent = f"{self.common}/worktrees"
        folders = [entry.path for entry in os.scandir(parent)] if os.path.isdir(parent) else []
        pointers = {folder: pointed_at(f"{folder}/gitdir") for folder in folders}
        return {os.path.dirname(file): folder for folder, file in pointers.items() if file}

    def checkout_of(self, branch: str) -> "Repository | None":
        """Return the work tree in which a branch is checked out."""
        for tree in [self, *map(self.at, [os.path.dirname(self.common), *self.linked()])]:
            if not tree.is_bare and tree.common == self.common and tree.branch() == branch:
                return tree
        return None

    def on_disk(self, name: str) -> str | None:
        """Return what stands where a tracked path would: itself, or a file or link above it."""
        path = self.root
        for part in name.split("/"):
            path = f"{path}/{part}"
            try:
                if not stat.S_ISDIR(os.lstat(path).st_mode):
                    break
            except OSError:
                return None
        return path


def _side(mode: str, object_id: str) -> str:
    return f"{mode} {object_id}" if int(mode) else ""
