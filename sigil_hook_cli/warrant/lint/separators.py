"""Lists whose entries run together. Whether a space is a mistake depends on what is listed."""

import re

from sigil_hook_cli.warrant.js_text import unquote
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.model import Line
from sigil_hook_cli.warrant.plain import PROGRAMS
from sigil_hook_cli.warrant.readers import entries

PROFILES = ("repository", "filesystem", "git", "database")

_PATH_KEYS = ("file_write.blocked_paths", "blocked_paths", "roots", "write_roots", "read_roots")
_SHELL_WORDS = ("do", "done", "then", "fi", "else", "esac")

KEPT_QUOTES = LintFinding(
    "error",
    "quotes",
    "quotes are not removed here, so they become part of the value",
    "remove them",
)
_RUN_TOGETHER = LintFinding(
    "error",
    "separator",
    "entries separated by spaces or semicolons are read as one long entry",
    "put commas between them, or straight quotes around what is really one entry",
)
_DASH = LintFinding(
    "error",
    "smart-quotes",
    "an editor turned an option's hyphens into a typographic dash, so the entry never matches",
    "retype it with - or --",
)
_EMPTY = LintFinding(
    "warning", "empty-list", "the list is empty", "write its entries on this line, or remove it"
)


def in_list(line: Line) -> LintFinding | None:
    parts = [entry for entry in entries(line.value) if entry]
    if not parts:
        return _EMPTY
    bare = [entry for entry in parts if unquote(entry) == entry]
    if line.block in PROFILES and len(bare) < len(parts):
        return KEPT_QUOTES
    for entry in bare:
        if entry.startswith(("# ", "// ")):
            break
        if line.key == "bash.blocked_commands":
            found = _in_command(entry, is_alone=len(parts) == 1)
        else:
            found = _in_name(line, entry) if " " in entry or ";" in entry else None
        if found:
            return found
    return None


def _in_name(line: Line, entry: str) -> LintFinding | None:
    if line.key in _PATH_KEYS:
        return _RUN_TOGETHER if re.search(r"; |;$|[ ;](?:/|~/|\./)", entry) else None
    if ";" not in entry and (line.block == "mcp" or entry.startswith("mcp.")):
        # A server's name may hold a space. A tool's may not.
        is_server = " " not in entry.rpartition(".")[2] and not all(
            "." in word for word in entry.split()
        )
        if is_server or line.key == "allowed_servers":
            return _RUN_TOGETHER._replace(level="warning")
    return _RUN_TOGETHER


def _in_command(entry: str, *, is_alone: bool) -> LintFinding | None:
    if " \u2013" in entry or " \u2014" in entry:
        return _DASH
    words = entry.split()
    if len(words) > 1 and PROGRAMS.issuperset(words):
        return _RUN_TOGETHER
    if not is_alone or ";" not in entry:
        return None
    pieces = [piece.split() for piece in entry.split(";")]
    if not all(piece and piece[0][0].isalpha() for piece in pieces):
        return None
    if any(piece[0] in _SHELL_WORDS for piece in pieces):
        return None
    return _RUN_TOGETHER._replace(level="warning") if words[0] == "cd" else _RUN_TOGETHER
