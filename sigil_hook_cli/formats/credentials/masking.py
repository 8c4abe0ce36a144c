"""Turns credentials into zeros.

A token keeps its prefix and its length, so a pattern that matched it still does. Nothing that
means something to a shell is replaced: no space, quote, operator, wildcard, escape or variable.
"""

import re
from collections.abc import Collection, Mapping
from typing import Any

from sigil_hook_cli.formats.credentials import values
from sigil_hook_cli.formats.credentials.search import Found, find

_OWN = r"((?:[^\x00-\x7f]|[\w@%^+/:.-])+)"
_ESCAPE = r"\\+[nr]|\\."
_EXPANSION = r"\$\$|\$\{[^}]{0,200}\}|\$\([^)]{0,200}\)|`[^`]{0,200}`"
_VARIABLE = rf"{_EXPANSION}|\$(?!{values.NO_NAME})[A-Za-z_]\w*"
_NAMED_VARIABLE = r"\$\{?[A-Z][A-Z_]+\b"
_SHORTEST_QUOTED = 6  # a shorter value may stand in a message by chance


class Masker:
    """Masks the texts of one call, and remembers what it hid.

    `known` are credentials whatever their shape. `spared` are values that only look like one.
    """

    def __init__(self, known: Collection[str] = (), spared: Collection[str] = ()) -> None:
        self._known = [value for value in known if len(value) >= _SHORTEST_QUOTED]
        self._spared = spared
        self._done: dict[str, str] = {}
        self.hidden: dict[str, str] = {}  # each value, and what it became
        self.guessed: dict[str, None] = {}  # those that only their place gave away, in order

    def text(self, text: str) -> str:
        if text not in self._done:  # a call has most of its texts twice
            self._done[text] = self._mask(text)
        return self._done[text]

    def _mask(self, text: str) -> str:
        found = [each for each in find(text) if text[each.start : each.end] not in self._spared]
        if found:
            text = self._without_repeats(self._without(text, found))
        for value in self._known:
            if value in text:
                text = text.replace(value, self.hidden.setdefault(value, "0" * len(value)))
        return text

    def json(self, value: Any, *, by_name: bool = False) -> Any:
        """Mask every string in a value. `by_name` takes a member's name as its text's context."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list | tuple):
            return [self.json(each, by_name=by_name) for each in value]
        if not isinstance(value, Mapping):
            return value
        masked = {}
        for name, member in value.items():
            if by_name and isinstance(member, str):
                masked[self.text(name)] = self.member(name, member)
            else:
                masked[self.text(name)] = self.json(member, by_name=by_name)
        return masked

    def member(self, name: str, text: str) -> str:
        """Mask the value of a named member, such as `password`. Masking keeps every length."""
        return self.text(f"{name}='{text}'")[len(name) + 2 : -1]

    def quotation(self, text: str) -> str:
        """Mask a message that may quote the call, out of context or cut short."""
        for value in sorted(self.hidden, key=len, reverse=True):
            start = value[:_SHORTEST_QUOTED]
            if len(value) >= _SHORTEST_QUOTED and start in text:
                text = text.replace(value, self.hidden[value])
                text = _without_cut_short(text, value, self.hidden[value])
        return self.text(text)

    def _without_repeats(self, text: str) -> str:
        """Mask a credential also where it stands again with nothing to give it away."""

        def hide(word: re.Match[str]) -> str:
            is_masked = "0" * _SHORTEST_QUOTED in word[0]  # and must keep its prefix
            is_repeat = word[0] in self.hidden and not is_masked and values.is_made_up(word[0])
            return self.hidden[word[0]] if is_repeat else word[0]

        return re.sub(r"[\w!#%^+-]{8,}+(?![<>])", hide, text)

    def _without(self, text: str, found: list[Found]) -> str:
        characters = list(text)
        for each in sorted(found, key=Found.is_token):  # tokens last, to get their prefixes back
            value, zeros = text[each.start : each.end], _zeros(text, each)
            characters[each.start : each.end] = zeros
            if each.is_token():
                characters[each.lead : each.start] = text[each.lead : each.start]
            if zeros != value:
                self.hidden[value] = zeros
                if not each.is_token():
                    self.guessed[value] = None
        return "".join(characters)


def mask(text: str) -> str:
    return Masker().text(text)


def _zeros(text: str, found: Found) -> str:
    value, before = text[found.start : found.end], text[found.start - 1]
    if found.is_token():
        return re.sub(r"[^.=]", "0", value)
    # In single quotes a `$` is the password's own, unless an outer shell has its variable there.
    kept = _NAMED_VARIABLE if before == "'" else _VARIABLE
    zeros = re.sub(
        f"{_ESCAPE}|{kept}|{_OWN}", lambda run: "0" * len(run[0]) if run[1] else run[0], value
    )
    if before.isspace() and text[found.end : found.end + 1] in ("<", ">"):
        return zeros[:-1] + "_"  # digits alone would name a file descriptor
    return zeros


def _without_cut_short(text: str, value: str, zeros: str) -> str:
    """Mask each start of `value` that an ellipsis follows."""
    *cut, rest = text.split("...")
    for index, piece in enumerate(cut):
        start = piece.rfind(value[:_SHORTEST_QUOTED])
        if start >= 0 and value.startswith(piece[start:]):
            cut[index] = piece[:start] + zeros[: len(piece) - start]
    return "...".join([*cut, rest])
