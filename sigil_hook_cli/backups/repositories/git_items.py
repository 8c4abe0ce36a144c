"""Compares and restores a backup's refs, stashes, indexes and worktrees."""

import json
from collections.abc import Callable, Sequence

from sigil_hook_cli.backups.model import Item, ItemKind, Ready, TooLarge
from sigil_hook_cli.backups.repositories.git_records import Found, Pack, Record, as_ready
from sigil_hook_cli.backups.repositories.git_repository import NotRestored as NotRestored
from sigil_hook_cli.backups.repositories.git_repository import Repository
from sigil_hook_cli.backups.repositories.git_saved_refs import Ref
from sigil_hook_cli.backups.repositories.git_staging import Index
from sigil_hook_cli.backups.repositories.git_stashes import Stash
from sigil_hook_cli.backups.repositories.git_worktrees import Worktree
from sigil_hook_cli.backups.store import Damaged, Store
from sigil_hook_cli.facts.git_process import GitFailed

_RECORDS: dict[ItemKind, Callable[..., Record]] = {
    ItemKind.REF: Ref,
    ItemKind.STASH: Stash,
    ItemKind.INDEX: Index,
    ItemKind.WORKTREE: Worktree,
}


def describe(item: Item) -> str:
    """Name an item for a person, such as "branch topic, at 3f9a1c0"."""
    return _record(item).describe()


def differs(item: Item, home: str) -> bool:
    """Tell whether restoring the item would bring back something that was lost."""
    repository = _repository(item, home)
    try:
        return repository is not None and _record(item).differs(repository)
    except (GitFailed, TooLarge):
        return True  # so that `restore` says what is wrong


def remark(item: Item, home: str) -> str:
    """Say what a person should know before the item is restored, or return ""."""
    repository, record = _repository(item, home), _record(item)
    try:
        count = (
            record.commits_set_aside(repository) if repository and isinstance(record, Ref) else 0
        )
    except (GitFailed, TooLarge):
        return ""  # `replaced_by` then fails too, and says why
    if not count:
        return ""
    return f"sets aside {count:,} later commit{'s' * (count > 1)}, which undoing this brings back"


def replaced_by(items: Sequence[Item], home: str) -> list[Ready]:
    """Return what restoring these items would replace, so that it can be saved first.

    Raises NotRestored if that cannot be had.
    """
    by_repository: dict[str, list[Found]] = {}
    try:
        for item in items:
            repository, record = _repository(item, home), _record(item)
            if repository and record.differs(repository) and (now := record.replaced(repository)):
                found = Found(item.kind, repository, now)
                by_repository.setdefault(repository.common, []).append(found)
        ready = []
        for group in by_repository.values():
            refs = [each.record for each in group if isinstance(each.record, Ref)]
            kept = [ref.destination for ref in refs if group[0].repository.has(ref.destination)]
            ready += as_ready(group, [ref.name for ref in refs], kept)
    except (GitFailed, TooLarge) as cause:
        raise NotRestored(f"what it would replace cannot be saved first: {cause}") from cause
    return ready


def restore(item: Item, store: Store, home: str) -> None:
    """Put an item back, after the backup's files and in the order of ItemKind."""
    repository, record = _repository(item, home), _record(item)
    if repository is None:
        raise NotRestored(f"the repository at {item.path} is gone")
    pack = Pack(*json.loads(item.text)["pack"])
    try:
        if not record.differs(repository):
            return
        if pack.length and not _is_whole(repository, record.objects()):
            content = b"".join(store.chunks(item._replace(digest=pack.digest, size=pack.size)))
            repository.run("index-pack", "--stdin", stdin=content[: pack.length])
        if not _is_whole(repository, record.objects()):
            raise NotRestored(
                "git has pruned commits that another branch held at the time."
                " Undo the call that dropped that branch first"
            )
        content = b"".join(store.chunks(item)) if item.kind == ItemKind.WORKTREE else b""
        record.restore(repository, content[pack.length if item.digest == pack.digest else 0 :])
    except Damaged as cause:
        raise NotRestored("its saved copy is damaged") from cause
    except (GitFailed, TooLarge, OSError) as cause:
        raise NotRestored(str(cause)) from cause


def _record(item: Item) -> Record:
    return _RECORDS[item.kind](**json.loads(item.text)["record"])


def _repository(item: Item, home: str) -> Repository | None:
    """Return the item's repository. What all its work trees share outlives the item's own."""
    saved = json.loads(item.text)
    repository = Repository(item.path, home)
    # A removed worktree's .git may point at the registration of a newer one with the same name.
    is_known = repository.own == repository.common or item.path in repository.linked()
    if is_known and repository.exists() and repository.common == saved["common"]:
        return repository
    if item.kind == ItemKind.INDEX or saved["record"].get("name") == "HEAD":
        return None
    shared = Repository(saved["common"], home)
    return shared if shared.exists() else None


def _is_whole(repository: Repository, objects: list[str]) -> bool:
    """Tell whether the repository has these objects, and all that they refer to."""
    options = ("--objects", "--quiet", "--missing=allow-promisor", "--stdin", "--not", "--all")
    try:
        repository.text("rev-list", *options, stdin="".join(f"{each}\n" for each in objects))
    except GitFailed:
        return False
    return True
