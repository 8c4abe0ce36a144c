"""Operators, and whether a value is true. Where a condition cannot be decided, it is None."""

import operator
import posixpath
import re
from collections.abc import Callable, Sequence
from functools import reduce

from sigil_hook_cli.guard.languages.library.values import (
    FALSE,
    TRUE,
    Closure,
    Constant,
    Entries,
    External,
    Fields,
    Loose,
    More,
    Sort,
    Value,
    bare,
    derived,
    is_nothing,
    is_sure,
    number,
    text_of,
)
from sigil_hook_cli.guard.languages.library.walk import Walk
from sigil_hook_cli.guard.model.text import DOWNLOAD, SOME, UNKNOWN, is_exact

_PERCENT_FIELD = re.compile(r"%(?:\((\w*)\))?[-+ #0-9.]*([a-zA-Z%])")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def truth(walk: Walk, value: Value) -> bool | None:
    if isinstance(value, Constant):
        return bool(value.value)
    if type(value) is str:
        return bool(value) if is_exact(value) else None
    if isinstance(value, Entries | Fields) and walk.dialect.empty_is_false:
        if isinstance(value, Fields) and value.sort is not Sort.PLAIN:
            return None
        entries = walk.memory.entries(value)
        return (
            None if entries and all(isinstance(each, More) for each in entries) else bool(entries)
        )
    return True if isinstance(value, Entries | Fields | Closure) else None


def nullness(value: Value) -> bool | None:
    """Return whether `value` is None, null or undefined."""
    if isinstance(value, Constant):
        return value.value is None
    if isinstance(value, str):
        return None if value in (UNKNOWN, DOWNLOAD, SOME) else False
    return False if isinstance(value, Entries | Fields | Closure) else None


def as_value(holds: bool | None) -> Value:
    return UNKNOWN if holds is None else TRUE if holds else FALSE


def equal(left: Value, right: Value) -> bool | None:
    if is_nothing(left) and is_nothing(right):
        return left == right or None  # null equals undefined only loosely
    if is_nothing(left) or is_nothing(right):
        other = right if is_nothing(left) else left
        return None if isinstance(other, Loose) else nullness(other)
    if isinstance(left, Constant) and isinstance(right, Constant):
        if left.value == right.value and type(left.value) is not type(right.value):
            return None  # 1 equals true only loosely
        return left.value == right.value
    return left == right if is_sure(left) and is_sure(right) else None


def contains(walk: Walk, whole: Value, part: Value) -> bool | None:
    if isinstance(whole, str):
        return text_of(part) in whole if is_sure(whole) and is_sure(part) else None
    if isinstance(whole, Fields) and whole.sort is Sort.PLAIN and not whole.is_loose:
        is_decided = is_sure(part) and not inherits_variables(whole)
        return walk.memory.field(whole, text_of(part)) is not None if is_decided else None
    if not isinstance(whole, Entries):
        return None
    answers = set()
    for entry in walk.memory.entries(whole):
        answer = equal(bare(entry), part)
        answers.add(None if answer and isinstance(entry, More) else answer)
    return True if True in answers else None if None in answers else False


INHERITS = "<inherits>"  # a field of a copy of the environment's variables


def inherits_variables(fields: Fields) -> bool:
    return INHERITS in fields.given


def is_environment(walk: Walk, value: Value) -> bool:
    return isinstance(value, External) and value.dotted in walk.dialect.environments


