"""`find`: which files reach each of its actions.

find's expression is evaluated as find does it, from left to right, but over selections of files
in place of single files. Each test splits the selections that reach it into those that pass and
those that fail, and each action is applied to whatever reaches it.
"""

import posixpath
import re
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from sigil_hook_cli.guard.model.budget import Unreadable
from sigil_hook_cli.guard.model.patterns import matches
from sigil_hook_cli.guard.model.text import SOME, STAR, UNKNOWN, Rough, has_wildcard, wild
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.selections import (
    Selection,
    as_wildcards,
    filled,
    hidden_matches,
    last_name,
)

_MAX_NESTING = 48
_COMMANDS = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTS = ("-ls", "-print", "-print0", "-printf")
_PRINTS_TO_FILE = ("-fls", "-fprint", "-fprint0", "-fprintf")
_PATHS = ("-path", "-ipath", "-wholename", "-iwholename")
# An age, a size or an owner is not among these: most of a project may well pass such a test.
_FEW_PASS = ("-empty", "-ilname", "-inum", "-lname", "-samefile", "-xattrname")
_ALWAYS_TRUE = """-d -daystart -depth -follow -ignore_readdir_race -maxdepth -mindepth -mount
-noignore_readdir_race -noleaf -nowarn -prune -regextype -true -warn -xdev"""
_TAKE_A_VALUE = """-amin -anewer -atime -Bmin -Bnewer -Btime -cmin -cnewer -context -ctime
-files0-from -flags -fls -fprint -fprint0 -fstype -gid -group -ilname -iname -inum -ipath -iregex
-iwholename -links -lname -maxdepth -mindepth -mmin -mnewer -mtime -name -path -perm -printf -regex
-regextype -samefile -size -type -uid -used -user -wholename -xattrname -xtype"""

Selections = list[Selection]
Split = tuple[Selections, Selections]  # those that pass, and those that fail


class _Action(NamedTuple):
    name: str
    args: list[str]
    selections: Selections


