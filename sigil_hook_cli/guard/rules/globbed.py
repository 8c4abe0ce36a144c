"""The places that an operator names with globs, and whether an effect reaches one.

A target that is certainly inside a glob counts by its name alone. One that only may hold a match,
as a folder or a wildcard does, counts if the disk has one there. So `*.pem` stops `rm -rf certs`
and lets `rm -rf build` pass. Sweeps are excused as they are for plain places.
"""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from sigil_hook_cli.facts.listing import Listing, TooMuch
from sigil_hook_cli.facts.paths import MAX_PATH, Resolver, is_within
from sigil_hook_cli.formats import wildcards
from sigil_hook_cli.formats.wildcards import ANY_FOLDERS, CONTENTS, MATCHED, Rest
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.effects import REMOVALS, Effect, Kind
from sigil_hook_cli.guard.model.text import (
    ANY_DEPTH,
    ONE,
    SET,
    SOME,
    STAR,
    has_wildcard,
    is_exact,
    is_known,
    plain,
)

# A folder and a glob below it. With no folder, the glob floats or else starts at the project.
Glob = Sequence[str]

# What is in these came with a package or is git's own, so no floating glob is looked for there.
_NOT_THE_USERS = ("/node_modules/", "/site-packages/", "/.git/")
_EVERY_LEVEL = MAX_PATH


def permits(globs: Iterable[Glob], path: str, paths: Resolver) -> bool:
    """Return whether all that a real path may stand for is inside one of the globs."""
    if not is_known(path):
        return False
    anchored, floating = set(), set()
    for folder, glob in globs:
        if not folder and wildcards.floats(glob):
            floating.add(wildcards.rest_of("/", f"{ANY_FOLDERS}/{glob}"))
            continue
        for start in [folder] if folder else paths.roots:
            names = list(wildcards.rest_of("/", glob))
            # A real folder that is called `[id]` is meant alone, and `i` and `d` are not.
            while names and paths.exists(f"{start}/{names[0]}"):
                start = f"{start}/{names.pop(0)}"
            anchored.add(wildcards.rest_of(paths.real(start), "/".join(names)))
    left = wildcards.descend(anchored, path, (), _surely)
    return MATCHED in left | wildcards.descend(floating, path, _floors(paths), _surely)


