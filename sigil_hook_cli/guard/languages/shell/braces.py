"""Brace expansion: `a{b,c}` and `{1..3}`."""

import itertools
import re

from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.text import SOME

MAX_WORDS = 4096
_MAX_WRITTEN_OUT = 16  # a longer range of numbers becomes one word, for some number
_MAX_COUNTED = 1_000_000
OPEN, COMMA, CLOSE = "\ufde0", "\ufde1", "\ufde2"  # unquoted, and so not mere text
MANY = "\ufde6"  # the word may be any number of words
_UNMARK = str.maketrans(OPEN + COMMA + CLOSE, "{,}")
_RANGE = r"(-?\d{1,18})\.\.(-?\d{1,18})(?:\.\.-?(\d{1,18}))?|([A-Za-z])\.\.([A-Za-z])"


def expand_braces(text: str, budget: Budget) -> list[str]:
    """Return the words that `text` stands for. Its unquoted braces and commas are marked."""
    done, waiting = [], [(text, 1)]
    while waiting:
        text, counted = waiting.pop()
        budget.spend(1 + len(text) // 8)
        found = _first_group(text)
        if found is None:
            done.append(text.translate(_UNMARK))
            continue
        before, choices, size, after = found
        if counted * size > _MAX_COUNTED or len(done) + len(waiting) > MAX_WORDS:
            budget.give_up("its braces expand to too many words")
        waiting += [(before + choice + after, counted * size) for choice in reversed(choices)]
    return done


def _first_group(text: str) -> tuple[str, list[str], int, str] | None:
    """Return the text before a group, its choices, how many there really are, and the rest."""
    groups: list[list[int]] = []  # for each that is open, the places of its brace and commas
    first = None
    for mark in re.finditer(f"[{OPEN}{COMMA}{CLOSE}]", text):
        if mark[0] == OPEN:
            groups.append([mark.start()])
        elif groups and mark[0] == COMMA:
            groups[-1].append(mark.start())
        elif groups:
            cuts = [*groups.pop(), mark.start()]
            is_group = len(cuts) > 2 or re.fullmatch(_RANGE, text[cuts[0] + 1 : cuts[1]])
            if is_group and (first is None or cuts[0] < first[0]):
                first = cuts
    if first is None:
        return None
    choices = [text[start + 1 : end] for start, end in itertools.pairwise(first)]
    size = len(choices)
    if size == 1:
        choices, size = _range(choices[0])
    return text[: first[0]], choices, size, text[first[-1] + 1 :]


def _range(text: str) -> tuple[list[str], int]:
    span = re.fullmatch(_RANGE, text)
    assert span
    first, last = map(ord, span.group(4, 5)) if span[4] else map(int, span.group(1, 2))
    step = (int(span[3] or 1) or 1) * (1 if first <= last else -1)
    values = range(first, last + (1 if step > 0 else -1), step)
    if span[4]:
        return [chr(code) for code in values], len(values)
    is_padded = re.search(r"(?:^|\.\.)-?0\d", text)
    if len(values) > _MAX_WRITTEN_OUT or is_padded:
        return [SOME + MANY], len(values)
    return [str(value) for value in values], len(values)
