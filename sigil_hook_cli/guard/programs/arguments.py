"""A program's arguments, read as that program reads them.

A row declares its options in one string. Spellings of one option are joined by `|`, and a suffix
says what follows it:

    -f|--force        a switch
    -e|--exclude=     a value, attached or in the next word
    -i|--in-place=?   a value only if it is attached, as in `-i.bak` or `--in-place=.bak`
    --arg==           two values, of which the last is kept

An option that is not declared is taken for a switch.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from sigil_hook_cli.guard.model.text import is_exact


class _Option(NamedTuple):
    name: str  # its first spelling
    takes: str = ""  # the suffix


class _Declared(dict[str, _Option]):
    """A program's options, by each of their spellings."""

    def __init__(self) -> None:
        self._asked: dict[str, frozenset[str]] = {}  # rows ask the same few questions each time

    def first_spellings(self, names: str) -> frozenset[str]:
        if names not in self._asked:
            found = (self[name].name if name in self else name for name in names.split())
            self._asked[names] = frozenset(found)
        return self._asked[names]


class Arguments(NamedTuple):
    options: list[tuple[str, str]]  # in order, by their first spellings; a switch has ""
    operands: list[str]
    after_dashes: list[str] | None  # the operands that followed "--"
    declared: _Declared

    def has(self, names: str) -> bool:
        """Return whether any of these space-separated options was given, in any spelling."""
        return bool(self.options) and bool(self.values(names))

    def values(self, names: str) -> list[str]:
        wanted = self.declared.first_spellings(names)
        return [value for name, value in self.options if name in wanted]

    def last(self, names: str) -> str | None:
        """Return the value that counts when only one can."""
        return next(reversed(self.values(names)), None)


class Options:
    """One program's options, and its way of reading them.

    in_order: the options end at the first operand, as they do for a wrapper.
    abbreviates: a long option may be cut to any start that no other declared one has. So declare
        every option that is the start of another, such as `--force` with `--force-with-lease`.
    negates: `--no-force` takes back an earlier `--force`, as in git.
    clusters: `-rf` is `-r -f`. Without it, one dash or two start a long option, as in Go programs.
    """

    def __init__(
        self,
        declaration: str = "",
        *,
        in_order: bool = False,
        abbreviates: bool = False,
        negates: bool = False,
        clusters: bool = True,
    ) -> None:
        self._declaration = declaration
        self._in_order = in_order
        self._abbreviates = abbreviates
        self._negates = negates
        self._clusters = clusters

    @cached_property
    def _declared(self) -> _Declared:
        declared = _Declared()
        for entry in self._declaration.split():
            spellings, equals, rest = entry.partition("=")
            names = spellings.split("|")
            declared.update(dict.fromkeys(names, _Option(names[0], equals + rest)))
        return declared

    def read(self, args: Sequence[str]) -> Arguments:
        options: list[tuple[str, str]] = []
        operands: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                rest = list(words)
                return Arguments(options, operands + rest, rest, self._declared)
            if not word.startswith("-") or word == "-":
                operands += [word, *words] if self._in_order else [word]
            else:
                self._read_option(word, words, options)
        return Arguments(options, operands, None, self._declared)

    def in_sequence(self, args: Sequence[str]) -> list[tuple[str, str]]:
        """Return options and operands as they follow one another. An operand's name is ""."""
        found: list[tuple[str, str]] = []
        words = iter(args)
        for word in words:
            if word == "--":
                found += [("", operand) for operand in words]
            elif not word.startswith("-") or word == "-":
                found.append(("", word))
            else:
                self._read_option(word, words, found)
        return found

    def asks_for_help(self, args: Sequence[str]) -> bool:
        """Return whether `--help` or `--version` comes before the first operand.

        After an operand, the BSD programs of macOS take it for one more file and carry on.
        """
        if "--help" not in args and "--version" not in args:
            return False
        names = (name for name, _ in self.in_sequence(args))
        return not {"--help", "--version"}.isdisjoint(takewhile(bool, names))

    def _read_option(self, word: str, words: Iterator[str], options: list[tuple[str, str]]) -> None:
        if word.startswith("--") or not self._clusters or self._is_whole(word):
            self._read_long(word, words, options)
        else:
            self._read_cluster(word, words, options)

    def _is_whole(self, word: str) -> bool:
        """Return whether `word` is a long option with one dash, such as screen's `-Logfile`."""
        name = word.partition("=")[0]
        return len(name) > 2 and name in self._declared

    def _read_long(self, word: str, words: Iterator[str], options: list[tuple[str, str]]) -> None:
        name, equals, value = word.partition("=")
        option = self._find(name)
        if option is None and self._negates and name.startswith("--no-"):
            negated = self._find("--" + name.removeprefix("--no-")) or _Option(f"--{name[5:]}")
            options[:] = [given for given in options if given[0] != negated.name]
        option = option or _Option(name)
        options.append((option.name, value if equals else _value(option, words)))

    def _read_cluster(
        self, word: str, words: Iterator[str], options: list[tuple[str, str]]
    ) -> None:
        for at, letter in enumerate(word[1:], 2):
            option = self._declared.get(f"-{letter}")
            if option and option.takes:
                options.append((option.name, word[at:] or _value(option, words)))
                return
            options.append((option.name if option else f"-{letter}", ""))

    def _find(self, name: str) -> _Option | None:
        declared = self._declared
        if not self._clusters:
            bare = name.lstrip("-")
            return declared.get(f"-{bare}") or declared.get(f"--{bare}")
        if name in declared or not self._abbreviates or not is_exact(name):
            return declared.get(name)
        found = {option for spelling, option in declared.items() if spelling.startswith(name)}
        return found.pop() if len(found) == 1 else None


def gnu(declaration: str = "") -> Options:
    """Return the options of a program that uses `getopt_long`, which takes abbreviations."""
    return Options(declaration, abbreviates=True)


def _value(option: _Option, words: Iterator[str]) -> str:
    if option.takes == "==":
        next(words, "")
    return next(words, "") if option.takes in ("=", "==") else ""
