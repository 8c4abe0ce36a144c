"""Cuts code into tokens in one pass, so that no string, comment or pattern is read as code."""

import re
from typing import NamedTuple

_SINGLE = r"'(?P<text>(?:[^'\\]|\\.)*+)'?"
_DOUBLE = r'"(?P<{}>(?:[^"\\]|\\.)*+)"?'
_BACKTICK = r"`(?P<{}>(?:[^`\\]|\\.)*+)`?"
_HASH = r"#[^\n]*"
_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_HEREDOC = r"<<[<~-]?['\"]?(?P<tag>[A-Z_]{1,40})['\"]?(?P<document>.*?)(?:\n[ \t]*+(?P=tag)\b|\Z)"
_BRACKETED = r"(?:\([^)]*+\)?|\{[^}]*+\}?|\[[^\]]*+\]?|/[^/]*+/?)"
_SCRIPT = [_HEREDOC, _SINGLE, _DOUBLE.format("template"), _BACKTICK.format("command")]
_REWRITE = r"(?:s|tr|y)(?P<mark>[/|#!])(?:(?:\\.|(?!(?P=mark)).)*+.?){2}"
# For each language: what is skipped, and its kinds of string.
_GRAMMARS = {
    "ruby": (_HASH, [*_SCRIPT, rf"%(?P<quoted>[qQwxr]{_BRACKETED})"]),
    "perl": (rf"{_HASH}|{_REWRITE}", [*_SCRIPT, rf"(?P<quoted>(?:q[qwxr]?|m){_BRACKETED})"]),
    "php": (rf"{_HASH}|{_SLASHES}", _SCRIPT),
}
_REST = r"(?P<name>[$@]?\w[\w$]*|\$[\w$]*)|(?P<mark_2>=>|->|::|\?\.|[=!<>]=+|=~|\|\||&&|.)"
_PATTERN = r"/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?"
_BEFORE_PATTERN = frozenset({"return", "if", "unless", "split", "grep", "when", "and", "or"})
_QUOTED_KINDS = {"x": "command", "w": "words", "r": "document", "m": "document"}


class Lexeme(NamedTuple):
    kind: str  # name, mark, text, template, command, words or document
    text: str


def tokenize(language: str, code: str) -> list[Lexeme]:
    skipped, strings = _GRAMMARS[language]
    scanner = re.compile("|".join([rf"(?P<skip>[ \t\r]+|{skipped})", *strings, _REST]), re.DOTALL)
    tokens = [Lexeme("mark", ";")]
    at = 0
    while match := scanner.match(code, at):
        at = match.end()
        group = match.lastgroup or "skip"
        token = Lexeme(group.removesuffix("_2"), match[group])
        if token == ("mark", "/") and _starts_pattern(tokens[-1]):
            at = (re.compile(_PATTERN).match(code, match.start()) or match).end()
            token = Lexeme("document", "")
        elif token.kind == "quoted":
            start = 1 + token.text[1].isalpha()
            kind = _QUOTED_KINDS.get(token.text[start - 1], "template")
            token = Lexeme(kind, token.text[start + 1 : -1])
        if token.kind != "skip":
            tokens.append(token)
    return tokens[1:]


def _starts_pattern(before: Lexeme) -> bool:
    """A slash after a value divides it."""
    return before.text not in ")]" if before.kind == "mark" else before.text in _BEFORE_PATTERN
