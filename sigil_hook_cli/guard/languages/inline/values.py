"""What an expression in inline code may be worth."""

from collections.abc import Callable, Iterable
from itertools import islice, product
from typing import NamedTuple

from sigil_hook_cli.guard.effects import DOWNLOAD, SOME, UNKNOWN

MAX_CHOICES = 64
MAX_TEXT = 16_384  # so that doubling a string again and again stays cheap


class Name(NamedTuple):
    """A module or a function, by its dotted name."""

    dotted: str


class OneOf(NamedTuple):
    """Any of these, as a loop's variable is. The body of a loop is then read only once."""

    choices: list[str]


Value = str | Name | OneOf | list["Value"]


def texts(value: Value) -> list[str]:
    """Each text that it may be. A list stands for its items."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, OneOf):
        return value.choices
    if isinstance(value, Name):
        return [UNKNOWN]
    found = (text for item in value for text in ([UNKNOWN] if type(item) is list else texts(item)))
    return _capped(found)


def one_of(value: Value) -> Value:
    choices = texts(value) or [UNKNOWN]
    return choices[0] if len(choices) == 1 else OneOf(choices)


def combine(function: Callable[..., str], *values: Value) -> Value:
    """Apply a function of texts to each choice of the values."""
    results = (
        function(*choice) if sum(map(len, choice)) <= MAX_TEXT else UNKNOWN
        for choice in product(*map(texts, values))
    )
    return one_of(list(_capped(results)))


def concatenate(*values: Value) -> Value:
    lists = [value for value in values if isinstance(value, list)]
    if lists:
        items = [item for value in values for item in (value if type(value) is list else [UNKNOWN])]
        return items if len(items) <= MAX_CHOICES else UNKNOWN
    return combine(lambda *parts: "".join(parts), *values)


def narrowed(value: Value) -> Value:
    """A listing that a condition filters is some of the folder, not all of it."""
    return combine(lambda text: text[:-1] + SOME if text.endswith("/*") else text, value)


def is_download(value: Value) -> bool:
    return any(DOWNLOAD in text for text in texts(value))


def _capped(found: Iterable[str]) -> list[str]:
    first = list(islice(found, MAX_CHOICES + 1))
    return first if len(first) <= MAX_CHOICES else [*first[:MAX_CHOICES], UNKNOWN]
