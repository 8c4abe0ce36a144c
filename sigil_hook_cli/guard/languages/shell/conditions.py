"""`test`, `[` and `[[`, and the patterns of `case`. None is an answer that cannot be known."""

import operator
import re
from collections.abc import Sequence

from sigil_hook_cli.guard.languages.shell.arithmetic import NUMBER
from sigil_hook_cli.guard.languages.shell.context import Shell
from sigil_hook_cli.guard.languages.shell.edits import is_plain_pattern
from sigil_hook_cli.guard.languages.shell.ending import Ending
from sigil_hook_cli.guard.languages.shell.syntax import Parameter, Word
from sigil_hook_cli.guard.languages.shell.variables import Several
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.text import (
    NONZERO,
    SOME_NAMES,
    STAR,
    is_exact,
    is_known,
)

COMPARISONS = ("=", "==", "!=")
TESTS = ("((", "[", "[[", "let", "test")  # the commands whose status rests on values
_MAX_WORDS = 64
_NUMERIC = {
    "-eq": operator.eq,
    "-ne": operator.ne,
    "-lt": operator.lt,
    "-le": operator.le,
    "-gt": operator.gt,
    "-ge": operator.ge,
}


def fits(text: str, pattern: str) -> bool | None:
    if pattern == STAR:
        return True
    if text == NONZERO and pattern == "0":
        return False
    if not is_exact(text) or not is_plain_pattern(pattern):
        return None
    return patterns.matches(pattern, text)


def narrowing(subject: Word, value: str, alternatives: Sequence[str]) -> tuple[str, str] | None:
    """Return a variable that stands for every name in a folder, and its value if a pattern fits."""
    match subject:
        case (Parameter(prefix="", subscript=None, operator="") as parameter,):
            names = [pattern.rpartition("/")[2] for pattern in alternatives]
            if value.rpartition("/")[2] == STAR and all(name.strip(STAR + ".") for name in names):
                name = names[0] if len(names) == 1 and is_known(names[0]) else SOME_NAMES
                return parameter.name, value[:-1] + name
    return None


def test(shell: Shell, words: Sequence[str]) -> Ending:
    """Follow a test. Where it finds that a folder exists, a later `cd` to it cannot fail."""
    is_negated = words[:1] == ["!"]
    if len(words) != 2 + is_negated or words[-2] != "-d":
        return shell.ended(_answer(words))
    yes, no = shell.ended().divided()
    assert yes
    shell.environment.state = yes
    shell.process.find_folder(words[-1])
    yes = shell.environment.state
    return Ending(no, yes) if is_negated else Ending(yes, no)


def _answer(words: Sequence[str]) -> bool | None:
    if len(words) > _MAX_WORDS or any(isinstance(word, Several) for word in words):
        return None
    if len(words) == 3 and (words[1] in COMPARISONS or words[1] in _NUMERIC):
        return _compare(*words)
    if "(" in words:
        return _answer(words[1:-1]) if _is_bracketed(words) else None
    for signs, decides in ((("||", "-o"), True), (("&&", "-a"), False)):
        parts = _parted(words, signs)
        if len(parts) > 1:
            answers = [_answer(part) if part else None for part in parts]
            return decides if decides in answers else None if None in answers else not decides
    if len(words) > 1 and words[0] == "!":
        answer = _answer(words[1:])
        return None if answer is None else not answer
    if len(words) == 2 and words[0] in ("-n", "-z"):
        is_filled = _is_filled(words[1])
        return None if is_filled is None else is_filled == (words[0] == "-n")
    return _is_filled("".join(words)) if len(words) < 2 else None


def _is_bracketed(words: Sequence[str]) -> bool:
    return words[0] == "(" and words[-1] == ")" and not {"(", ")"} & {*words[1:-1]}


def _parted(words: Sequence[str], signs: tuple[str, str]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for word in words:
        if word in signs:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def _is_filled(text: str) -> bool | None:
    return bool(text) if is_exact(text) else None


def _compare(left: str, sign: str, right: str) -> bool | None:
    if sign in COMPARISONS:
        answer = fits(left, right)
        return None if answer is None else answer == (sign != "!=")
    if left == NONZERO and right == "0":
        left = "1"
    if all(re.fullmatch(NUMBER, text) for text in (left, right)):
        return bool(_NUMERIC[sign](int(left), int(right)))
    return None
