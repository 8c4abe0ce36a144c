"""What each kind of effect takes from the disk: for certain, or only perhaps."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sigil_hook_cli.backups.planning.disk import Disk, Found, is_folder, status_of
from sigil_hook_cli.backups.planning.tally import LARGE_FILE, MIB, Allowance, Tally
from sigil_hook_cli.facts.paths import is_within, normalize
from sigil_hook_cli.facts.work import FILES
from sigil_hook_cli.guard.model.effects import Effect, GitLoss, Kind, Reach
from sigil_hook_cli.guard.model.text import (
    DOWNLOAD,
    SOME,
    SOME_NAMES,
    STAR,
    UNKNOWN,
    has_wildcard,
    is_exact,
    is_known,
)

GLANCE = Allowance(50, MIB)  # for a redirect to an unknown name, which is most often a new one
FEW = Allowance(200, 4 * MIB)  # it takes about as long as asking git which of them are work
RENAMED = Allowance(200, LARGE_FILE)
SMALL = Allowance(1000, LARGE_FILE)
LIKELY = Allowance(2000, 64 * MIB)
AT_RISK = Allowance(each=LARGE_FILE)


class Offer(NamedTuple):
    """Files that may be lost. They are listed only once all that is required has been."""

    found: Iterable[Found]
    allowance: Allowance
    is_whole: bool = False  # a part of them is of no use
    otherwise: Effect | None = None  # the RISK that stands in if they do not fit


class Targets:
    """Takes effects one by one. What is certain goes to the tally, and the rest is kept here."""

    def __init__(self, disk: Disk, tally: Tally) -> None:
        self.offers: list[Offer] = []
        self._disk = disk
        self._tally = tally
        self._unclear: set[str] = set()

    def add(self, effect: Effect) -> None:
        target, reach = effect.target, effect.reach
        if reach.is_shallow:
            removal = Effect(Kind.DELETE, target)
            found = (
                (x for x in self._all_of(removal) if is_folder(x[1])) if is_known(target) else ()
            )
            self.offers.append(Offer(found, SMALL))
        elif not is_known(target):
            self._add_unknown(effect)
        elif effect.kind == Kind.RISK and not (
            is_exact(target) and (reach.archive or reach.source)
        ):
            self._add_unclear(target, effect.loss)
        elif effect.kind == Kind.MOVE:  # the files live on, under another name
            self.offers.append(Offer(self._all_of(effect), RENAMED, is_whole=True))
        elif is_exact(target):
            self._add_one(effect, target, reach)
        elif SOME in target:
            self._add_some(effect)
        else:
            self._add_matches(effect, reach)

    def _add_one(self, effect: Effect, path: str, reach: Reach) -> None:
        status = status_of(path)
        if status is None:
            return
        if effect.kind == Kind.DELETE:
            if found := self._disk.find(path):
                self._remove(effect, found, reach)
            return
        for found in self._written(path, status, reach):
            if self._tally.is_spent_log(found):
                self.offers.append(Offer([found], LIKELY))
            elif not is_folder(found[1]):
                self._tally.require(found)
            elif reach.archive:
                self._unpack(found[0], reach)
            elif (effect.recursive or effect.kind == Kind.RISK) and not reach.replaces:
                self._fill(found[0], reach)

    def _written(self, path: str, status: os.stat_result, reach: Reach) -> Iterator[Found]:
        """Yield what a write changes. At a link, some programs follow it and others replace it."""
        if found := self._disk.find(path):
            yield found
        is_followed = stat.S_ISLNK(status.st_mode) and not reach.replaces
        if is_followed and (found := self._disk.find(os.path.realpath(path))):
            yield found

    def _remove(self, effect: Effect, top: Found, reach: Reach) -> None:
        if not effect.recursive:
            self._tally.require(top)
            return
        if not is_exact(reach.source):  # it becomes the mirror of what we cannot see
            risk = self._risk(top[0], GitLoss(FILES))
            self.offers.append(Offer(self._disk.tree(top), LIKELY, otherwise=risk))
            return
        for found in self._disk.tree(top, may_enter=reach.is_privileged, spared=reach.spared):
            twin = reach.source and status_of(reach.source + found[0][len(top[0]) :])
            if not twin or is_folder(twin) != is_folder(found[1]):
                self._tally.require(found)

    def _fill(self, folder: str, reach: Reach) -> None:
        """Add what a copy of a tree replaces in a folder: whatever has a twin in the source."""
        source = reach.source if is_exact(reach.source) else ""
        if reach.may_differ or not source:
            self._add_unclear(folder, GitLoss(FILES))
        twins: list[Found] = []
        pairs = [(source, folder)] if source else []
        while pairs:
            source, folder = pairs.pop()
            for entry in self._disk.visible(source):
                path = f"{folder}/{entry.name}"
                if (status := status_of(path)) is None:
                    continue
                if entry.is_dir() and os.path.isdir(path):
                    is_entered = not entry.is_symlink() or is_folder(status)
                    if is_entered and not self._disk.leaves_out(self._disk.real(path), True):
                        pairs.append((entry.path, path))
                    if is_folder(status):
                        continue
                theirs = status_of(entry.path)
                twins += self._replace(path, status, theirs.st_size if theirs else -1)
        self.offers.append(Offer(twins, LIKELY))

    def _unpack(self, folder: str, reach: Reach) -> None:
        from sigil_hook_cli.backups.planning.members import (
            members_of,  # its libraries are slow to load
        )

        if not any(self._disk.visible(folder)):
            return
        members = members_of(reach.archive) if is_exact(reach.archive) else None
        if members is None or reach.may_differ:
            self._add_unclear(folder, GitLoss(FILES))
        twins: list[Found] = []
        for name, size in members or ():
            names = [each for each in name.split("/") if each][reach.strips :]
            path = normalize("/".join([folder, *names]))
            if names and (status := status_of(path)):
                twins += self._replace(path, status, size)
        self.offers.append(Offer(twins, LIKELY))

    def _replace(self, path: str, status: os.stat_result, new_size: int) -> Iterator[Found]:
        """Require a file of a tree that is written over. Yield it if it may well stay the same."""
        for found in self._written(path, status, Reach()):
            if found[1].st_size == new_size:
                yield found
            else:
                self._tally.require(found)

    def _add_matches(self, effect: Effect, reach: Reach) -> None:
        from sigil_hook_cli.backups.planning.expansion import matches  # most targets are plain

        folder, _, name = effect.target.rpartition("/")
        if effect.kind == Kind.WRITE and is_exact(folder) and reach.source.endswith(f"/{name}"):
            # As in `cp a/* b`: the pattern picks among the source's names, not the target's.
            for source, _ in matches(self._disk, reach.source, in_temp_folders=True):
                path = folder + source[source.rindex("/") :]
                self._add_one(effect, path, reach._replace(source=source))
            if reach.may_differ:
                self.offers.append(Offer(self._all_of(effect), FEW))
            return
        doubtful = []
        unpaired = reach._replace(source=UNKNOWN) if reach.source else reach
        removed = "\0"
        for path, is_sure in matches(self._disk, effect.target):
            if not is_sure:
                doubtful.append(path)
            elif not path.startswith(removed):
                self._add_one(effect, path, unpaired)
                if effect.kind == Kind.DELETE and effect.recursive:
                    removed = f"{path}/"
        self.offers.append(Offer(self._whole(effect, doubtful), LIKELY))

    def _add_some(self, effect: Effect) -> None:
        """Add a target of which only some matches are hit, or none, such as `log-$(date).txt`."""
        is_one_name = effect.kind == Kind.WRITE and not has_wildcard(effect.target)
        if is_one_name and not has_wildcard(effect.reach.source):
            self.offers.append(Offer(self._all_of(effect), SMALL))
            return
        risk = self._risk(_known_folder(effect.target), GitLoss(FILES))
        if risk and effect.target.endswith(SOME_NAMES):  # as a search's results: any file at all
            self.offers.append(Offer(self._all_of(effect), SMALL, True, risk))
        else:
            self.offers.append(Offer(self._all_of(effect), LIKELY, otherwise=risk))

    def _add_unknown(self, effect: Effect) -> None:
        """Add a target with a gap that may hold anything, slashes too."""
        start, *_, end = re.split(f"[{UNKNOWN}{DOWNLOAD}]", effect.target)
        paths, is_placed = self._disk.paths, start.count("/") > 1
        folder = _known_folder(effect.target) if is_placed else paths.cwd
        # A target that is not among a program's arguments is a redirect's, or a library call's.
        is_redirect = effect.kind == Kind.WRITE and all(map(is_known, effect.program))
        if is_redirect or effect.reach.is_glance:
            name = end.rpartition("/")[2] if "/" in end else start.rpartition("/")[2] + STAR + end
            self.offers.append(Offer(self._all_of(effect, f"{folder}/{name}"), GLANCE))
            return
        loss = effect.loss if effect.kind == Kind.RISK else GitLoss(FILES)
        self._add_unclear(folder if is_placed or not paths.roots else paths.roots[0], loss)

    def _add_unclear(self, pattern: str, loss: GitLoss) -> None:
        """Add a place where anything may be hit: all of it if it is small, or else its work."""
        if pattern not in self._unclear:
            self._unclear.add(pattern)
            found = self._all_of(Effect(Kind.RISK, pattern, recursive=True))
            risk = self._risk(_known_folder(pattern), loss)
            if risk:
                self.offers.append(Offer(found, FEW, True, risk))
            else:
                self.offers.append(Offer(found, SMALL if os.path.isdir(pattern) else LIKELY))

    def _risk(self, folder: str, loss: GitLoss) -> Effect | None:
        """Return the RISK on a folder, unless it is neither the project's nor a repository's."""
        paths, folder = self._disk.paths, self._disk.real(folder) or "/"
        is_project = any(is_within(folder, root) for root in paths.roots)
        if os.path.isdir(folder) and (is_project or paths.repository_around(folder)):
            return Effect(Kind.RISK, folder, loss=loss)
        return None

    def _all_of(self, effect: Effect, pattern: str = "") -> Iterator[Found]:
        """Yield all that an effect may reach, or that it would at another target."""
        pattern = pattern or effect.target
        if is_exact(pattern):
            return self._whole(effect, [pattern])
        from sigil_hook_cli.backups.planning.expansion import matches

        return self._whole(effect, (path for path, _ in matches(self._disk, pattern)))

    def _whole(self, effect: Effect, paths: Iterable[str]) -> Iterator[Found]:
        reach, is_removal = effect.reach, effect.kind in (Kind.DELETE, Kind.MOVE)
        is_deep = effect.recursive and (is_removal or not reach.replaces)
        for path in paths:
            if status := status_of(path):
                for found in self._written(
                    path, status, Reach(replaces=True) if is_removal else reach
                ):
                    if is_deep:
                        yield from self._disk.tree(found, spared=() if is_removal else (".git",))
                    elif is_removal or not is_folder(found[1]):
                        yield found


def _known_folder(pattern: str) -> str:
    """Return the folder above a path's first gap or wildcard, or a plain path itself."""
    gap = re.search("[\ufdd0-\ufdef]", pattern)
    return pattern[: gap.start()].rpartition("/")[0] or "/" if gap else pattern