class _Expression:
    """One expression of find, evaluated as it is parsed."""

    def __init__(self, run: Run, words: Sequence[str]) -> None:
        self.actions: list[_Action] = []
        self.options: dict[str, str] = {}  # they hold for the whole search, wherever they stand
        self._run = run
        self._words = deque(words)
        self._nesting = 0
        passed: Selections = []
        while self._words:
            passed += self._list([Selection()])[0]
            self._take(")")
        if not self.actions:
            self.actions.append(_Action("-print", [], passed if words else [Selection()]))

    def _take(self, *wanted: str) -> bool:
        if self._words and self._words[0] in wanted:
            return bool(self._words.popleft())
        return False

    def _list(self, reaching: Selections) -> Split:
        split = self._or(reaching)
        while self._take(","):
            split = self._or(reaching)
        return split

    def _or(self, reaching: Selections) -> Split:
        passed, failed = self._and(reaching)
        while self._take("-o", "-or"):
            more, failed = self._and(failed)
            passed = self._union(passed, more)
        return passed, failed

    def _and(self, passed: Selections) -> Split:
        failed: Selections = []
        while self._words and self._words[0] not in ("-o", "-or", ",", ")"):
            if not self._take("-a", "-and"):
                passed, more = self._term(passed)
                failed = self._union(failed, more)
        return passed, failed

    def _term(self, reaching: Selections) -> Split:
        is_negated = False
        while self._take("!", "-not"):
            is_negated = not is_negated
        if self._take("("):
            self._nesting += 1
            if self._nesting > _MAX_NESTING:
                raise Unreadable("the expression of find is nested too deeply")
            passed, failed = self._list(reaching)
            self._nesting -= 1
            self._take(")")
        else:
            passed, failed = self._primary(reaching) if self._words else (reaching, reaching)
        return (failed, passed) if is_negated else (passed, failed)

    def _primary(self, reaching: Selections) -> Split:
        name = self._words.popleft()
        args = self._arguments_of(name)
        if name in (*_COMMANDS, *_PRINTS, *_PRINTS_TO_FILE, "-delete"):
            self.actions.append(_Action(name, args, reaching))
            return reaching, reaching if name in _COMMANDS else []
        value = args[0] if args else ""
        if name in ("-files0-from", "-maxdepth", "-mindepth", "-help", "--help", "--version"):
            self.options[name] = value
        if name in _ALWAYS_TRUE.split() and not (name == "-depth" and args):
            return reaching, []
        if name == "-false":
            return [], reaching
        splits = [_test(selection, name, value) for selection in reaching]
        return [passed for passed, _ in splits], [failed for _, failed in splits]

    def _arguments_of(self, name: str) -> list[str]:
        words = self._words
        args: list[str] = []
        if name in _COMMANDS:
            while words and not self._take(";") and not (args[-1:] == ["{}"] and self._take("+")):
                args.append(words.popleft())
            return args
        has_value = name in _TAKE_A_VALUE.split() or name.startswith("-newer")
        if name == "-depth" and words:  # BSD's is also a test, with a number
            has_value = words[0].lstrip("+-").isdigit()
        count = 2 if name == "-fprintf" else int(has_value)
        return [words.popleft() for _ in range(min(count, len(words)))]

    def _union(self, first: Selections, second: Selections) -> Selections:
        self._run.spend((len(first) + len(second)) // 2)
        return list(dict.fromkeys(first + second))


def _test(selection: Selection, name: str, value: str) -> tuple[Selection, Selection]:
    """Return the part of a selection that passes one test, and the part that fails."""
    if name.startswith("-i"):  # the names that matter are in lower case
        value = value if value.startswith("/") else value.lower()
    if name in ("-name", "-iname"):
        return selection.named(wild(value)), selection.sparing(hidden_matches(wild(value)))
    if name in (*_PATHS, "-regex", "-iregex"):
        pattern = wild(value) if name in _PATHS else as_wildcards(value, is_whole=True)
        if pattern is None:
            return selection._replace(is_narrowed=True), selection
        rest = pattern.removeprefix("./").removeprefix(f"{STAR}/")
        return selection.at(pattern), selection.sparing(hidden_matches(rest))
    if name in ("-type", "-xtype") and value in ("d", "f"):
        return selection._replace(kind=value), selection
    is_rare_type = name in ("-type", "-xtype") and {*value} <= {*"bclpsw,"}
    is_empty = name == "-size" and value in ("0", "0c", "-1", "-1c")
    if name in _FEW_PASS or is_rare_type or is_empty:
        return selection._replace(is_narrowed=True), selection
    return selection, selection


def _find(run: Run) -> str | None:
    roots, words = _roots_and_expression(run.args)
    expression = _Expression(run, words)
    if expression.options.keys() & {"-help", "--help", "--version"}:
        return None
    if "-files0-from" in expression.options:
        roots = [UNKNOWN]
    output = []
    for action in expression.actions:
        selections = action.selections
        if action.name == "-delete":  # it removes no folder that still holds something
            selections = [each._replace(kind=each.kind or "f") for each in selections]
        found = [
            path
            for root in roots
            for selection in selections
            for path in _found(run, root, selection, expression.options)
        ]
        output.append(_act(run, action, list(dict.fromkeys(found))))
    return Rough("".join(output))


def _roots_and_expression(args: Sequence[str]) -> tuple[list[str], Sequence[str]]:
    words = deque(args)
    roots = []
    while words and re.fullmatch(r"-[dEHLPsxX]*[Df]?|-O\d*|--", words[0]):
        option = words.popleft()
        if option.endswith(("D", "f")) and words:
            value = words.popleft()
            roots += [value] if option.endswith("f") else []
    while words and not words[0].startswith("-") and words[0] not in ("(", "!"):
        roots.append(words.popleft())
    return roots or ["."], list(words)


def _found(run: Run, root: str, selection: Selection, options: dict[str, str]) -> list[str]:
    run.spend(1)
    depth, name = options.get("-maxdepth"), posixpath.basename(root.rstrip("/"))
    if depth == "0":
        return [root]
    found = selection.below(run, root, is_deep=depth != "1")
    if options.get("-mindepth", "0") != "0" or name in ("", ".", "..") or has_wildcard(name):
        return found
    # The root is tested like any other file. That matters if it is picked by name, or is no folder.
    if selection.name:
        is_found = selection.kind != "f" or not run.process.is_folder(root)
        is_found = matches(selection.name, name) and is_found and not selection.path
    else:
        is_found = "." in name and selection.kind != "d" and not selection.path
        is_found = is_found and not run.process.is_folder(root)
    return [root, *found] if is_found and not selection.is_narrowed else found


def _act(run: Run, action: _Action, paths: list[str]) -> str:
    """Apply one action to the paths that reach it, and return what it prints."""
    name, args = action.name, action.args
    if name == "-delete":
        for path in paths:
            run.deletes(path)
        return ""
    if name in _COMMANDS:
        return "".join(_execute(run, args, path, is_beside=name.endswith("dir")) for path in paths)
    if name.endswith("printf") and args:
        text = "".join(_formatted(run, args[-1], path) for path in paths)
    else:
        text = "".join(f"{path}\n" for path in paths)
    if name in _PRINTS_TO_FILE and args:
        run.writes(args[0], text)
        return ""
    return text


def _execute(run: Run, argv: list[str], path: str, *, is_beside: bool) -> str:
    if is_beside:
        path = run.path(path)
        run = run.within(posixpath.dirname(path) or UNKNOWN)
    return run.execute([filled(run, word, "{}", path) for word in argv], stdin="")


def _formatted(run: Run, template: str, path: str) -> str:
    run.spend(template.count("%") * (1 + len(path) // 64))
    parts = {"%p": path, "%P": path.removeprefix("./"), "%f": last_name(path)}
    parts |= {"%h": posixpath.dirname(path), "\\n": "\n", "\\t": "\t", "\\0": "\n", "%%": "%"}
    return re.sub(r"%[ABCT]?.|\\.", lambda found: parts.get(found[0], SOME), template)


PROGRAMS: dict[str, Program] = {"find": _find}
