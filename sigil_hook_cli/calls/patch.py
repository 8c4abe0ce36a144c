"""The files that a patch in Codex's format would change.

Hosts parse it more loosely than its grammar says: an indented header counts, even in a body.
So whatever could be a header is taken for one. That only ever adds a path to authorize.
"""

import re

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.verdicts import Denial

MAX_PATHS = 1024
_HEADER = r"(?i)\*\*\*\s*(add\s+file|update\s+file|delete\s+file|move\s+file|move\s+to)\s*:(.*)"


def changes(text: object) -> list[JsonObject]:
    """Each path once, with its `operation`: add, update, delete or move."""
    if not isinstance(text, str):
        raise Denial("SIGIL_INPUT_MALFORMED", "The call has no patch text.")
    found = dict.fromkeys(
        change
        for line in text.split("\n")
        if "***" in line and (header := re.match(_HEADER, line.strip(), re.DOTALL))
        for change in _changes_of(" ".join(header[1].lower().split()), header[2])
    )
    if not found or not all(path for _, path in found):
        message = "The patch names no file, or a header in it has no path."
        raise Denial("SIGIL_INPUT_MALFORMED", message)
    if len(found) > MAX_PATHS:
        message = f"The patch changes {len(found):,} files; the limit is {MAX_PATHS:,}."
        raise Denial("SIGIL_INPUT_OVERSIZE", message)
    return [{"operation": operation, "path": path} for operation, path in found]


def _changes_of(header: str, rest: str) -> list[tuple[str, str]]:
    if header != "move file":
        return [(header.split()[0], rest.strip())]
    old, _, new = rest.partition("->")
    return [("delete", old.strip()), ("move", new.strip())]
