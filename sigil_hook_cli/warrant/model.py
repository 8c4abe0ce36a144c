"""A parsed Warrant, and the error for a file that is not one."""

from typing import Any, NamedTuple

Version = tuple[int, int]


class WarrantError(Exception):
    """The file is not a valid Warrant. The problem may quote a short piece of it."""

    def __init__(self, line: int | None, problem: str) -> None:
        super().__init__(line, problem)
        self.line = line
        self.problem = problem

    def __str__(self) -> str:
        return self.problem if self.line is None else f"line {self.line}: {self.problem}"


class Line(NamedTuple):
    """A line that is neither blank nor a comment."""

    number: int
    block: str | None  # None in the preamble.
    key: str  # As written, or a custom rule's name. Empty for a heading and for ignored prose.
    value: str  # Trimmed, with its quotes and commas.
    text: str  # The whole line with its indentation, HTML comments blanked.


class Warrant(NamedTuple):
    policy: dict[str, Any]
    hash: str
    version: Version
    lines: tuple[Line, ...]
    source: bytes  # The bytes that were parsed.

    def line_of(self, block: str, key: str) -> int | None:
        """The first line that sets a key or custom rule. The key "" finds the block's heading."""
        numbers = (line.number for line in self.lines if line.block == block and line.key == key)
        return next(numbers, None)
