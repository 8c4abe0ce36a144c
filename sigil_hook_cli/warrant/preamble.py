"""The lines above the first heading: the version, and prose that must not pass for policy."""

import re
from typing import NamedTuple

from sigil_hook_cli.warrant import custom_syntax
from sigil_hook_cli.warrant.js_text import shown, trim, whole_number, with_plain_spaces
from sigil_hook_cli.warrant.keys import BLOCKS, NEWEST, V2_0, table_form
from sigil_hook_cli.warrant.model import Line, Version, WarrantError

DEFAULT_VERSION = "0.0.0"

_WORD = "version"
_RESERVED_KEYS = ("cap.*.window_days", "cap.*.window_hours", "cap.*.timezone")
_POLICY_KEYS = {"deny_string", *_RESERVED_KEYS}.union(*(block.keys for block in BLOCKS.values()))
_VERSION = r"([0-9]+)\.([0-9]+)\.[0-9]+"
_SEPARATOR = rf"(?: *[:=]| +{_VERSION}(?: |\Z))"
_MALFORMED_VERSION = rf"(?ai)version(?:\Z| *[:=]| +[0-9]| *[^a-z0-9 ]+{_SEPARATOR})"
_FIRST_WORD = rf"([A-Za-z][A-Za-z0-9_-]*){_SEPARATOR}"


class Preamble(NamedTuple):
    written_version: str
    version: Version
    lines: list[Line]


def read_preamble(lines: list[Line]) -> Preamble:
    keyed = [_with_version_key(line) for line in lines]
    stated = [line for line in keyed if line.key]
    if len(stated) > 1:
        problem = f"the version is already set on line {stated[0].number}; keep one of the two"
        raise WarrantError(stated[1].number, problem)
    version = _read_version(stated[0]) if stated else (0, 0)
    for line in keyed:
        if not line.key:
            _check_prose(line, version)
    return Preamble(stated[0].value if stated else DEFAULT_VERSION, version, keyed)


def _with_version_key(line: Line) -> Line:
    key, _, value = trim(line.text).partition(":")
    return line._replace(key=key, value=trim(value)) if key.lower() == _WORD and value else line


def _read_version(line: Line) -> Version:
    parts = re.fullmatch(_VERSION, line.value)
    if not parts:
        raise WarrantError(
            line.number,
            f"found the version {shown(line.value)}, expected three numbers such as 2.0.0, "
            "with no quotes or trailing comment",
        )
    version = whole_number(parts[1]), whole_number(parts[2])
    if version > NEWEST:
        raise WarrantError(
            line.number,
            f"version {shown(line.value)} is newer than {NEWEST[0]}.{NEWEST[1]}, the last that "
            "sigil-hook reads; lower it or upgrade sigil-hook",
        )
    return version


def _check_prose(line: Line, version: Version) -> None:
    text = with_plain_spaces(trim(line.text))
    if _is_policy(text, version):
        raise WarrantError(
            line.number,
            "this rule is outside any block; move it under its heading, such as `## tool_calls`",
        )
    if _resembles_version(text.lstrip("-*+> ")):
        raise WarrantError(
            line.number,
            "this looks like a mistyped version line; write it as `version: 2.0.0`, or reword it",
        )


def _is_policy(text: str, version: Version) -> bool:
    head, colon, _ = text.partition(":")
    key = head.rstrip(" ")
    if colon and table_form(key)[0] in _POLICY_KEYS:
        return True
    if colon and key.startswith("response.") and " " not in key:
        return True
    if version < V2_0 and text.startswith("cap.") and re.match(r"cap\.[A-Za-z0-9_-]+\.", text):
        return True
    return custom_syntax.is_field_rule(text)


def _resembles_version(text: str) -> bool:
    if text[: len(_WORD)].lower() == _WORD and re.match(_MALFORMED_VERSION, text):
        return True
    first = re.match(_FIRST_WORD, text)
    return first is not None and _is_one_edit_away(first[1].lower(), _WORD)


def _is_one_edit_away(found: str, word: str) -> bool:
    while found and found[:1] == word[:1]:
        found, word = found[1:], word[1:]
    swapped = found[:2][::-1] + found[2:]
    return found[1:] == word[1:] or found == word[1:] or word in (found[1:], swapped)