class Globbed:
    """Guarded globs, resolved for one call."""

    def __init__(self, globs: Iterable[Glob], paths: Resolver, *, any_case: bool = True) -> None:
        self._paths = paths
        self._any_case = any_case
        self._names: set[Rest] = set()  # of globs with no slash
        self._floating: set[Rest] = set()
        self._anchored: list[tuple[str, str]] = []
        for folder, glob in globs:
            if folder or not wildcards.floats(glob):
                plain_part, glob = wildcards.split(glob)
                for start in [folder] if folder else dict.fromkeys([paths.project, *paths.roots]):
                    self._anchored.append((paths.absolute(f"{start}/{plain_part}"), glob))
            else:
                rests = self._floating if "/" in glob else self._names
                rests.add(self._rest("/", f"{ANY_FOLDERS}/{glob}"))

    def are_named(self, forms: list[str]) -> bool:
        """Return whether a target is certainly inside a glob."""
        return any(MATCHED in self._below(path) for path in forms)

    def are_touched(self, effect: Effect, forms: list[str]) -> bool:
        """Return whether an effect is on a match, or on a folder or pattern that has one."""
        return self.are_named(forms) or any(self._reaches(effect, path) for path in forms)

    @cached_property
    def _rests(self) -> set[Rest]:
        """The anchored globs under their own names and their real ones, and the floating ones."""
        rests = set(self._floating)
        for folder, glob in self._anchored:
            places = [(folder, glob), (self._paths.real(folder), glob), *self._links(folder, glob)]
            rests.update(self._rest(*place) for place in places)
        return rests

    def _links(self, folder: str, glob: str) -> list[list[str]]:
        """Return where each link leads that a glob passes before any `**`, with what is left."""

        def look(listing: Listing) -> list[list[str]]:
            found: list[list[str]] = []
            level, names = [folder.rstrip("/")], glob.split("/")
            try:
                while names and names[0] != ANY_FOLDERS:
                    name = names.pop(0)
                    level = [path for at in level for path in _entries_like(name, at, listing)]
                    targets = filter(None, map(listing.link_target, level))
                    found += ([target, "/".join(names)] for target in targets)
            except TooMuch:  # the glob still holds under the names that it is written with
                pass
            return found

        return self._paths.search(f"links {folder} {glob}", look, []) if glob else []

    def _folded(self, text: str) -> str:
        return unicodedata.normalize("NFC", text.lower() if self._any_case else text)

    def _rest(self, folder: str, glob: str) -> Rest:
        return wildcards.rest_of(self._folded(folder), self._folded(glob))

    def _below(self, path: str) -> set[Rest]:
        """Return what is certainly left of the globs below a path."""
        path = self._folded(path)
        left = wildcards.descend(self._rests, path, (), _surely)
        if self._names:
            floors = map(self._folded, _floors(self._paths))
            left |= wildcards.descend(self._names, path, floors, _surely)
        return left

    def _reaches(self, effect: Effect, path: str) -> bool:
        folder, pattern = patterns.split_pattern(path)
        is_wide = is_within(self._paths.project, folder)
        levels = _levels_reached(effect, path, is_wide)
        if not (levels or pattern) or not path.startswith("/") or not is_known(path):
            return False
        left = self._below(folder)
        if not left or self._is_a_sweep(effect, pattern, left, is_wide):
            return False
        if levels and effect.recursive and CONTENTS in self._below(path):
            return True
        if levels == _EVERY_LEVEL and not pattern and not is_within(folder, self._paths.project):
            starts = [start for start, _ in self._anchored]
            if not is_wide and any(is_within(start, folder) for start in starts):
                return True

        def look(listing: Listing) -> bool:
            try:
                return self._finds(listing, effect, path, levels)
            except TooMuch:
                return True

        question = f"match {self._digest} {effect.kind.name} {levels} {path}"
        found = None if effect.elsewhere else self._paths.search(question, look, None)
        return self._may_hold(path, levels) if found is None else found

    @cached_property
    def _digest(self) -> str:
        """Tells this list's recorded answers from another's."""
        return hashlib.sha256(ascii(sorted(self._rests | self._names)).encode()).hexdigest()[:16]

    def _is_a_sweep(self, effect: Effect, pattern: str, left: set[Rest], is_wide: bool) -> bool:
        """`**/*.pyc` is not aimed at `**/keys/**` or `*.pem`. `**/*.env` is, at `*/prod.env`."""
        names = pattern.split("/")
        if ANY_DEPTH not in names:
            return False
        last = self._folded(names[-1])
        if not has_wildcard(last[:1]):
            return False
        if last == ANY_DEPTH:
            return is_wide and effect.kind in (Kind.SEARCH, Kind.WRITE)
        ends = {rest[-1] for rest in left} - set(CONTENTS)
        if is_wide and effect.kind == Kind.SEARCH:  # no less harmless than a search of it all
            return not any(_is_surely(end, last) or patterns.matches(last, end) for end in ends)
        return SOME in last or not any(_may_overlap(end, last) for end in ends)

    def _may_hold(self, path: str, levels: int) -> bool:
        """Judge without a disk: a glob that spells out the way to its matches is believed."""
        left = self._rests
        for name in filter(None, self._folded(path).split("/")):
            spelt = [rest for rest in left if rest[:1] != (ANY_FOLDERS,)]
            if name == ANY_DEPTH:
                return bool(spelt)
            left = wildcards.step(spelt, name, _may_overlap)
        return any(len(rest) <= levels for rest in left)

    def _finds(self, listing: Listing, effect: Effect, path: str, levels: int) -> bool:
        folder, pattern = patterns.split_pattern(path)
        names = pattern.split("/") if pattern else []
        if names[-1:] == [ANY_DEPTH]:
            names, levels = names[:-1], _EVERY_LEVEL
        # Each is a path, what is left of the globs below it, and what is left of the target.
        pending = [(folder.rstrip("/"), self._below(folder), names)]
        while pending:
            at, left, names = pending.pop()
            if not names:
                if MATCHED in left or self._holds(listing, effect, at, left, levels):
                    return True
            elif names[0] == ANY_DEPTH:
                pending.append((at, left, names[1:]))
                for below, rests, is_folder in self._entries(listing, at, left):
                    if is_folder:
                        pending.append((below, rests, names))
            else:
                is_followed = len(names) > 1 or effect.kind not in REMOVALS
                for name, _ in listing.entries(at):
                    if patterns.name_matches(self._folded(names[0]), self._folded(name)):
                        rests = wildcards.step(left, self._folded(name))
                        if is_followed and (target := listing.link_target(f"{at}/{name}")):
                            rests |= self._below(target)
                        if rests:
                            pending.append((f"{at}/{name}", rests, names[1:]))
        return False

    def _holds(
        self, listing: Listing, effect: Effect, folder: str, left: set[Rest], levels: int
    ) -> bool:
        if not levels or (effect.kind in REMOVALS and listing.link_target(folder)):
            return False  # removing a link does not follow it
        pending = [(folder, left, levels)]
        while pending:
            folder, left, levels = pending.pop()
            for path, rests, is_folder in self._entries(listing, folder, left):
                if MATCHED in rests:
                    return True
                if is_folder and levels > 1:
                    pending.append((path, rests, levels - 1))
        return False

    def _entries(
        self, listing: Listing, folder: str, left: set[Rest]
    ) -> Iterator[tuple[str, set[Rest], bool]]:
        """Yield what is in a folder and may match or hold a match."""
        if any(name in f"{folder}/" for name in _NOT_THE_USERS):
            left = {rest for rest in left if rest[:1] != (ANY_FOLDERS,)}
        for name, is_folder in listing.entries(folder) if left else ():
            if rests := wildcards.step(left, self._folded(name)):
                yield f"{folder}/{name}", rests, is_folder


