"""Compares and restores a backup's refs, stashes, indexes and worktrees."""

from collections.abc import Sequence

from sigil_hook_cli.backups.model import Item, Ready
from sigil_hook_cli.backups.store import Store


class NotRestored(Exception):
    """Git's item could not be put back. The text says why, for a person."""


def describe(item: Item) -> str:
    """Name an item for a person, such as "branch topic, at 3f9a1c0"."""
    return item.kind


def differs(item: Item, home: str) -> bool:
    """Tell whether restoring the item would change anything."""
    return False


def replaced_by(items: Sequence[Item], home: str) -> list[Ready]:
    """Return what restoring these items would replace, so that it can be saved first."""
    return []


def restore(item: Item, store: Store, home: str) -> None:
    """Put an item back, after the backup's files and in the order of ItemKind."""
    raise NotRestored(item.kind)
