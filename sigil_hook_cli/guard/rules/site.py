"""What the rules judge an effect against: the machine's places, the settings and the Warrant.

Guarded names are compared in lower case, since macOS and Windows disks ignore case.
"""

import bisect
import functools
import posixpath
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.effects import PATH_KINDS, REMOVALS, Effect, Kind
from sigil_hook_cli.guard.model.text import ANY_DEPTH, is_known
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.warrant.evaluate import BlockedPaths
from sigil_hook_cli.warrant.model import Warrant

if TYPE_CHECKING:
    from sigil_hook_cli.guard.rules.globbed import Globbed


@functools.lru_cache(maxsize=64)
def _index(places: frozenset[str]) -> tuple[dict[str, str], list[str], tuple[str, ...], set[str]]:
    """Return the places by their lower case, those in order and as prefixes, and what is above."""
    written = {place.lower(): place for place in places}
    above = {"/"} if places else set()
    for path in written:
        while path := path.rpartition("/")[0]:
            above.add(path)
    return written, sorted(written), tuple(place + "/" for place in written), above


class Places:
    """Some files and folders, under their own names and their real ones."""

    def __init__(self, names: list[str], paths: Resolver) -> None:
        places = frozenset([*names, *map(paths.real, names)])
        self._written, self._places, self._prefixes, self._above = _index(places)

    def include(self, path: str) -> bool:
        """Return whether `path` is one of them."""
        return path.lower() in self._written

    def are_near(self, path: str) -> bool:
        """Return whether one lies above or below `path`. It is a quick test that most fail."""
        folder = patterns.split_pattern(path)[0].lower()
        return folder in self._above or (folder + "/").startswith(self._prefixes)

    def contain(self, path: str) -> bool:
        """Return whether `path` may be one of them, or lie below one."""
        folder, rest = patterns.split_pattern(path := path.lower())
        if (folder + "/").startswith(self._prefixes):
            return True
        if not rest or folder not in self._above:
            return False
        return any(patterns.may_be_within(path, place) for place in self._below(folder))

    def held_by(self, path: str) -> list[str]:
        """Return those that may lie below `path`."""
        folder, rest = patterns.split_pattern(path := path.lower())
        below = self._below(folder) if folder in self._above else []
        return [self._written[x] for x in below if not rest or patterns.may_hold(path, x)]

    def _below(self, folder: str) -> list[str]:
        # They are sorted, and "0" is the character after the slash.
        folder = folder.rstrip("/")
        start, end = (bisect.bisect_left(self._places, folder + char) for char in "/0")
        return self._places[start:end]


class Site:
    """The surroundings of one call. Each list of places is resolved once, and only if needed."""

    def __init__(self, paths: Resolver, policy: GuardPolicy, warrant: Warrant | None) -> None:
        self.paths = paths
        self.policy = policy
        self.warrant = warrant
        self._places: dict[Callable[[Site], Iterable[str]], Places] = {}
        self._globbed: dict[object, Globbed] = {}

    @functools.cached_property
    def blocked_paths(self) -> BlockedPaths:
        assert self.warrant
        return BlockedPaths(self.warrant, self.paths.spellings)

    def places(self, listing: "Callable[[Site], Iterable[str]]") -> Places:
        if listing not in self._places:
            self._places[listing] = Places(list(listing(self)), self.paths)
        return self._places[listing]

    def globbed(self, listing: "Callable[[Site], list[list[str]]]") -> "Globbed":
        if listing not in self._globbed:
            from sigil_hook_cli.guard.rules.globbed import Globbed  # most calls meet no glob

            self._globbed[listing] = Globbed(listing(self), self.paths)
        return self._globbed[listing]

    @functools.cached_property
    def blocked_globs(self) -> "list[tuple[str, Globbed]]":
        """Each rule of the Warrant's `blocked_paths` that is a glob, and what it covers."""
        from sigil_hook_cli.guard.rules.globbed import Globbed

        found = self.blocked_paths.globs.items()
        return [(rule, Globbed(globs, self.paths, any_case=False)) for rule, globs in found]

    def forms(self, effect: Effect) -> list[str]:
        """Return the target as written and, last, with symlinks followed."""
        if effect.kind not in PATH_KINDS or effect.elsewhere:
            return [effect.target]
        folder, rest = patterns.split_pattern(effect.target)
        if not folder.startswith("/") or not is_known(folder):
            return [effect.target]
        if not rest and effect.kind in REMOVALS:  # removing a link does not follow it
            folder, rest = posixpath.split(folder)
        real = posixpath.join(self.paths.real(folder), rest) if rest else self.paths.real(folder)
        return [effect.target] if real == effect.target else [effect.target, real]

    def touches(self, effect: Effect, forms: list[str], guarded: Places) -> bool:
        """Return whether an effect is on a guarded place, or on a folder that holds one."""
        for path in filter(guarded.are_near, forms):
            if guarded.contain(path) or self._reaches_down(effect, path, guarded):
                return True
        return False

    def _reaches_down(self, effect: Effect, folder: str, guarded: Places) -> bool:
        paths = self.paths
        if not (effect.kind == Kind.PERMIT or effect.recursive or folder.endswith(ANY_DEPTH)):
            return False
        is_wide = is_within(paths.project, patterns.split_pattern(folder)[0])
        if is_wide and effect.kind in (Kind.SEARCH, Kind.WRITE):
            return False  # it sweeps the whole project, or more, and is not aimed at the place
        for place in guarded.held_by(folder):
            is_parent = folder.lower() == posixpath.dirname(place).lower() and not is_wide
            if effect.kind == Kind.WRITE and not is_parent:
                continue  # a tree copied over a folder further up may well not have that file
            # A project that has no settings for a host cannot lose them.
            if is_parent or not is_within(place, paths.project) or paths.exists(place):
                return True
        return False
