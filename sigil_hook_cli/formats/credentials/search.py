"""Finds the credentials in a text."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from sigil_hook_cli.formats.credentials.rows import Shape
from sigil_hook_cli.formats.credentials.shapes import SHAPES

# A match spans at most so many of its own hints, so that time stays linear on any text.
_REACH = 12


class Found(NamedTuple):
    start: int  # of the secret part
    end: int
    shape: Shape
    lead: int  # where its prefix, or the text that gave it away, starts

    def is_token(self) -> bool:
        """Tell whether it names itself, and so cannot be a mistaken word of a command."""
        return self.shape.test is None


def _by_hint() -> dict[str, list[Shape]]:
    shapes: dict[str, list[Shape]] = {}
    for shape in SHAPES:
        for hint in shape.hints.split(","):
            shapes.setdefault(hint, []).append(shape)
    return shapes


_SHAPES = _by_hint()


def find(text: str) -> list[Found]:
    """Return the credentials, in no order. Several shapes may find the same one."""
    # Other letters can grow when they are lowered, which would move all that follows.
    lowered = text.encode("ascii", "replace").decode().lower()
    found: list[Found] = []
    for hint in [hint for hint in _SHAPES if hint in lowered]:
        places = list(_places(hint, lowered))
        for shape in _SHAPES[hint]:
            if any(word in lowered for word in shape.needs.split(",")):
                found += _matches(shape, text, places)
    return found


def _places(hint: str, lowered: str) -> Iterator[int]:
    place = -1
    while (place := lowered.find(hint, place + 1)) >= 0:
        yield place


def _matches(shape: Shape, text: str, places: list[int]) -> Iterator[Found]:
    pattern, end = _compiled(shape.pattern), 0
    for place, limit in itertools.zip_longest(places, places[_REACH:], fillvalue=len(text)):
        if place >= end and (match := pattern.match(text, place, limit)):
            start, stop = match.span(match.lastindex or 0)
            if shape.test is None or shape.test(text[start:stop]):
                end = stop  # a value that is none may still hold one, and is searched on
                yield Found(start, end, shape, place)


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
