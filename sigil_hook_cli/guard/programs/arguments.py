"""A program's arguments as most programs read them: any order, clusters and long forms."""

from collections.abc import Sequence
from typing import NamedTuple

_MIN_ABBREVIATION = 5  # "--rec"


class Arguments(NamedTuple):
    options: list[tuple[str, str]]  # in order; a switch has an empty value
    operands: list[str]
    after_dashes: list[str] | None  # the operands that followed "--"
    valued: list[str]  # known in full, so "--output" is not short for "--output-dir"

    def has(self, names: str) -> bool:
        """Whether any of these space-separated options is there, in full or abbreviated."""
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [
            value
            for name, value in self.options
            if name in wanted or (name not in self.valued and _abbreviates(name, wanted))
        ]


def split(args: Sequence[str], takes_value: str = "", *, in_order: bool = False) -> Arguments:
    """`takes_value` lists, with spaces between, the options that are followed by a value.

    With `in_order`, the options end at the first operand, as they do for a wrapper.
    """
    valued = takes_value.split()
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    words = iter(args)
    for word in words:
        if word == "--":
            rest = list(words)
            return Arguments(options, operands + rest, rest, valued)
        if not word.startswith("-") or word == "-":
            operands += [word, *words] if in_order else [word]
        elif word.startswith("--") or word in valued:
            name, equals, value = word.partition("=")
            options.append((name, next(words, "") if name in valued and not equals else value))
        else:
            for at, letter in enumerate(word[1:], 2):
                if f"-{letter}" in valued:
                    options.append((f"-{letter}", word[at:] or next(words, "")))
                    break
                options.append((f"-{letter}", ""))
    return Arguments(options, operands, None, valued)


def _abbreviates(name: str, wanted: list[str]) -> bool:
    return len(name) >= _MIN_ABBREVIATION and any(full.startswith(name) for full in wanted)
