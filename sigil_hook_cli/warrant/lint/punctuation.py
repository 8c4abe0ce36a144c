"""Comments, brackets and quotes that become part of a value. Whitespace here is plain spaces.

Straight quotes around a value say that it is meant as it stands.
"""

import re

from sigil_hook_cli.warrant.js_text import unquote
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.readers import entries

_QUOTES = ('"', "'")
_TYPOGRAPHIC = tuple("\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb")
_IF_MEANT = "if it belongs to the value, put straight quotes around the whole value"
_SHELL_TEST = ("[ -", "[ !", "[ $", '[ "$', "[[ ")

_COMMENT = LintFinding(
    "error",
    "trailing-comment",
    "a trailing comment becomes part of the value, which then never matches",
    f"move the comment to a line of its own; {_IF_MEANT}",
)
_BRACKETS = LintFinding(
    "error",
    "brackets",
    "the brackets of a YAML list become part of the value",
    f"remove each bracket; {_IF_MEANT}",
)
_SMART_QUOTES = LintFinding(
    "error",
    "smart-quotes",
    "typographic quotes become part of the value",
    "replace them with straight quotes",
)
_BACKTICKS = LintFinding(
    "error",
    "backticks",
    "Markdown's backticks become part of the value",
    f"remove each backtick; {_IF_MEANT}",
)
_QUOTED_COMMA = LintFinding(
    "error",
    "comma",
    "a list is cut at every comma, even inside quotes, which leaves broken entries",
    "quote each entry by itself; for text with a comma, use deny_string or deny_if",
)
_REGEX_COMMA = LintFinding(
    "error",
    "comma",
    "a list is cut at every comma, even inside a regex, which leaves broken entries",
    r"write a literal comma as \x2c, and spell a range out: x{1,3} is xx?x?",
)
_UNCLOSED = LintFinding(
    "error",
    "quotes",
    "a quote that is never closed becomes part of the value",
    f"close or remove it; {_IF_MEANT}",
)
_SEVERAL_QUOTED = LintFinding(
    "error",
    "separator",
    "several quoted texts are read as one, with the inner quotes in it",
    "give deny_string and deny_if one value a line; in a list, put commas between entries",
)
_COMMA_IN_TEXT = LintFinding(
    "warning",
    "separator",
    "this takes one value, so the comma is part of it",
    f"write one rule for each value; {_IF_MEANT}",
)


def in_text(value: str, *, is_regex: bool = False) -> LintFinding | None:
    """Find the trap in a value that is not cut at commas."""
    if found := _in_entry(value, is_regex):
        return found
    if _is_code(value):
        return _BACKTICKS
    if is_regex or unquote(value) != value:
        return None
    if _is_bracketed(value) and ("," in value or value[1] in _QUOTES):
        return _BRACKETS
    if _is_unclosed(value):  # `' OR 1=1` is a fair thing to deny
        return _UNCLOSED._replace(level="warning")
    return _COMMA_IN_TEXT if ", " in value else None


def in_list(value: str, *, is_regex: bool = False, is_fragment: bool = False) -> LintFinding | None:
    """Find the trap in a list. A fragment is part of a text, so brackets around one are natural."""
    parts = [entry for entry in entries(value) if entry]
    if _is_yaml_list(value, parts, is_fragment):
        return _BRACKETS if value.strip("[] ") else _BRACKETS._replace(level="warning")
    if is_regex and _cuts_a_regex(value):
        return _REGEX_COMMA
    if parts and all(map(_is_code, parts)):
        return _BACKTICKS
    for index, entry in enumerate(parts):
        if entry.startswith(("# ", "// ")):  # the entries before it are whole
            cause = "a trailing comment is read as one more entry"
            return _COMMENT._replace(level="warning", cause=cause)
        if found := _in_entry(entry, is_regex):
            return found
        if _is_unclosed(entry):
            is_closed_later = any(entry[0] in later for later in parts[index + 1 :])
            return _QUOTED_COMMA if is_closed_later else _UNCLOSED
    if sum(entry.count('"') % 2 for entry in map(unquote, parts)) > 1:
        return _QUOTED_COMMA._replace(level="warning")
    return None


def _in_entry(text: str, is_regex: bool) -> LintFinding | None:
    if text.startswith(_TYPOGRAPHIC) and len(text) > 1:
        return _SMART_QUOTES
    if text.startswith(_QUOTES):
        inside, closer, rest = text[1:].partition(text[0])
        if not closer and inside.endswith(_TYPOGRAPHIC):
            return _SMART_QUOTES
        if rest.lstrip(" ").startswith(("#", "//")):
            return _COMMENT
        if rest.endswith(text[0]) and rest[0] in " ,;" and rest.lstrip(" ,;").count(text[0]) > 1:
            return _SEVERAL_QUOTED if rest.lstrip(" ,;")[0] == text[0] else None
        if unquote(text) != text:
            return None
    if " #" not in text and " // " not in text:
        return None
    # Inside inner quotes, or a regex's class, the sign starts no comment.
    literal = r"""\\.|\[[^\]\[]*+\]""" if is_regex else r""""[^"]*+"|(?<!\w)'[^']*+'"""
    bare = re.sub(literal, "_", text)
    return _COMMENT if " #" in bare or " // " in bare else None


def _is_yaml_list(value: str, parts: list[str], is_fragment: bool) -> bool:
    if not _is_bracketed(value):
        return False
    if len(parts) > 1:
        return parts[0].count("[") > parts[0].count("]")
    if is_fragment:
        return len(value) > len('["x"]') and value[1] in _QUOTES and value[-2] == value[1]
    is_address = value.count(":") > 1 and not value.strip("[]:.0123456789abcdefABCDEF")
    return not is_address and "]" not in value[:-1]


def _is_bracketed(value: str) -> bool:
    return value.startswith("[") and value.endswith("]") and not value.startswith(_SHELL_TEST)


def _is_code(text: str) -> bool:
    return text.startswith("`") and text.endswith("`") and bool(text.strip("`"))


def _is_unclosed(text: str) -> bool:
    return text.startswith(_QUOTES) and text.count(text[0]) == 1


def _cuts_a_regex(value: str) -> bool:
    depth, in_class = 0, False
    for token in re.findall(r"\\.|\{[0-9]+,[0-9 ]*\}|[][(),]", value):
        if "," in token and (token != "," or depth or in_class):
            return True
        if token in "[]":
            in_class = token == "["
        elif token in "()" and not in_class:
            depth += 1 if token == "(" else -1
    return False
