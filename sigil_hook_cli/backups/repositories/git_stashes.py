"""Stashes, which are the entries of one ref's log."""

from collections.abc import Sequence
from typing import NamedTuple

from sigil_hook_cli.backups.repositories.git_repository import Repository

STASH = "refs/stash"
_SHORT = 12


class Stash(NamedTuple):
    value: str
    message: str
    older: Sequence[str]  # the short ids of the stashes that were below it

    def describe(self) -> str:
        return f'stash "{self.message}"'

    def objects(self) -> list[str]:
        return [self.value]

    def differs(self, repository: Repository) -> bool:
        return all(value != self.value for value, _ in _entries(repository))

    def replaced(self, repository: Repository) -> None:
        return None

    def restore(self, repository: Repository, payload: bytes) -> None:
        newer = []
        for value, message in _entries(repository):
            if value[:_SHORT] in self.older:
                break
            newer.append((value, message))
        # Git adds only at the top. So the newer ones are added again above this one, and only then
        # are their first entries deleted: at no moment is a stash missing.
        for value, message in [(self.value, self.message), *reversed(newer)]:
            repository.run("update-ref", "--create-reflog", "-m", message or "stash", STASH, value)
        for _ in newer:
            repository.run("reflog", "delete", "--rewrite", f"{STASH}@{{{len(newer) + 1}}}")


def stashes_of(repository: Repository) -> list[Stash]:
    """Return them all, newest first."""
    entries = _entries(repository)
    short = [value[:_SHORT] for value, _ in entries]
    return [Stash(*entry, short[place + 1 :]) for place, entry in enumerate(entries)]


def _entries(repository: Repository) -> list[tuple[str, str]]:
    top = repository.value_of(STASH)
    if not top:
        return []
    return repository.reflog(STASH) or [(top, "")]  # its log may have been expired
