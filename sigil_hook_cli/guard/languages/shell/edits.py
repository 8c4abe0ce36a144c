"""What `${value%pattern}` and its kin make of one value, and zsh's modifiers such as `:h`."""

import posixpath
import re

from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.process import Process
from sigil_hook_cli.guard.model.text import (
    SOME,
    STAR,
    UNKNOWN,
    has_wildcard,
    is_exact,
    is_known,
    plain,
)

_MAX_TRIMMED = 1024
_MAX_SEARCHED = 80  # each of its parts is tried


def is_plain_pattern(pattern: str) -> bool:
    """Return whether `patterns.matches` reads `pattern` as the shell does."""
    written = plain(pattern)
    return is_exact(written) and "[:" not in written


def edit(value: str, operator: str, pattern: str, replacement: str) -> str:
    if operator == "##" and pattern == STAR + "/" and not is_known(value):
        return (
            value.rpartition("/")[2]
            if "/" in value and is_known(value.rpartition("/")[2])
            else SOME
        )
    if operator in ("^^", ",,", "^", ",") and not pattern:
        count = len(value) if len(operator) == 2 else 1
        start = value[:count].upper() if operator[0] == "^" else value[:count].lower()
        return start + value[count:]
    if not is_known(value) or not is_plain_pattern(pattern) or len(value + pattern) > _MAX_TRIMMED:
        return UNKNOWN
    if operator in ("%", "%%", "#", "##"):
        return _trim(value, operator, pattern)
    return _replace(value, operator, pattern, replacement) if operator[0] == "/" else UNKNOWN


def _trim(value: str, operator: str, pattern: str) -> str:
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        start, end = value[:cut], value[cut:]
        removed, kept = (start, end) if operator[0] == "#" else (end, start)
        if patterns.matches(pattern, removed):
            # What is left of "*.txt" is some name, not every name.
            return kept.replace(STAR, SOME) if removed != "/" else kept
    return value


def _replace(value: str, operator: str, pattern: str, replacement: str) -> str:
    if "&" in replacement:  # in some versions of bash it stands for the match
        return UNKNOWN
    if operator in ("/#", "/%"):
        kept = _trim(value, operator[1] * 2, pattern)
        if kept == value and not patterns.matches(pattern, ""):
            return value
        return replacement + kept if operator == "/#" else kept + replacement
    if not has_wildcard(pattern):
        return (
            value.replace(pattern, replacement, 1 if operator == "/" else -1) if pattern else value
        )
    if len(value) > _MAX_SEARCHED or not value:
        return UNKNOWN
    for start in range(len(value)):
        for end in range(len(value), start, -1):
            if patterns.matches(pattern, value[start:end]):
                rest = value[end:]
                is_repeated = rest and operator == "//"
                rest = _replace(rest, operator, pattern, replacement) if is_repeated else rest
                return value[:start] + replacement + rest
    return value


def are_modifiers(text: str) -> bool:
    return re.fullmatch(r"[aAehlPqQrtu](?::[aAehlPqQrtu])*", text) is not None


def modify(value: str, modifiers: str, process: Process) -> str:
    """Apply zsh's modifiers, such as `h:t`."""
    for letter in modifiers.split(":"):
        folder, name = posixpath.split(value.rstrip("/") or value)
        stem, dot, extension = name.rpartition(".")
        if letter in "aAP":
            value = process.path(value) if value else ""
        elif letter in "lu":
            value = value.lower() if letter == "l" else value.upper()
        elif not is_known(name) or letter in "qQ":
            value = SOME if letter in "te" else UNKNOWN
        elif letter in "ht":
            value = (folder or ".") if letter == "h" else name
        elif letter == "e":
            value = extension if dot and not value.endswith("/") else ""
        elif dot and not value.endswith("/"):
            value = value[: len(value) - len(name)] + stem
    return value
