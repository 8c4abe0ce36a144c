"""A word's values. Where a variable may hold one of several, the word has them all."""

import fnmatch
import itertools
import re
from typing import TYPE_CHECKING

from sigil_hook_cli.guard.effects import SOME, UNKNOWN, Unreadable, is_known
from sigil_hook_cli.guard.shell.syntax import Substitution, Text, Variable, Word

if TYPE_CHECKING:
    from sigil_hook_cli.guard.shell.machine import Shell

SPLIT = "\ue003"  # between the words of a list: an array, "$@", an unquoted expansion
MAX_WORDS = 4096
_MAX_COUNTED = 1_000_000  # a range of numbers is not written out, so it may be longer
_MAX_TRIMMED = 1024
_OPEN, _COMMA, _CLOSE = "\ue004", "\ue005", "\ue006"  # unquoted, so not mere text
_MARK_BRACES = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE)
_UNMARK_BRACES = str.maketrans(_OPEN + _COMMA + _CLOSE, "{,}")
_INNERMOST = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*+){_CLOSE}")
_RANGE = re.compile(r"(-?\d{1,30})\.\.(-?\d{1,30})(?:\.\.-?\d+)?|([A-Za-z])\.\.([A-Za-z])")


def expand_word(word: Word, shell: "Shell", stdin: str) -> list[str]:
    """The arguments that a word becomes."""
    if len(word) == 1 and isinstance(word[0], Text) and (word[0].quoted or "{" not in word[0].text):
        return [word[0].text]
    keeps_empty = any(piece.quoted for piece in word)
    return [
        field
        for text in _join(word, shell, stdin, as_argument=True)
        for braced in _expand_braces(text, shell)
        for field in braced.split(SPLIT)
        if field or keeps_empty
    ]


def expand_text(word: Word, shell: "Shell", stdin: str) -> list[str]:
    """A word's possible values where nothing is split, as on the right of an assignment."""
    return _join(word, shell, stdin, as_argument=False)


def _join(word: Word, shell: "Shell", stdin: str, *, as_argument: bool) -> list[str]:
    choices = []
    count = 1
    for piece in word:
        is_open = as_argument and not piece.quoted
        if isinstance(piece, Text):
            values = [piece.text.translate(_MARK_BRACES) if is_open else piece.text]
        else:
            values = _values(piece, shell, stdin)
            values = [re.sub(r"\s+", SPLIT, value) for value in values] if is_open else values
        choices.append(values)
        count *= len(values)
    if count > MAX_WORDS:
        raise Unreadable(f"a word has more than {MAX_WORDS:,} possible values")
    shell.trace.spend(count * sum(len(max(values, key=len)) for values in choices) // 64 + count)
    return ["".join(parts) for parts in itertools.product(*choices)]


def _values(piece: Variable | Substitution, shell: "Shell", stdin: str) -> list[str]:
    if isinstance(piece, Substitution):
        output = shell.child().run(piece.body, stdin)
        if piece.opener == "$(":
            return [output.rstrip("\n")]
        return [SOME if piece.opener == "$((" else shell.trace.as_file(output)]
    values = list(shell.values_of(piece.name))
    if not piece.operator:
        return values
    arguments = expand_text(piece.argument, shell, stdin)
    operator = piece.operator.removeprefix(":")
    if operator in ("-", "="):
        values = [*filter(None, values), *(arguments if {"", UNKNOWN} & {*values} else [])]
        if operator == "=":
            shell.assign(piece.name, values)
        return values
    if operator == "+":
        return [*arguments, ""] if UNKNOWN in values else arguments if any(values) else [""]
    if operator == "?" or (piece.name == "@" and not operator):
        return values
    return [_edit(value, operator, arguments[0]) for value in values]


def _edit(value: str, operator: str, argument: str) -> str:
    """`${value%pattern}` and its kin."""
    if operator == "##" and argument == "*/" and not is_known(value):
        return SOME
    if not is_known(value + argument) or len(value) + len(argument) > _MAX_TRIMMED:
        return UNKNOWN
    if operator in ("/", "//"):
        old, _, new = argument.partition("/")
        if re.search(r"[*?\[]", old):
            return UNKNOWN
        return value.replace(old, new, 1 if operator == "/" else -1)
    if operator not in ("%", "%%", "#", "##"):
        return UNKNOWN
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        start, end = value[:cut], value[cut:]
        removed, kept = (start, end) if operator[0] == "#" else (end, start)
        if fnmatch.fnmatchcase(removed, argument):
            # What is left of "*.txt" is some name, not every name.
            return kept.replace("*", SOME) if "*" in value else kept
    return value


def _expand_braces(text: str, shell: "Shell") -> list[str]:
    if _COMMA not in text and ".." not in text:
        return [text.translate(_UNMARK_BRACES)]
    done, waiting = [], [(text, 1)]
    while waiting:
        text, counted = waiting.pop()
        braces = _INNERMOST.search(text)
        if braces is None:
            done.append(text.translate(_UNMARK_BRACES))
            continue
        shell.trace.spend(1 + len(text) // 8)
        choices, size = _choices(braces[1])
        if counted * size > _MAX_COUNTED or len(done) + len(waiting) > MAX_WORDS:
            raise Unreadable("its braces expand to too many words")
        before, after = text[: braces.start()], text[braces.end() :]
        waiting += [(before + choice + after, counted * size) for choice in reversed(choices)]
    return done


def _choices(inside: str) -> tuple[list[str], int]:
    """What a pair of braces stands for, and how many words the shell would make of it."""
    if _COMMA in inside:
        return inside.split(_COMMA), inside.count(_COMMA) + 1
    span = _RANGE.fullmatch(inside)
    if span is None:
        return ["{" + inside + "}"], 1
    if span[1]:
        return [SOME], abs(int(span[2]) - int(span[1])) + 1
    first, last = sorted((ord(span[3]), ord(span[4])))
    return [chr(code) for code in range(first, last + 1)], last - first + 1
