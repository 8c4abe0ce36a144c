"""The questions that the verdict on a discard puts to git. Each raises GitFailed."""

import functools
import os
import posixpath
from collections.abc import Iterator, Sequence

from sigil_hook_cli.facts.git_process import GitFailed
from sigil_hook_cli.facts.history import stashes_in, submodules_of
from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.facts.rebuildable import is_by_product, is_rebuildable
from sigil_hook_cli.facts.refs import Refs
from sigil_hook_cli.facts.stakes import git_in, uncommitted_in
from sigil_hook_cli.facts.work import Work
from sigil_hook_cli.guard.model.steps import Discard, Status, Step, Verb, work_of
from sigil_hook_cli.guard.model.text import is_exact, plain
from sigil_hook_cli.guard.rules.playing import Entries, Entry, exact_part

_MAX_PATHSPECS = 200  # git compares each with each file
_WRITER = "a write"


class WorkTree:
    def __init__(self, paths: Resolver, root: str) -> None:
        self.root = root
        self.git = git_in(paths, root)
        self.exists = os.path.lexists(f"{root}/.git")  # or else the call makes the repository
        self._paths = paths
        self._written: Entries = {}

    def has(self, step: Step) -> bool:
        """Tell whether a step may concern this work tree."""
        return step.root is None or self._paths.real(step.root) == self.root

    def real(self, step: Step) -> Step:
        """Return a step with the symlinks above its paths followed."""
        paths = [self.real_path(path) for path in step.paths]
        if step.verb == Verb.WRITE:
            paths = [self.real_path(path, follows=True) for path in paths]
            paths = [path for path in paths if is_within(path, self.root)]
        return step._replace(paths=tuple(paths), excluded=tuple(map(self.real_path, step.excluded)))

    def real_path(self, path: str, *, follows: bool = False) -> str:
        start = exact_part(path)
        if start == path and not follows and not os.path.isdir(path):
            start = posixpath.dirname(path)
        return os.path.realpath(start) + path[len(start) :] if start.startswith("/") else path

    def entries(self, target: str, discard: Discard, work: Work, steps: Sequence[Step]) -> Entries:
        """Return the work that a discard, or a step before it, may concern."""
        self._written = self._as_written(
            [x for s in steps if s.verb == Verb.WRITE for x in s.paths]
        )
        if not self.exists:  # so all that is in the folder is untracked
            names = os.listdir(self.root) if os.path.isdir(self.root) else []
            return self._as_entries([f"{self.root}/{name}" for name in names], Status.UNTRACKED)
        own = [step for step in steps if step.root]
        for step in own:  # ignored files take long to list, so only if they are asked for
            work |= Work.EDITS | Work.UNTRACKED
            work |= work_of(step.status) if step.verb in (Verb.ADD, Verb.STASH) else Work(0)
        if discard.ignore_patterns:
            work |= Work.UNTRACKED | Work.IGNORED
        place = self.root if own else exact_part(target)
        found = uncommitted_in(self._paths, self.root, [place], work)
        edited, untracked, ignored = (self._own(files, discard) for files in found)
        entries = dict.fromkeys(edited, Entry(Status.STAGED | Status.UNSTAGED))
        if edited and (own or Status.EDITED not in discard.takes):
            entries |= {path: Entry(x) for path, x in self._statuses(edited) if path in entries}
        others = self._as_entries(untracked, Status.UNTRACKED)
        others |= self._as_entries(ignored, Status.IGNORED)
        pathspecs = [target, *discard.excluded, *(x for s in own for x in s.paths + s.excluded)]
        return entries | self._in_detail(others, pathspecs, discard)

    def _own(self, files: list[str], discard: Discard) -> list[str]:
        """Return the files that are in no submodule, unless git is set to enter those."""
        starts = self._submodules if files else ()
        own = [path for path in files if not path.startswith(starts)]
        if len(own) < len(files) and discard.takes & Status.EDITED:
            values = self.git.run("config", "--type=bool", "--get-all", "submodule.recurse")
            if values.split()[-2:-1] == [b"true"]:  # the last is our own
                return files
        return own

    @functools.cached_property
    def _submodules(self) -> tuple[str, ...]:
        return tuple(f"{each.root}/" for each in submodules_of(self.git))

    def can_stash(self, path: str) -> bool:
        """Tell whether `git stash -u` would take an edited or untracked file."""
        is_repository = os.path.lexists(f"{path}/.git")
        return self.exists and not is_repository and not path.startswith(self._submodules)

    def _as_entries(self, paths: list[str], status: Status) -> Entries:
        return {x: Entry(status, os.path.isdir(x) and not os.path.islink(x)) for x in paths}

    def _statuses(self, edited: list[str]) -> Iterator[tuple[str, Status]]:
        options = ("--porcelain", "--no-renames", "--untracked-files=no")
        for line in self._lines("status", *options, *self._among(edited)):
            staged, unstaged = line[0], line[1]
            status = Status.NONE if unstaged in " D" else Status.UNSTAGED
            status |= {" ": Status.NONE, "A": Status.INDEX}.get(staged, Status.STAGED)
            is_conflict = "U" in line[:2] or line[:2] in ("AA", "DD")
            if status:
                yield f"{self.root}/{line[3:]}", Status.CONFLICT if is_conflict else status

    def _in_detail(self, entries: Entries, pathspecs: list[str], discard: Discard) -> Entries:
        """Return entries with the files in place of each folder that a pathspec cuts through."""

        def is_cut(folder: str, pathspec: str) -> bool:
            is_pattern = not is_exact(pathspec) and is_within(folder, exact_part(pathspec))
            return is_pattern or pathspec.startswith(f"{folder}/")

        cut = [
            x for x, e in entries.items() if e.is_folder and any(is_cut(x, p) for p in pathspecs)
        ]
        for status in (Status.UNTRACKED, Status.IGNORED):
            folders = [path for path in cut if entries[path].status == status]
            if not folders or status == discard.takes == Status.IGNORED:
                continue  # `git clean -X` takes such a folder whole
            options = ["--exclude-standard"] * (status == Status.UNTRACKED)
            files = self.others_in(folders, *options)
            entries = {path: entry for path, entry in entries.items() if path not in folders}
            entries |= self._as_entries(files, status)
            cut = [path for path in cut if path not in folders]
        return entries

    def others_in(self, places: list[str], *options: str) -> list[str]:
        """Return the files at or below these places that git does not track."""
        starts = tuple(f"{place}/" for place in places)
        names = self._lines("ls-files", "--others", *options, *self._among(places))
        files = [f"{self.root}/{name.rstrip('/')}" for name in names]
        return [path for path in files if f"{path}/".startswith(starts)]

    def cleaned(self, places: list[str], discard: Discard) -> set[str]:
        """Return what `git clean` with patterns of its own would remove, and the folders above."""
        options = [f"--exclude={plain(pattern)}" for pattern in discard.ignore_patterns]
        options += ["--exclude-standard"] * (discard.takes in (Status.UNTRACKED, Status.IGNORED))
        options += ["--ignored"] * (discard.takes == Status.IGNORED)
        found: set[str] = set()
        for path in self.others_in(places, *options):
            while path not in found and path != self.root:
                found.add(path)
                path = posixpath.dirname(path)
        return found

    def only_in(self, revision: str) -> Iterator[tuple[str, str]]:
        """Yield each file that a commit has and the index lacks, with its object's name."""
        try:
            if Refs(self.git).is_head(revision):
                return
            fields = self._lines("diff-index", "--cached", "--diff-filter=D", revision, "--")
        except GitFailed:  # it is not here yet, so the backup has what may be in its way
            return
        for about, name in zip(fields[::2], fields[1::2], strict=True):
            yield f"{self.root}/{name}", about.split()[2]

    def stash_count(self) -> int:
        return stashes_in(self.git) if self.exists else 0

    def stashed(self, number: int) -> Entries:
        stash = f"refs/stash@{{{number}}}"
        edited = self._lines("diff-tree", "-r", "--name-only", f"{stash}^", stash, "--")
        entries = {f"{self.root}/{name}": Entry(Status.STAGED) for name in edited}
        if self.git.run("rev-list", "-1", "--ignore-missing", f"{stash}^3", "--"):
            for name in self._lines("ls-tree", "-r", "--name-only", f"{stash}^3"):
                entries[f"{self.root}/{name}"] = Entry(Status.UNTRACKED)
        return entries

    def written(self, paths: Sequence[str]) -> Entries:
        return {x: self._written[x] for x in map(self._place_of, paths) if x in self._written}

    def _place_of(self, written: str) -> str:
        return written if is_exact(written) else exact_part(written)

    def _as_written(self, targets: list[str]) -> Entries:
        """Return what files would be once they are written. The rebuildable are left out."""
        own = f"{self.root}/.git"
        places = [x for x in dict.fromkeys(map(self._place_of, targets)) if not is_within(x, own)]
        places = [x for x in places if not is_rebuildable(x, self.git.home)]
        if not places or not self.exists:
            return {}
        names = self._lines("ls-files", *self._among(places))
        tracked = {f"{self.root}/{name}" for name in names}
        ignored = self._ignored([path for path in places if path not in tracked])
        entries = {}
        for path in places:
            is_folder = os.path.isdir(path)
            if path in ignored:
                status = Status.NONE if is_by_product(path) else Status.IGNORED
            elif is_folder:
                status = Status.UNSTAGED | Status.UNTRACKED
            else:
                status = Status.UNSTAGED if path in tracked else Status.UNTRACKED
            entries[path] = Entry(status, is_folder, _WRITER)
        return entries

    def _ignored(self, paths: list[str]) -> set[str]:
        names = b"".join(os.fsencode(path) + b"\0" for path in paths)
        try:
            output = self.git.run("check-ignore", "-z", "--stdin", stdin=names) if names else b""
        except GitFailed:  # as it does when none is ignored
            return set()
        return set(os.fsdecode(output).split("\0"))

    def _among(self, paths: list[str]) -> list[str]:
        return ["--", *paths] if len(paths) <= _MAX_PATHSPECS else []

    def _lines(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(self.git.run(command, "-z", *arguments)).split("\0")[:-1]
