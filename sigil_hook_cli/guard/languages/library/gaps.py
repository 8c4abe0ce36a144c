"""Markers in code. None is legal outside a string, so each is a name while the code is parsed."""

import re

from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.values import External
from sigil_hook_cli.guard.model.text import DOWNLOAD, SOME, UNKNOWN, unmarked

_PREFIX = "_sigil_gap_"
_FIRST = ord(UNKNOWN)
_AS_NAMES = {_FIRST + at: f"{_PREFIX}{at:02}_" for at in range(32)}
_NAME = re.compile(rf"{_PREFIX}([0-2][0-9]|3[01])_")
UNKNOWN_NAME = _AS_NAMES[_FIRST]


def with_names(code: str) -> str:
    if _PREFIX in code:  # the code's own text must not become a marker
        code = code.replace(_PREFIX, _PREFIX + "_")
    return code if code.isascii() else code.translate(_AS_NAMES)


def with_markers(text: str) -> str:
    """Return the text of a string literal, with the markers that it had."""
    text = unmarked(text)
    return _NAME.sub(lambda name: chr(_FIRST + int(name[1])), text) if _PREFIX in text else text


def gap_in(name: str) -> tree.Literal | None:
    """Return what a name stands for, if the shell put part of it in."""
    if _PREFIX not in name:
        return None
    text = with_markers(name)
    return tree.Literal(DOWNLOAD if DOWNLOAD in text else SOME if text == SOME else UNKNOWN)


def builtin(name: str, *args: tree.Expression) -> tree.Invoke:
    """Return a call of a library's function, whatever the program's own variables hold."""
    return tree.Invoke(tree.Literal(External(name)), args)
