"""`test`, `[` and `[[`, and the patterns of `case`. None is an answer that cannot be known."""

import operator
import re
from collections.abc import Sequence

from sigil_hook_cli.guard.languages.shell.context import Shell
from sigil_hook_cli.guard.languages.shell.edits import is_plain_pattern
from sigil_hook_cli.guard.languages.shell.ending import Ending
from sigil_hook_cli.guard.languages.shell.syntax import Parameter, Word
from sigil_hook_cli.guard.languages.shell.variables import Several
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.text import (
    DOWNLOAD,
    NONZERO,
    SOME_NAMES,
    STAR,
    UNKNOWN,
    is_known,
    plain,
)

COMPARISONS = ("=", "==", "!=")
_NUMERIC = {
    "-eq": operator.eq,
    "-ne": operator.ne,
    "-lt": operator.lt,
    "-le": operator.le,
    "-gt": operator.gt,
    "-ge": operator.ge,
}


def fits(shell: Shell, text: str, pattern: str) -> bool | None:
    if pattern == STAR:
        return True
    if text == NONZERO and pattern == "0":
        return False
    if not shell.is_sure_of(text) or not is_plain_pattern(pattern):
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
        return shell.ended(_answer(shell, words))
    found = ("folder", shell.process.path(words[-1]))
    yes, no = shell.ended().divided()
    yes = yes and yes.updated({found: True})
    return Ending(no, yes) if is_negated else Ending(yes, no)


def was_found(shell: Shell, path: str) -> bool:
    """Return whether a test on the way here found the folder `path`."""
    return shell.environment.state.get(("folder", path)) is True


def _answer(shell: Shell, words: Sequence[str]) -> bool | None:
    if any(isinstance(word, Several) for word in words):
        return None
    if len(words) == 3 and (words[1] in COMPARISONS or words[1] in _NUMERIC):
        return _compare(shell, *words)
    if "(" in words:
        return _answer(shell, words[1:-1]) if _is_bracketed(words) else None
    for signs, decides in ((("||", "-o"), True), (("&&", "-a"), False)):
        parts = _parted(words, signs)
        if len(parts) > 1:
            answers = [_answer(shell, part) if part else None for part in parts]
            return decides if decides in answers else None if None in answers else not decides
    if len(words) > 1 and words[0] == "!":
        answer = _answer(shell, words[1:])
        return None if answer is None else not answer
    if len(words) == 2 and words[0] in ("-n", "-z"):
        is_filled = _is_filled(shell, words[1])
        return None if is_filled is None else is_filled == (words[0] == "-n")
    return _is_filled(shell, "".join(words)) if len(words) < 2 else None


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


def _is_filled(shell: Shell, text: str) -> bool | None:
    if shell.is_sure_of(text):
        return bool(text)
    has_known_part = re.search(r"[!-~]", text) and UNKNOWN not in text and DOWNLOAD not in text
    return True if has_known_part and not shell.environment.has_guessed else None


def _compare(shell: Shell, left: str, sign: str, right: str) -> bool | None:
    if sign in COMPARISONS:
        answer = fits(shell, left, right)
        return None if answer is None else answer == (sign != "!=")
    if left == NONZERO and right == "0":
        left = "1"
    numbers = [plain(text) for text in (left, right)]
    if all(
        shell.is_sure_of(text) and re.fullmatch(r"-?(?:0|[1-9]\d{0,17})", text) for text in numbers
    ):
        return bool(_NUMERIC[sign](*map(int, numbers)))
    return None
