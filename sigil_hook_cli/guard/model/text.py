"""Text that is only partly known.

A value is a plain string. Where part of it cannot be known, a marker stands in for that part, so
the gap survives being joined, split, or parsed again by `eval`. Wildcards are markers too. That is
how quoting is kept: a plain `*` or `[` in a value is only ever that character.

The markers are Unicode's noncharacters, which are reserved for a program's own use. `unmarked`
takes them out of whatever comes from outside.
"""

import re

UNKNOWN = "\ufdd0"  # any text at all
DOWNLOAD = "\ufdd1"  # any text, and it came from the network
SOME = "\ufdd2"  # part of one name: no slash and not "..", such as a date or a process id
NONZERO = "\ufdd3"  # the exit status of a command that failed

STAR = "\ufdd4"  # the wildcard *
ONE = "\ufdd5"  # the wildcard ?
SET = "\ufdd6"  # the [ that opens a set of characters
ANY_DEPTH = STAR + STAR  # as a whole name in a path: any number of folders
SOME_NAMES = STAR + SOME  # as a whole name in a path: some of a folder's names, but not all
LISTED = "\ufdd8\ufdd9\ufdda\ufddb\ufddc\ufddd\ufdde\ufddf"  # see listed.py

_MARKER = re.compile("[\ufdd0-\ufdef]")  # readers keep a few more for their own use
_WILDCARDS = re.compile(r"[*?]|\[(?=[^/]{1,200}?\])")
_AS_WILDCARD = {"*": STAR, "?": ONE, "[": SET}
_SHOWN = str.maketrans(
    {UNKNOWN: "<unknown>", DOWNLOAD: "<download>", SOME: "<name>", NONZERO: "<status>"}
    | dict.fromkeys(LISTED, "")
)


class Rough(str):
    """Output of which only some lines may really be printed, as after a filter or a branch."""


class Assumed(str):
    """A variable's usual value, such as /bin/sh for $SHELL. No condition may rest on it."""


def unmarked(text: str) -> str:
    """Return outside text without anything that could be taken for a marker."""
    return text if text.isascii() else _MARKER.sub("\ufffd", text)


def is_exact(text: str) -> bool:
    """Return whether `text` stands for itself alone, with no gap and no wildcard."""
    return text.isascii() or _MARKER.search(text) is None


def is_known(text: str) -> bool:
    """Return whether `text` has no gap that could hold anything, such as a slash."""
    return UNKNOWN not in text and DOWNLOAD not in text


def has_wildcard(text: str) -> bool:
    return STAR in text or ONE in text or SET in text


def wild(text: str) -> str:
    """Turn `*`, `?` and `[...]` into wildcards, for a program that matches a pattern itself."""
    return _WILDCARDS.sub(lambda found: _AS_WILDCARD[found[0]], text)


def plain(text: str) -> str:
    """Turn wildcards back into their characters, as when a pattern matches no file."""
    return text if text.isascii() else text.replace(STAR, "*").replace(ONE, "?").replace(SET, "[")


def shown(text: str) -> str:
    """Return `text` as a person should read it."""
    return text if text.isascii() else plain(text).translate(_SHOWN)
