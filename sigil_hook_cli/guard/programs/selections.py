"""The files that a search by name or path selects, written as paths with wildcards.

No folder is listed. `root/**` stands for everything below a root, and `root/**/*.log` for what a
name picks out. Such programs differ from the shell in one way that matters: their `*` also matches
a leading dot. So the hidden names that the rules care about are tried one by one.
"""

import posixpath
import re
from typing import NamedTuple

from sigil_hook_cli.guard.model.patterns import matches
from sigil_hook_cli.guard.model.text import ANY_DEPTH, ONE, SET, SOME_NAMES, STAR, plain
from sigil_hook_cli.guard.programs.on_disk import exists
from sigil_hook_cli.guard.programs.run import Run

_HIDDEN_FOLDERS = (".git", ".ssh", ".aws", ".claude", ".codex", ".config")
_HIDDEN_FILES = (".env", ".env.local", ".env.production", ".netrc", ".npmrc")
_START_UP_FILES = (".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshenv", ".zshrc")
HIDDEN = frozenset(_HIDDEN_FOLDERS + _HIDDEN_FILES + _START_UP_FILES)
_IN_ANY_PROJECT = (".git", ".env")
_MAX_PATTERN = 255


class Selection(NamedTuple):
    """The files that pass some tests. Without any, it is all of them."""

    name: str = ""  # a pattern for the last name
    path: str = ""  # a pattern for the whole path, in which * matches slashes too
    is_narrowed: bool = False  # by a test that few files pass, and that no pattern can express
    kind: str = ""  # "f" for files alone, "d" for folders
    spared: frozenset[str] = frozenset()  # the names in HIDDEN that are known to fail a test

    def named(self, pattern: str) -> "Selection":
        if _is_sweep(pattern):
            return self
        return self._replace(name=self.name or pattern).sparing(HIDDEN - hidden_matches(pattern))

    def at(self, pattern: str) -> "Selection":
        return self if _is_sweep(pattern.removeprefix("./")) else self._replace(path=pattern)

    def sparing(self, names: frozenset[str]) -> "Selection":
        return self._replace(spared=self.spared | names)

    def below(self, run: Run, root: str, *, is_deep: bool = True) -> list[str]:
        """Return the selected paths below `root`, or only those directly in it."""
        root = root.rstrip("/") if root else "."
        everything = f"{root}/{ANY_DEPTH if is_deep else STAR}"
        name = self.name or (SOME_NAMES if self.is_narrowed else "")
        found = []
        places = self._places(root)
        for place in dict.fromkeys([*places, *map(_across_folders, places)]) or [everything]:
            folder, _, last = place.rpartition("/")
            if name and last == ANY_DEPTH:
                found.append(f"{place}/{name}")
            else:
                found.append(f"{folder}/{name}" if name and last == STAR else place)
        return found + self._hidden_in(run, root)

    def _places(self, root: str) -> list[str]:
        pattern = self.path
        if pattern.endswith(f"/{STAR}"):
            pattern += STAR
        if not pattern or pattern.startswith(f"{root}/") or pattern == root:
            return [pattern] if pattern else []
        rest = pattern.removeprefix(f"{STAR}/").removeprefix("./")
        if _is_sweep(rest) or rest.startswith("/"):  # it says nothing of what is below this root
            return [f"{root}/{ANY_DEPTH}"] if _is_sweep(rest) else [rest]
        return [f"{root}/{ANY_DEPTH}/{rest}", f"{root}/{rest}"]

    def _hidden_in(self, run: Run, root: str) -> list[str]:
        """Return the hidden entries of `root` that pass, and that a shell's pattern would miss."""
        if self.is_narrowed or not (self.path or self.name.startswith((STAR, ONE, SET))):
            return []
        found = []
        for name in sorted(HIDDEN - self.spared):
            path, is_folder = f"{root}/{name}", name in _HIDDEN_FOLDERS
            if self.path and not (len(self.path) <= _MAX_PATTERN and matches(self.path, path)):
                continue
            is_project = run.path(root) == run.process.trace.paths.project
            if not ((is_project and name in _IN_ANY_PROJECT) or exists(run, path)):
                continue
            if self.kind != ("f" if is_folder else "d"):
                found.append(path)
            if is_folder and not self.name and self.path.endswith(STAR):
                found.append(f"{path}/{ANY_DEPTH}")
        return found


def _across_folders(place: str) -> str:
    """Return a pattern for what else fits a whole path's, in which `*` matches slashes too."""
    *folders, last = place.split("/")
    names = [ANY_DEPTH if name == STAR else name for name in folders]
    if last in (STAR, ANY_DEPTH):
        return "/".join([*names, last])
    if last.startswith(STAR) and names[-1:] != [ANY_DEPTH]:
        names.append(ANY_DEPTH)
    return "/".join([*names, last, *[ANY_DEPTH] * last.endswith(STAR)])


def hidden_matches(pattern: str) -> frozenset[str]:
    """Return the names in HIDDEN that fit a pattern for one name."""
    if len(pattern) > _MAX_PATTERN:
        return frozenset()
    # Most patterns end in an extension, which settles it without compiling them.
    ending = "" if SET in pattern else pattern.replace(ONE, STAR).rpartition(STAR)[2]
    return frozenset(name for name in HIDDEN if name.endswith(ending) and matches(pattern, name))


def _is_sweep(pattern: str) -> bool:
    """Return whether a pattern lets nearly every name through, as `*` and `*.*` do."""
    return pattern == f"{STAR}.{STAR}" or (STAR in pattern and not pattern.strip(f"{STAR}{ONE}/"))


def as_wildcards(regex: str, *, is_whole: bool) -> str | None:
    """Return a simple regular expression as a pattern, or None if it is more than that.

    Unless it must match the whole text, it may match anywhere that its anchors allow.
    """
    regex = plain(regex)
    body = regex.removeprefix("^").removesuffix("$")
    pieces = re.findall(r"\.[*+]?|\\[.\-/]|[\w/ ~-]", body)
    if sum(map(len, pieces)) != len(body):
        return None
    wildcards = {".*": STAR, ".+": STAR, ".": ONE}
    start = "" if is_whole or regex.startswith("^") else STAR
    end = "" if is_whole or regex.endswith("$") else STAR
    pattern = start + "".join(wildcards.get(piece, piece[-1]) for piece in pieces) + end
    return re.sub(f"{STAR}+", STAR, pattern)


def some_of(names: str) -> str:
    """Return a list of paths after a filter: no longer all that a bare wildcard stands for."""
    if STAR not in names:
        return names
    names = re.sub(f"{ANY_DEPTH}(?![^\n])", f"{ANY_DEPTH}/{SOME_NAMES}", names)
    return re.sub(f"(?<![^/\n]){STAR}(?![^\n])", SOME_NAMES, names)


def filled(run: Run, word: str, placeholder: str, path: str) -> str:
    """Return a word of a command with a found path in place of each placeholder."""
    run.spend(word.count(placeholder) * len(path) // 64)
    return word.replace(placeholder, path)


def last_name(path: str) -> str:
    """Return the last name of a selected path. All that `**` stands for have some name."""
    name = posixpath.basename(path.rstrip("/"))
    return SOME_NAMES if name == ANY_DEPTH else name
