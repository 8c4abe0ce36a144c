"""The items that a parameter stands for, before they are split into words."""

import re
from collections.abc import Callable
from typing import NamedTuple

from sigil_hook_cli.guard.languages.shell import edits
from sigil_hook_cli.guard.languages.shell.arithmetic import calculate
from sigil_hook_cli.guard.languages.shell.context import Aborted, Shell
from sigil_hook_cli.guard.languages.shell.syntax import Parameter, Pieces
from sigil_hook_cli.guard.languages.shell.variables import ANY_ARGUMENTS, Array, Several
from sigil_hook_cli.guard.model.text import SOME, UNKNOWN, is_exact, plain

# Expands pieces without splitting them; with the second argument, as a pattern.
Render = Callable[[Pieces, bool], str]
_KNOWN_FLAGS = r"(?>[@=~LUfv]|([js])(\W)(.*?)\2)*+"


class Items(NamedTuple):
    """A scalar has one item, or none if it is unset."""

    texts: tuple[str, ...]
    joins: str = ""  # for a list: "@" if it stays apart inside quotes, "*" if it is joined


def _scalar(text: str | None) -> Items:
    return Items(() if text is None else (text,))


def look_up(shell: Shell, parameter: Parameter, render: Render) -> Items:
    """Return the value that a parameter names, with its prefix and its subscript applied."""
    name, prefix = parameter.name, parameter.prefix
    if prefix == "+":
        return _scalar(SOME)
    if not name:
        return _scalar(render(parameter.inner, False) if parameter.inner else None)
    subscript = None if parameter.subscript is None else plain(render(parameter.subscript, False))
    if prefix == "!" and shell.as_zsh():
        raise Aborted  # it has no such form
    if prefix == "!" and subscript in ("@", "*"):
        array = shell.variables.array(name)
        return Items(array.keys if array.is_counted() else (Several(SOME),), subscript)
    if prefix == "!":
        name = shell.variables.text(name)
        if not re.fullmatch(r"\w+", name) or parameter.operator in ("@", "*"):
            return _scalar(UNKNOWN)
    if name == "#":
        return _scalar(_count(shell.variables.array("@").items))
    items = _named(shell, name, subscript, is_counted=prefix == "#")
    if prefix != "#":
        return items
    text = "".join(items.texts)
    return _scalar(
        _count(items.texts) if items.joins else str(len(text)) if is_exact(text) else SOME
    )


def _count(texts: tuple[str, ...]) -> str:
    return SOME if any(isinstance(text, Several) for text in texts) else str(len(texts))


def _named(shell: Shell, name: str, subscript: str | None, *, is_counted: bool) -> Items:
    variables = shell.variables
    if name in ("@", "*"):
        return Items(variables.array("@").items, name)
    if name.isdecimal() and name != "0":
        return _item(shell, variables.array("@"), str(int(name[:9]) - 1))
    value = variables.get(name)
    if subscript in ("@", "*"):
        is_one_empty = value is None and not is_counted and shell.as_zsh()
        return Items(("",) if is_one_empty else variables.array(name).items, subscript)
    if subscript is not None:
        if isinstance(value, str) and is_exact(value) and shell.as_zsh():  # one of its characters
            return _scalar(SOME)
        array = variables.array(name)
        key = key_for(shell, array, subscript)
        return _scalar(None) if key is None else _item(shell, array, key)
    if not isinstance(value, Array):
        return _scalar(value)
    return Items(value.items, "*") if shell.as_zsh() else _item(shell, value, "0")


def key_for(shell: Shell, array: Array, subscript: str) -> str | None:
    """Return the key that a subscript means, or None if no item can have it. zsh counts from 1."""
    if array.is_associative:
        return subscript
    index = None if "," in subscript or array is ANY_ARGUMENTS else calculate(shell, subscript)
    if index is None or (index < 0 and not array.is_counted()):
        return SOME
    if index < 0:
        index += int(array.keys[-1]) + 1 if array.keys else 0
    elif shell.as_zsh():
        index -= 1
    return str(index) if index >= 0 else None


