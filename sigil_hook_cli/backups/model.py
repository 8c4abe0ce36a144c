"""What a backup is made of, and what can keep one from being made."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

# A call that would destroy more than this is held.
MAX_BYTES, MAX_FILES, MAX_SECONDS = 512 * 2**20, 20_000, 4.0


class TooLarge(Exception):
    """More would be destroyed than can be saved. The text names the limit, as "512 MiB"."""


class ItemKind(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"
    # These are git's. Their path is the root of a work tree.
    REF = "ref"
    STASH = "stash"
    INDEX = "index"
    WORKTREE = "worktree"


ON_DISK = (ItemKind.FILE, ItemKind.FOLDER, ItemKind.LINK)


class Item(NamedTuple):
    """One thing that a backup holds."""

    kind: ItemKind
    path: str  # absolute, with no symlink above its last name
    mode: int = 0  # the permission bits
    mtime_ns: int = 0
    size: int = 0
    digest: str = ""  # the SHA-256 of its content, if it has any
    text: str = ""  # a link's target; for git's kinds, JSON that only git_items.py reads


class Wanted(NamedTuple):
    """A file, folder or link to save. A folder's contents are each wanted on their own."""

    path: str  # as an item's
    is_required: bool = True  # else it is left out if it cannot be read, or time runs out


class Ready(NamedTuple):
    """An item of git's with its content, which the store digests."""

    item: Item
    content: bytes = b""


class Plan(NamedTuple):
    files: Sequence[Wanted] = ()
    ready: Sequence[Ready] = ()

    def is_empty(self) -> bool:
        return not self.files and not self.ready


class Cause(StrEnum):
    CALL = "call"
    BACKGROUND = "background"
    UNDO = "undo"  # what an undo replaced


class Label(NamedTuple):
    """What a backup was made for."""

    cause: Cause
    time: float
    project: str
    session: str | None = None
    call: str = ""  # one line, masked: the command, or the tool and its path


class Backup(NamedTuple):
    id: int  # never used twice in a store
    label: Label
    entry: int | None  # the call's number in the ledger
    files: int
    size: int
    is_undone: bool