def _floors(paths: Resolver) -> list[str]:
    return [paths.home, paths.real(paths.home), *paths.roots, *[paths.project] * bool(paths.roots)]


def _levels_reached(effect: Effect, path: str, is_wide: bool) -> int:
    """Return how far below its target an effect counts."""
    is_deep = effect.recursive or path.endswith(ANY_DEPTH)
    if is_wide and effect.kind in (Kind.SEARCH, Kind.WRITE):
        return 0  # it sweeps the whole project, or more
    if effect.kind == Kind.WRITE:
        return int(is_deep)  # a tree copied over a folder further up may well not have that file
    return _EVERY_LEVEL if is_deep else int(effect.kind == Kind.PERMIT and not is_wide)


def _entries_like(glob: str, folder: str, listing: Listing) -> list[str]:
    if not wildcards.is_glob(glob):
        return [path] if listing.exists(path := posixpath.join(folder or "/", glob)) else []
    return [f"{folder}/{n}" for n, _ in listing.entries(folder) if wildcards.matches(glob, n)]


def _surely(rests: Iterable[Rest], name: str) -> set[Rest]:
    """Step past a name that may hold wildcards, keeping what is left whatever they stand for."""
    if name != ANY_DEPTH:
        return wildcards.step(rests, name, wildcards.matches if is_exact(name) else _is_surely)
    kept = (rest for rest in rests if rest in (MATCHED, CONTENTS) or rest[0] == ANY_FOLDERS)
    return {MATCHED if rest == CONTENTS else rest for rest in kept}


def _is_surely(glob: str, name: str) -> bool:
    """Return whether every name that `name` stands for fits `glob`."""
    if plain(name) == glob:
        return True
    name = re.sub(rf"{SET}[!^]?+.[^\]]{{0,200}}+\]", ONE, name)
    # Only a * is sure to take in any number of characters, and no set is sure to take in one.
    if "[" in glob or SET in name or ("?" in glob and (STAR in name or SOME in name)):
        return False
    return wildcards.matches(glob, name)


def _may_overlap(glob: str, name: str) -> bool:
    """Return whether some name may fit both, going by how each starts and ends."""
    if not has_wildcard(name):
        return wildcards.matches(glob, name)
    if not wildcards.is_glob(glob):
        return patterns.matches(name, glob)
    ours, theirs = (re.split(r"[*?\[\]]", text) for text in (glob, plain(name)))
    starts, ends = sorted((ours[0], theirs[0]), key=len), sorted((ours[-1], theirs[-1]), key=len)
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])
