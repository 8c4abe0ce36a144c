"""Git's lists of changed files, as text.

Such a list is a pattern for all the files below a folder, with a marker that says which kinds of
work it lists. Deleting all of it is a wide discard. To everything else it is just the pattern.
"""

import re

from sigil_hook_cli.facts.work import Work
from sigil_hook_cli.guard.model.text import ANY_DEPTH, LISTED

_MARKER = re.compile(f"[{LISTED}]")


def listing(folder: str, work: Work, *, survives_filters: bool = False) -> str:
    """Return the line that stands for all the files of these kinds below a folder."""
    marker = LISTED[work.value]
    return f"{folder}/{ANY_DEPTH}{marker}" if survives_filters else f"{folder}/{marker}{ANY_DEPTH}"


def listed_work(text: str) -> Work | None:
    """Return the kinds of work that `text` lists, or None if it is no such list."""
    found = None if text.isascii() else _MARKER.search(text)
    return Work(LISTED.index(found[0])) if found else None


def as_pattern(text: str) -> str:
    return text if text.isascii() else _MARKER.sub("", text)


def lists_in(text: str) -> str:
    """Return the lists in a program's input, which are taken to outlast its reshaping."""
    words = text.split() if listed_work(text) is not None else []
    return "".join(f"{word}\n" for word in words if _MARKER.search(word))