def _item(shell: Shell, array: Array, key: str) -> Items:
    pairs = list(zip(array.keys, array.items, strict=True))
    shell.budget.spend(len(pairs) // 16)
    shell.environment.has_guessed |= not (is_exact(key) and all(map(is_exact, array.keys)))
    if not is_exact(key):
        return _scalar(shell.environment.choose(array.items or ("",), UNKNOWN))
    if array.is_counted():
        return _scalar(dict(pairs).get(key))
    # From the first item that may be several words, nobody knows which is where.
    open_at = next(
        at for at, (k, x) in enumerate(pairs) if isinstance(x, Several) or not is_exact(k)
    )
    if key in array.keys[:open_at]:
        return _scalar(dict(pairs)[key])
    possible = tuple(dict.fromkeys(map(str, array.items[open_at:])))
    return _scalar(shell.environment.choose(possible, UNKNOWN))


def edited(shell: Shell, parameter: Parameter, items: Items, render: Render) -> Items:
    """Apply an operator that trims, replaces, slices or modifies, and then zsh's flags."""
    operator = parameter.operator
    if operator == ":":
        items = _after_colon(shell, parameter, items, plain(render(parameter.argument, False)))
    elif operator or parameter.argument:
        pattern, new = render(parameter.argument, True), render(parameter.replacement, False)
        shell.budget.spend(sum(map(len, items.texts)) // 8)
        was_open = not all(map(is_exact, items.texts))
        items = _each(items, lambda text: edits.edit(text, operator or "@", pattern, new))
        # What is cut from a pattern need not be what is cut from the names that it fits.
        shell.environment.has_guessed |= was_open and any(map(is_exact, items.texts))
    return _flagged(items, parameter.flags) if parameter.flags else items


def _each(items: Items, change: Callable[[str], str]) -> Items:
    texts = items.texts if items.joins else items.texts or ("",)
    changed = (Several(change(x)) if isinstance(x, Several) else change(x) for x in texts)
    return items._replace(texts=tuple(changed))


def _after_colon(shell: Shell, parameter: Parameter, items: Items, argument: str) -> Items:
    if edits.are_modifiers(argument):
        if shell.as_zsh():
            return _each(items, lambda text: edits.modify(text, argument, shell.process))
        if shell.variables.get(argument[0]) == UNKNOWN:  # to bash it is an offset, here of 0
            return items
    start, *more = [calculate(shell, part.strip()) for part in argument.split(":")[:2]]
    if items.joins:
        is_arguments = parameter.name in ("@", "*")
        texts = (shell.variables.text("0"),) * is_arguments + items.texts
        is_tail = start is not None and start >= 0 and not more and _count(texts[:start]) != SOME
        if start is None or None in more or (_count(texts) == SOME and not is_tail):
            return items._replace(texts=_some_of(items.texts))
        return items._replace(texts=texts[_span(len(texts), start, more)])
    text = "".join(items.texts)
    if start is None or None in more or not is_exact(text):
        return _scalar(SOME if text == SOME else UNKNOWN)
    return _scalar(text[_span(len(text), start, more)])


def _some_of(texts: tuple[str, ...]) -> tuple[str, ...]:
    """Return a list of which any part may be missing."""
    return tuple(map(Several, texts))


def _span(size: int, start: int, more: list[int | None]) -> slice:
    start = start + size if start < 0 else start
    length = more[0] if more else None
    if start < 0:
        return slice(0)
    return slice(start, None if length is None else length if length < 0 else start + length)


def _flagged(items: Items, flags: str) -> Items:
    if not re.fullmatch(_KNOWN_FLAGS, flags):
        return Items((Several(UNKNOWN),), items.joins)
    for flag in re.finditer(r"([js])(\W)(.*?)\2|.", flags):
        if flag[0] in "LU":
            items = _each(items, str.lower if flag[0] == "L" else str.upper)
        elif flag[1] == "j":
            items = _scalar(flag[3].join(items.texts))
        elif flag[1] == "s" or flag[0] == "f":
            parts = " ".join(items.texts).split(flag[3] or "\n")
            items = Items(tuple(x if is_exact(x) else Several(x) for x in parts if x), "@")
        elif flag[0] == "@" and items.joins:
            items = items._replace(joins="@")
    return items
