"""A linked worktree's registration: the folder in the repository that holds its HEAD and index."""

import io
import itertools
import os
import tempfile
import zipfile
from collections.abc import Sequence
from typing import NamedTuple

from sigil_hook_cli.backups.model import MAX_BYTES, TooLarge
from sigil_hook_cli.backups.repositories.git_repository import NotRestored, Repository
from sigil_hook_cli.backups.repositories.git_staging import index_of
from sigil_hook_cli.facts.git import pointed_at
from sigil_hook_cli.facts.refs import BRANCHES


class Worktree(NamedTuple):
    path: str
    name: str  # of its registration
    branch: str  # "" if it was detached
    head: str
    staged: Sequence[str]  # the objects that only its index has

    def describe(self) -> str:
        place = f"on branch {self.branch.removeprefix(BRANCHES)}" if self.branch else "detached"
        return f"worktree {os.path.basename(self.path)}, {place}"

    def objects(self) -> list[str]:
        return [*filter(None, [self.head]), *self.staged]

    def differs(self, repository: Repository) -> bool:
        return self.path not in repository.linked()

    def replaced(self, repository: Repository) -> None:
        return None

    def restore(self, repository: Repository, payload: bytes) -> None:
        pointer = f"{self.path}/.git"
        if os.path.realpath(pointer) != pointer or not os.path.isfile(pointer):
            raise NotRestored(f"its files are not in {self.path}")
        is_taken = bool(self.branch and repository.checkout_of(self.branch))
        folder = self._register(repository.common, payload)
        if pointed_at(pointer, "gitdir: ") != folder:
            with open(pointer, "wb") as file:
                file.write(os.fsencode(f"gitdir: {folder}\n"))
        if not self.branch or not self.head:
            return
        tip = repository.value_of(self.branch)
        if not tip:
            repository.run("update-ref", self.branch, self.head, "")
        elif is_taken or tip != self.head:
            # Its files and index belong to the old commit, and the branch has a life of its own.
            repository.at(self.path).run("update-ref", "--no-deref", "HEAD", self.head)

    def _register(self, common: str, archive: bytes) -> str:
        """Unpack the registration in one step, under another name if its own is taken."""
        os.makedirs(f"{common}/worktrees", exist_ok=True)
        names = (f"{common}/worktrees/{self.name}{number or ''}" for number in itertools.count())
        folder = next(name for name in names if not os.path.lexists(name))
        with tempfile.TemporaryDirectory(dir=common) as scratch:
            zipfile.ZipFile(io.BytesIO(archive)).extractall(f"{scratch}/new")
            os.rename(f"{scratch}/new", folder)
        return folder


def worktree_of(tree: Repository) -> tuple[Worktree, bytes]:
    """Return a linked worktree's record, and its registration as an archive."""
    index = index_of(tree, ["."], [])
    staged = index.objects() if index else []
    name = os.path.basename(tree.own)
    return Worktree(tree.root, name, tree.branch(), tree.value_of("HEAD"), staged), _zipped(
        tree.own
    )


def _zipped(folder: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for parent, folders, files in os.walk(folder):
            for path in (f"{parent}/{name}" for name in folders + files):
                is_plain = not os.path.islink(path) and (
                    os.path.isfile(path) or os.path.isdir(path)
                )
                if not is_plain or path.endswith(".lock"):
                    continue
                if buffer.tell() + os.path.getsize(path) > MAX_BYTES:
                    raise TooLarge(f"{MAX_BYTES // 2**20} MiB")
                archive.write(path, os.path.relpath(path, folder))
    return buffer.getvalue()
