"""JavaScript regular expressions without flags, run by the `regex` package under a time limit.

Each token is rewritten, so that syntax which only Python knows cannot take effect by accident.
"""

import re
import time
from collections.abc import Iterable
from functools import lru_cache

import regex

MAX_LENGTH = 256
# The engine unrolls a repeat's minimum when it compiles, where no timeout applies.
MAX_UNROLLED = 20_000
_CACHED_PATTERNS = 512

_CHARACTER = r"\\(?:c[A-Za-z]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|[0-3][0-7]{0,2}|[4-7][0-7]?|[^c])|."
_TOKEN = re.compile(
    r"(?P<set>\[(?:\\.|[^\]\\])*\])"
    r"|(?P<repeat>(?:[*+?]|\{(?P<least>[0-9]+)(?:,[0-9]*)?\})\??)"
    r"|(?P<open>\((?:\?(?:[:=!]|<[=!]|<(?P<name>(?![0-9])[\w$]+)>))?)"
    rf"|{_CHARACTER}",
    re.DOTALL,
)
_SET_MEMBER = re.compile(rf"\\c[0-9_]|{_CHARACTER}", re.DOTALL)
_REFERENCE = re.compile(r"\\(?:([1-9][0-9]*)|k<([^>]*)>)")

_CLASSES = {
    r"\d": r"0-9",
    r"\D": r"\x00-\x2f\x3a-\uffff",
    r"\w": r"0-9A-Z_a-z",
    r"\W": r"\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\uffff",
    r"\s": r"\t-\r\x20\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
    r"\S": r"\x00-\x08\x0e-\x1f\x21-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e"
    r"\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\uffff",
}
_CONTROLS = {"b": 8, "t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_UNREPEATABLE = {"^": r"\A", "$": r"\Z", r"\b": r"\b", r"\B": r"(?!\b)", "|": "|"}
_DOT = r"[^\n\r\u2028\u2029]"


class PatternError(ValueError):
    """The pattern cannot be run. The message is for the operator."""


def regex_problem(pattern: str) -> str | None:
    """Why the pattern would deny every call that it is tried on, or None if it is sound."""
    try:
        _compile(pattern)
    except PatternError as error:
        return str(error)
    return None


def search(patterns: Iterable[str], text: str, seconds: float) -> tuple[bool, float]:
    """Whether any pattern is found, and how many of the seconds are left. Raises TimeoutError."""
    deadline = time.monotonic() + seconds

    def left() -> float:
        remaining = deadline - time.monotonic()
        if remaining <= 0:  # the engine takes a negative timeout for none
            raise TimeoutError
        return remaining

    compiled = [_compile(pattern) for pattern in patterns]
    units = _code_units(text)
    found = any(each.search(units, timeout=left(), concurrent=True) for each in compiled)
    return found, deadline - time.monotonic()


def _code_units(text: str) -> str:
    """JavaScript sees a character above U+FFFF as two."""
    if text.isascii():
        return text
    units = memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]
    return text if len(units) == len(text) else "".join(map(chr, units))


@lru_cache(maxsize=_CACHED_PATTERNS)
def _compile(pattern: str) -> regex.Pattern[str]:
    units = _code_units(pattern)
    if len(units) > MAX_LENGTH:
        raise PatternError(f"it has {len(units)} characters, and the limit is {MAX_LENGTH}")
    if (len(units) - len(units.rstrip("\\"))) % 2:
        raise PatternError("it ends in a backslash")
    try:
        return regex.compile(_translate(units), regex.ASCII | regex.V0)
    except regex.error as error:
        raise PatternError(str(error).partition(" at position")[0]) from None


def _translate(pattern: str) -> str:
    groups = [t["name"] for t in _TOKEN.finditer(pattern) if t["name"] or t[0] == "("]
    if any(name and groups.count(name) > 1 for name in groups):
        raise PatternError("two groups have the same name")
    parts = []
    enclosing: list[tuple[str, int]] = []  # each open group's opener, and the size before it
    size = 0  # of the unrolled pattern so far
    operand = 0  # the size of what a repeat here would apply to; 0 if there is nothing
    position = 0
    while token := _TOKEN.match(pattern, position):
        text, end = token[0], token.end()
        if token["repeat"]:
            if not operand:
                raise PatternError(f"there is nothing to repeat before {text}")
            size += operand * max(int(token["least"] or 1) - 1, text.startswith("+"))
            operand = 0
        elif token["open"]:
            enclosing.append((text, size))
            text, operand = "(" if token["name"] else text, 0
        elif text == ")":
            if not enclosing:
                raise PatternError("a ) closes no group")
            opener, before = enclosing.pop()
            size += 1
            operand = 0 if opener in ("(?<=", "(?<!") else size - before
        elif text in _UNREPEATABLE:
            text, size, operand = _UNREPEATABLE[text], size + 1, 0
        else:
            text, end = _reference(pattern, position, groups) or (_atom(text), end)
            size, operand = size + 1, 1
        if size > MAX_UNROLLED:
            raise PatternError(f"its repeats add up to more than {MAX_UNROLLED:,} steps")
        parts.append(text)
        position = end
    return "".join(parts)


def _reference(pattern: str, position: int, groups: list[str | None]) -> tuple[str, int] | None:
    """A back-reference and its end. One to a group that took no part matches the empty text."""
    found = _REFERENCE.match(pattern, position)
    if found and found[1] and int(found[1]) <= len(groups):
        number = int(found[1])
    elif any(groups) and pattern.startswith(r"\k", position):
        if not found or found[2] not in groups:
            raise PatternError(r"\k names no group")
        number = groups.index(found[2]) + 1
    else:
        return None
    return rf"(?:(?({number})\g<{number}>))", found.end()


def _atom(text: str) -> str:
    if text == "[":
        raise PatternError("a [ is never closed")
    if text.startswith("["):
        return _character_set(text[1:-1])
    return _DOT if text == "." else f"[{_member(text)}]"


def _character_set(body: str) -> str:
    negated = body.startswith("^")
    members = _SET_MEMBER.findall(body.removeprefix("^"))
    if not members:
        return r"[\x00-\uffff]" if negated else r"[^\x00-\uffff]"
    parts = []
    while members:
        taken = 3 if len(members) > 2 and members[1] == "-" else 1
        run, members = members[:taken], members[taken:]
        if taken == 3 and _CLASSES.keys().isdisjoint(run):
            parts.append(f"{_member(run[0])}-{_member(run[2])}")
        else:  # beside a class such as \w, a hyphen is itself
            parts += map(_member, run)
    return f"[{'^' if negated else ''}{''.join(parts)}]"


def _member(text: str) -> str:
    return _CLASSES.get(text) or rf"\u{_code_of(text):04x}"


def _code_of(text: str) -> int:
    if len(text) == 1:
        return ord(text)
    kind, rest = text[1], text[2:]
    if kind in "01234567":
        return int(text[1:], 8)
    if rest:
        return ord(rest) % 32 if kind == "c" else int(rest, 16)
    return _CONTROLS.get(kind, ord(kind))
