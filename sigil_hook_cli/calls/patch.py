"""The files that a patch in Codex's format would change.

Hosts parse it more loosely than its grammar says: an indented header counts, even in a body.
So whatever could be a header is taken for one. That only ever adds a path to authorize.
"""

import re

from sigil_hook_cli.calls.spellings import spellings
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject

MAX_PATHS = 1024
_SPACES = " \t\r\v\f\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
_SPACES += "".join(map(chr, range(0x2000, 0x200B)))
_TRIMMED = (_SPACES + "\x85", _SPACES + "\ufeff")  # by Rust, and by JavaScript
_VERBS = r"add\s+file|update\s+file|delete\s+file|move\s+file|move\s+to"
_HEADER = rf"(?i)[\s\ufeff]*\*\*\*\s*({_VERBS})\s*:(.*)"


def changes(text: object) -> list[JsonObject]:
    """List each path in a patch once, with its `operation`: add, update, delete or move."""
    if not isinstance(text, str):
        raise Denial(Code.INPUT_MALFORMED, "The call has no patch text.")
    found = dict.fromkeys(
        change
        for line in text.split("\n")
        if "***" in line and (header := re.match(_HEADER, line, re.DOTALL))
        for change in _changes_of(" ".join(header[1].lower().split()), header[2])
    )
    if not found or not all(path for _, path in found):
        message = "The patch names no file, or a header in it has no path."
        raise Denial(Code.INPUT_MALFORMED, message)
    if len(found) > MAX_PATHS:
        message = f"The patch changes {len(found):,} files; the limit is {MAX_PATHS:,}."
        raise Denial(Code.INPUT_OVERSIZE, message)
    return [{"operation": operation, "path": path} for operation, path in found]


def _changes_of(header: str, rest: str) -> list[tuple[str, str]]:
    if header != "move file":
        return [(header.split()[0], path) for path in _paths_in(rest)]
    old, _, new = rest.partition("->")
    moves = (("delete", old), ("move", new))
    return [(operation, path) for operation, text in moves for path in spellings(text.strip())]


def _paths_in(rest: str) -> list[str]:
    """Return each path that a host may read in the rest of a header.

    Hermes trims both ends. Codex and OpenClaw keep all but one of the leading spaces.
    """
    texts = [rest.strip(), *(rest.removeprefix(" ").rstrip(spaces) for spaces in _TRIMMED)]
    paths = [path for text in dict.fromkeys(texts) for path in spellings(text)]
    return paths + [f"./{path}" for path in paths if path.startswith("~")]  # Codex expands no ~