def concatenate(walk: Walk, parts: Sequence[Value]) -> str:
    texts = [text_of(part) for part in parts]
    text = "".join(texts)
    walk.flow.spend(len(text) // 1024)
    return derived(text, *texts)


def join_paths(parts: Sequence[Value]) -> str:
    """Join parts of a path, of which an absolute one starts it again."""
    return derived(posixpath.join(*map(text_of, parts)) if parts else ".", Loose())


def _add(walk: Walk, operands: Sequence[Value]) -> Value:
    if any(isinstance(each, Entries) for each in operands) and walk.dialect.empty_is_false:
        return walk.new_list([entry for each in operands for entry in walk.memory.entries(each)])
    if all(map(_is_number, operands)):
        return _calculated(walk, operator.add, operands)
    if all(_is_number(each) or each == UNKNOWN for each in operands):
        return UNKNOWN
    return concatenate(walk, operands)


def _calculated(
    walk: Walk, calculate: Callable[[float, float], float], operands: Sequence[Value]
) -> Value:
    """Return the result of arithmetic. In a loop it is only some number, so that loops settle."""
    known = [x.value for x in operands if isinstance(x, Constant) and x.value is not None]
    if walk.memory.loops or len(known) < len(operands):
        return SOME
    return number(reduce(calculate, known))


def _subtract(walk: Walk, operands: Sequence[Value]) -> Value:
    return _calculated(walk, operator.sub, operands) if any(map(_is_number, operands)) else None


def _is_number(value: Value) -> bool:
    return isinstance(value, Constant) or value == SOME


def _divide(walk: Walk, operands: Sequence[Value]) -> Value:
    return SOME if any(isinstance(each, Constant) for each in operands) else join_paths(operands)


def _percent(walk: Walk, operands: Sequence[Value]) -> Value:
    template, given = operands
    if _is_number(template):
        return SOME
    entries = walk.memory.entries(given) if isinstance(given, Entries) else (given,)
    values = iter(entries)

    def fill(field: re.Match[str]) -> str:
        if field[2] == "%":
            return "%"
        if field[1] and isinstance(given, Fields):
            value = walk.memory.field(given, field[1])
        else:
            value = next(values, UNKNOWN)
        return formatted(value, field[2])

    return filled(walk, _PERCENT_FIELD, text_of(template), fill)


def filled(
    walk: Walk, field: re.Pattern[str], template: str, fill: Callable[[re.Match[str]], str]
) -> str:
    """Return `template` with each of its fields filled in."""

    def counted(match: re.Match[str]) -> str:
        text = fill(match)
        walk.flow.spend(1 + len(text) // 64)
        return text

    return derived(field.sub(counted, template), Loose())


def formatted(value: Value, conversion: str) -> str:
    """Return `value` as a field of a template shows it."""
    text = text_of(value)
    if conversion in ("d", "f", "i", "x") and not is_exact(text):
        return SOME
    return f"'{text}'" if conversion == "r" and isinstance(value, str) else text


def _negate(walk: Walk, operands: Sequence[Value]) -> Value:
    value = operands[0]
    return number(-value.value) if isinstance(value, Constant) and value.value else SOME


def _multiply(walk: Walk, operands: Sequence[Value]) -> Value:
    for each in operands:
        if isinstance(each, Entries):
            return walk.new_list(More(bare(entry)) for entry in walk.memory.entries(each))
    return SOME if all(map(_is_number, operands)) else UNKNOWN


def _not(walk: Walk, operands: Sequence[Value]) -> Value:
    holds = truth(walk, operands[0])
    return as_value(None if holds is None else not holds)


def _compare(name: str, left: Value, right: Value) -> Value:
    if isinstance(left, Constant) and isinstance(right, Constant):
        first, second = left.value, right.value
        if first is not None and second is not None:
            return as_value(_ORDERS[name](first, second))
    return UNKNOWN


_OPERATORS: dict[str, Callable[[Walk, Sequence[Value]], Value]] = {
    "+": _add,
    "-": _subtract,
    "/": _divide,
    "%": _percent,
    "*": _multiply,
    "negate": _negate,
    "not": _not,
    "number": lambda walk, operands: SOME,
    "arithmetic": lambda walk, operands: SOME if any(map(_is_number, operands)) else None,
    "last": lambda walk, operands: operands[-1],
    "text": concatenate,
    "repr": lambda walk, operands: Loose(formatted(operands[0], "r")),
    "==": lambda walk, operands: as_value(equal(*operands)),
    "in": lambda walk, operands: as_value(contains(walk, operands[1], operands[0])),
    "any": lambda walk, operands: walk.memory.entry(walk.memory.entries(operands[0]), None),
}


def operate(walk: Walk, name: str, operands: Sequence[Value]) -> Value:
    if name in _ORDERS:
        return _compare(name, *operands)
    return _OPERATORS[name](walk, operands) if name in _OPERATORS else None
