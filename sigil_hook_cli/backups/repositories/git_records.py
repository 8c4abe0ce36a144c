"""How git's things become a backup's items.

A ref is only a name for a commit, which git may prune once the name is gone. So a backup also has
one pack for each repository: the objects that its items need and that no surviving ref reaches.
The first item's content starts with that pack, and every item's text says where to find it.
"""

import hashlib
import json
from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from sigil_hook_cli.backups.model import Item, ItemKind, Ready
from sigil_hook_cli.backups.repositories.git_repository import Repository
from sigil_hook_cli.backups.repositories.git_stashes import STASH

_COUNT = slice(8, 12)  # where a pack's header has the number of its objects


class Record(Protocol):
    """One thing of git's, as it was before a call."""

    def describe(self) -> str:
        """Name it for a person."""

    def objects(self) -> list[str]:
        """Return the ids that must exist before it can be restored."""

    def differs(self, repository: Repository) -> bool:
        """Tell whether it was lost, so that restoring it is wanted."""

    def replaced(self, repository: Repository) -> "Record | None":
        """Return what restoring it would replace."""

    def restore(self, repository: Repository, payload: bytes) -> None:
        """Put it back. Its objects exist."""

    def _asdict(self) -> dict[str, object]: ...


class Found(NamedTuple):
    kind: ItemKind
    repository: Repository
    record: Record
    payload: bytes = b""


class Pack(NamedTuple):
    """Where a pack is: at the start of the content with this digest and size."""

    digest: str = ""
    size: int = 0
    length: int = 0


def as_ready(
    found: Sequence[Found], dropped: Collection[str], kept: Collection[str]
) -> list[Ready]:
    """Return one repository's items. `dropped` names refs that may go, `kept` commits that stay."""
    needed = {each for one in found for each in one.record.objects()}
    data = _pack(found[0].repository, needed - set(kept), dropped, kept)
    contents = [data + found[0].payload, *(each.payload for each in found[1:])]
    pack = Pack()
    if data:
        pack = Pack(hashlib.sha256(contents[0]).hexdigest(), len(contents[0]), len(data))
    ready = []
    for (kind, repository, record, _), content in zip(found, contents, strict=True):
        text = json.dumps({"common": repository.common, "pack": pack, "record": record._asdict()})
        ready.append(Ready(Item(kind, repository.root, text=text), content))
    return ready


def _pack(
    repository: Repository, needed: set[str], dropped: Collection[str], kept: Collection[str]
) -> bytes:
    if not needed:
        return b""
    gone = {*dropped, STASH}
    survivors = {value for name, value in repository.refs().items() if name not in gone}
    if needed <= survivors:
        return b""
    lines = [*sorted(needed), *(f"^{each}" for each in survivors.union(kept))]
    options = ("--revs", "--stdout", "--quiet", "--window=0", "--compression=1")
    # A partial clone lacks objects that its remote has.
    data = repository.run(
        "pack-objects", *options, "--missing=allow-promisor", stdin="\n".join([*lines, ""]).encode()
    )
    return data if any(data[_COUNT]) else b""
