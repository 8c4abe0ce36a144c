"""What was staged, for the paths that a call touches.

The index is never copied whole. Its entries go back path by path, and not where a later commit has
changed the path. So undoing an old call cannot stage the reversal of newer work.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from sigil_hook_cli.backups.repositories.git_repository import (
    SUBMODULE_MODE,
    NotRestored,
    Repository,
)
from sigil_hook_cli.facts.refs import read_text

Entries = dict[str, list[str]]  # "MODE ID STAGE" by path: none if absent, several in a conflict

# A reset deletes these, which tell git that the staged changes conclude a merge or the like.
_MERGE_FILES = ("MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_MAX_PATHSPECS = 100  # git tries each on every path, and a command line has a limit


class Index(NamedTuple):
    head: str  # "" before the first commit
    entries: Entries
    staged: Sequence[str]  # the paths whose entries HEAD does not have
    merge: dict[str, str]  # the text of each of _MERGE_FILES
    # Where the call moves HEAD: "" if that is not known, and None if it is not moved back.
    destination: str | None = None

    def describe(self) -> str:
        first, more = min(self.entries), len(self.entries) - 1
        return f"git's index for {first}" + (f" and {more} more" if more else "")

    def objects(self) -> list[str]:
        entries = [entry for path in self.staged for entry in self.entries[path]]
        blobs = [entry.split()[1] for entry in entries if not entry.startswith(SUBMODULE_MODE)]
        merged = [text for name, text in self.merge.items() if name.endswith("_HEAD")]
        return blobs + " ".join(merged).split()

    def differs(self, repository: Repository) -> bool:
        changed = self._changed(repository)
        head = repository.value_of("HEAD")
        if not changed or head == self.head:
            return bool(changed)
        may_go_back = self.head and self.destination is not None
        if may_go_back and (head == self.destination or not repository.reaches([head], self.head)):
            return True  # the branch goes back first
        return bool(changed.keys() - self._outdated(repository))

    def replaced(self, repository: Repository) -> "Index | None":
        destination = None if self.destination is None else self.head
        return index_of(repository, [], list(self.entries), destination)

    def restore(self, repository: Repository, payload: bytes) -> None:
        changed, committed = self._changed(repository), self._outdated(repository)
        wanted = {path: entries for path, entries in changed.items() if path not in committed}
        set_entries(repository, wanted, len(repository.tree_or_empty(self.head)))
        is_merging = any(os.path.lexists(f"{repository.own}/{name}") for name in _MERGE_FILES)
        if repository.value_of("HEAD") == self.head and not is_merging:
            for name, text in self.merge.items():
                with open(f"{repository.own}/{name}", "xb") as file:
                    file.write(os.fsencode(text))
        left = [path for path in self.staged if path in committed and changed.get(path)]
        if left := [path for path in left if changed[path][0][-1] == "0"]:
            blob = changed[left[0]][0].split()[1]
            raise NotRestored(
                f"HEAD has moved on and changed {left[0]}, so it was not staged again."
                f" `git show {blob[:12]}` prints what was staged"
            )

    def _changed(self, repository: Repository) -> Entries:
        now, _ = tracked(repository)
        return {path: saved for path, saved in self.entries.items() if now.get(path, []) != saved}

    def _outdated(self, repository: Repository) -> set[str]:
        """Return the paths whose saved entries make no sense on top of today's HEAD."""
        head = repository.value_of("HEAD")
        if head == self.head:
            return set()
        if self.head and not repository.has(self.head):
            return set(self.entries)
        trees = map(repository.tree_or_empty, (self.head, head))
        conflicts = {path for path, saved in self.entries.items() if saved and saved[0][-1] != "0"}
        return conflicts | {change.path for change in repository.changes("diff-tree", *trees)}


def index_of(
    repository: Repository,
    below: Sequence[str],
    touched: Sequence[str],
    destination: str | None = None,
) -> Index | None:
    """Return what is staged below some paths, and the entries at or below the touched ones.

    Paths are relative to the root, which itself is ".".
    """
    head = repository.value_of("HEAD")
    places = [*below, *touched]
    tree = repository.tree_or_empty(head)
    options = ("--cached", "--ita-invisible-in-index", tree, "--", *pathspecs(places))
    staged = _among([each.path for each in repository.changes("diff-index", *options)], places)
    if not staged and not touched:
        return None
    now, _ = tracked(repository, [*staged, *touched])
    present = _among(list(now), touched)
    parents = {path[:at] for path in present for at, each in enumerate(path) if each == "/"}
    absent = [path for path in touched if path not in parents and path != "."]
    entries = {path: now.get(path, []) for path in (*staged, *present, *absent)}
    texts = {name: read_text(f"{repository.own}/{name}") for name in _MERGE_FILES if "." in below}
    merge = {name: text for name, text in texts.items() if text}
    return Index(head, entries, staged, merge, destination) if entries else None


def tracked(repository: Repository, below: Sequence[str] = ()) -> tuple[Entries, set[str]]:
    """Return the index's entries, and the paths that a sparse checkout leaves out."""
    entries: Entries = {}
    sparse = set()
    for field in repository.fields("ls-files", "--stage", "-t", "-z", "--", *pathspecs(below)):
        entry, _, path = field.partition("\t")
        entries.setdefault(path, []).append(entry[2:])
        if entry[0] == "S":
            sparse.add(path)
    return entries, sparse


def set_entries(repository: Repository, entries: Entries, id_length: int) -> None:
    """Replace the index's entries for these paths, in one step."""
    lines = [f"0 {'0' * id_length}\t{path}\0" for path in entries]
    lines += [f"{entry}\t{path}\0" for path, stages in entries.items() for entry in stages]
    if lines:
        repository.text("update-index", "-z", "--index-info", stdin="".join(lines))


def pathspecs(paths: Sequence[str]) -> Sequence[str]:
    """Return the paths to give git. Of many it is given none, so it answers for the whole tree."""
    return paths if len(paths) <= _MAX_PATHSPECS else ()


def _among(paths: list[str], places: Sequence[str]) -> list[str]:
    """Return the paths that are at or below one of the places."""
    exact = set(places)
    if "." in exact:
        return paths
    return [
        path
        for path in paths
        if path in exact or any(path[:at] in exact for at, each in enumerate(path) if each == "/")
    ]
