"""What a deletion would find on the disk: repositories, and whether it is all rebuildable.

Only the answers are recorded. With no disk, nothing is rebuildable and no repository is found.
"""

import posixpath
from collections.abc import Callable, Iterator

from sigil_hook_cli.facts.listing import Listing, TooMuch
from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.facts.rebuildable import is_rebuildable, is_rebuildable_itself
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.text import ANY_DEPTH, SOME, SOME_NAMES, STAR, has_wildcard
from sigil_hook_cli.hosts.protected import PROTECTIONS

_OF_A_BARE_REPOSITORY = ("HEAD", "objects", "refs")
# Searches that are aimed at no repository, and would walk the whole project. The last is
# one that few files pass, such as `find -empty`.
_SWEEPS = tuple(f"/{ANY_DEPTH}/{name}" for name in ("__pycache__", "node_modules", SOME_NAMES))


def is_all_rebuildable(path: str, paths: Resolver) -> bool:
    """Tell whether all that a real path stands for is rebuildable. It may hold wildcards."""
    pattern = path.replace(SOME, STAR) if SOME_NAMES not in path else path.replace(SOME, "")
    folder, rest = patterns.split_pattern(pattern)
    home = paths.real(paths.home)
    scratch = [f"{home}/{host.folder}/{name}" for host in PROTECTIONS for name in host.scratch]

    def is_spare(place: str) -> bool:
        return any(is_within(place, each) for each in scratch) or is_rebuildable(place, home)

    def look(listing: Listing) -> bool:
        may_pass_a_link = "/" in rest.removeprefix(f"{ANY_DEPTH}/")
        if is_spare(folder) and not may_pass_a_link:
            return True
        verdict = is_spare(folder)  # if nothing matches
        try:
            # Whether `*` takes in hidden names depends on the program, so here it does.
            for place in _matches(listing, pattern, patterns.matches, lambda _: False):
                if not (verdict := is_spare(place)):
                    break
        except TooMuch:
            return False
        return verdict

    return paths.search(f"rebuildable {path}", look, False)


def repositories_in(path: str, paths: Resolver) -> list[str] | None:
    """Return the repositories at or below a real path, or None if there is too much to search.

    The path may hold wildcards. A `.git` folder that it names is returned itself.
    """
    if path.endswith(_SWEEPS):
        return []
    pattern = path.replace(SOME_NAMES, STAR)

    def is_skipped(folder: str) -> bool:
        return is_rebuildable_itself(folder, paths.home)

    def look(listing: Listing) -> list[str] | None:
        found: list[str] = []
        try:
            for top in _matches(listing, pattern, patterns.name_matches, is_skipped):
                if not listing.is_folder(top):
                    continue
                if top.endswith("/.git"):
                    found.append(top)
                elif not is_rebuildable(top, paths.home):
                    found += _repositories_below(listing, top, is_skipped)
        except TooMuch:
            return None
        return sorted(set(found))

    none: list[str] | None = []
    return paths.search(f"repositories {path}", look, none)


def _repositories_below(
    listing: Listing, top: str, is_skipped: Callable[[str], bool]
) -> Iterator[str]:
    pending = [top]
    while pending:
        folder = pending.pop()
        entries = dict(listing.entries(folder))
        if folder.endswith(".git") and all(name in entries for name in _OF_A_BARE_REPOSITORY):
            yield folder
            continue
        if ".git" in entries and listing.is_repository(folder):
            yield folder
        below = (f"{folder}/{x}" for x, is_folder in entries.items() if is_folder and x != ".git")
        pending += (each for each in below if not is_skipped(each))


def _matches(
    listing: Listing,
    pattern: str,
    fits: Callable[[str, str], bool],
    is_skipped: Callable[[str], bool],
) -> Iterator[str]:
    """Yield the real paths that a pattern matches. `**` enters no match. Raises TooMuch."""
    folder, rest = patterns.split_pattern(pattern)
    pending = [(folder, rest.split("/") if rest else [])]
    while pending:
        at, names = pending.pop()
        if not names:
            yield at
            continue
        is_deep = names[0] == ANY_DEPTH and len(names) > 1
        name, *after = names[1:] if is_deep else names
        if is_deep or has_wildcard(name):
            entries = list(listing.entries(at))
        else:
            entries = [(name, False)] if listing.exists(posixpath.join(at, name)) else []
        for entry, is_folder in entries:
            path = posixpath.join(at, entry)
            is_match = name == ANY_DEPTH or fits(name, entry)
            if is_match:
                pending.append(((listing.link_target(path) or path) if after else path, after))
            if is_deep and is_folder and (after or not is_match) and not is_skipped(path):
                pending.append((path, names))
