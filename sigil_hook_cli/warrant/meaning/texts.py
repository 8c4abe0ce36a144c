"""Text that is looked for in a command or a field: retyped, and with stars that are wildcards.

A command may hold a real `*`, so `rm -rf *` and `SELECT * FROM` stay as they are.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from sigil_hook_cli.formats import wildcards
from sigil_hook_cli.formats.as_written import Unclear, bare, paths_meant, retyped, without_bullet

# An intent's own fields, and the names that hosts' payloads have for them.
FIELDS = (
    *("action", "command", "url", "path", "method", "host", "query", "to", "amount", "token"),
    *("targetAddress", "calldata", "task_id", "metadata", "body_projection", "arguments"),
)
_FIELDS = {name.lower().replace("_", ""): name for name in FIELDS} | {
    **dict.fromkeys(("cmd", "commands", "bash.command"), "command"),
    **dict.fromkeys(("filepath", "file", "paths", "filewrite.path"), "path"),
    **dict.fromkeys(("domain", "hostname"), "host"),
    **dict.fromkeys(("uri", "webfetch.url"), "url"),
    **dict.fromkeys(("recipient", "email.to"), "to"),
}
_ANY_CASE = ("action", "method", "host", "to", "token", "targetAddress")
_NEVER_HOLD_A_STAR = (*_ANY_CASE, "path", "url")
_AROUND = {"contains": "*{}*", "starts_with": "{}*", "ends_with": "*{}", "equals": "{}"}
# After one of these words, a star by itself is the shell's or the language's own.
_TAKE_A_STAR = """rm rmdir unlink shred truncate chmod chown chgrp mv cp scp rsync tar zip cat ls
echo find grep sed add checkout restore select delete import kill"""
_JOINED_STAR = r"\w\w[.:=-]?\*|://\*|\*\\? ?\\?\||\A\*\.?\w|\w \.\* "
_CACHED = 16_384


def field_meant(path: str) -> str:
    """Return the field of an intent that a rule's path names."""
    path = retyped(path)
    name = path.lower().replace("_", "").removeprefix("intent.")
    name = name.removeprefix("toolinput.").removeprefix("input.")
    root, dot, rest = path.partition(".")
    return _FIELDS.get(name) or (root.lower() + dot + rest if root.lower() in FIELDS else path)


@lru_cache(maxsize=_CACHED)
def text_meant(entry: str, field: str = "") -> str | None:
    """Return the glob that an entry means in a field, or None if it means just what it says."""
    text = retyped(entry)
    if field == "command":
        text = _as_typed(text)
    is_wild = "*" in text and (field in _NEVER_HOLD_A_STAR or _has_wild_star(text, field))
    if not is_wild:
        return wildcards.escaped(text) if text != entry and text.strip() else None
    text = re.sub(r"(?<!/)\.\*|:\*\Z", "*", text) if field in ("", "command") else text
    return "*".join(map(wildcards.escaped, text.replace("\\|", "|").split("*")))


def is_found(entry: str, text: str, field: str = "", operator: str = "contains") -> bool:
    """Return whether a text has what an entry means, beyond what the entry says."""
    glob = text_meant(entry, field)
    if field in _ANY_CASE:
        glob, text = (glob or wildcards.escaped(entry)).lower(), text.lower()
    if field == "url" and operator != "contains" and "://" not in entry:
        glob, text = glob or wildcards.escaped(entry), text.partition("://")[2]
    return glob is not None and wildcards.matches(_AROUND[operator].format(glob), text)


def is_in_path(
    entry: str, path: str, operator: str, spellings: Callable[[str], Sequence[str]]
) -> bool:
    """Return whether a file's path, which is absolute, has what `~/x` or a relative entry means."""
    is_from_start = operator in ("starts_with", "equals")
    if not (bare(entry).startswith(("~", "$")) or is_from_start):
        return False
    for meant in paths_or_none(entry):
        # These are about how a path is written, and would otherwise cover the whole project.
        if not meant.strip("./") or not (is_from_start or meant.strip("~/")):
            continue
        folder, glob = wildcards.split(meant)
        slash = "/" if glob or meant.endswith("/") else ""
        for start in spellings(folder or "."):
            whole = wildcards.escaped(start.rstrip("/")) + slash + glob
            if wildcards.matches(_AROUND[operator].format(whole), path):
                return True
    return False


@lru_cache(maxsize=_CACHED)
def paths_or_none(entry: str) -> list[str]:
    """Return the paths that an entry means. An unclear one, as in an old ledger, means none."""
    try:
        return paths_meant(entry)
    except Unclear:
        return []


def _as_typed(command: str) -> str:
    """Return a command without a bullet, a prompt, `Bash(...)` or a list's last semicolon."""
    command = without_bullet(command) if not command.startswith("* ") else command
    if command.startswith("Bash(") and command.endswith(")"):
        command = command[len("Bash(") : -1]
    if command.endswith(";") and command[-2:-1].isalnum():
        command = command[:-1]
    while "  " in command:
        command = command.replace("  ", " ")
    return command.removeprefix("$ ")


def _has_wild_star(text: str, field: str) -> bool:
    if re.search(_JOINED_STAR, text):
        return True
    words = text.lower().split()
    is_command = field == "command" and words[0][0].isalpha()
    return is_command and "*" in words and set(words).isdisjoint(_TAKE_A_STAR.split())
