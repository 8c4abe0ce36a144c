"""What an expression may be worth.

Most values are text in the sense of `model.text`. A path is its text, a file that is open for
reading is its content, a promise is its result, and UNKNOWN stands for a value of any type.

A list or an object is only a handle, compared by identity. It holds the contents that it was made
with, and the state holds what each way has changed since.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count

from sigil_hook_cli.guard.languages.library.tree import Routine
from sigil_hook_cli.guard.model.environment import Scope
from sigil_hook_cli.guard.model.text import DOWNLOAD, SOME, UNKNOWN, is_exact

Value = Hashable
MAX_TEXT = 65_536  # so that doubling a string again and again stays cheap
births = count()  # tells what a round of a loop made from what was there before


class Loose(str):
    """Text that is good enough to name a target, but not to decide a condition."""


@dataclass(frozen=True, slots=True)
class Constant:
    """A number, a truth value or nothing. A number that is not known is SOME instead."""

    value: float | None
    spelling: str


NOTHING = Constant(None, "None")
UNDEFINED = Constant(None, "undefined")
TRUE = Constant(True, "true")
FALSE = Constant(False, "false")


@dataclass(frozen=True, slots=True)
class External:
    """Something from a library, by its dotted name."""

    dotted: str


@dataclass(frozen=True, slots=True)
class More:
    """Among a list's entries: any number of this value, or none."""

    value: Value


@dataclass(frozen=True, slots=True)
class OpenFile:
    """A file that is open for writing."""

    path: str


@dataclass(frozen=True, slots=True)
class Database:
    """A connection, or one of its cursors."""

    place: str
    is_scratch: bool


class Locals(Scope):
    """The variables of a module, a call, a class's body or a block."""

    __slots__ = ("born", "function", "is_captured", "is_class", "outer", "yielded")

    def __init__(
        self, outer: "Locals | None", given: Mapping[str, Value], *, is_block: bool = False
    ) -> None:
        super().__init__(outer, given)
        self.outer = outer
        self.born = next(births)
        self.function: Locals = outer.function if outer and is_block else self
        self.is_class = False
        self.is_captured = False  # a function may use its variables after it has ended
        self.yielded: Entries | None = None


class Entries:
    """A list, a tuple or a set. Its notes only ever grow, and hold for every way."""

    __slots__ = ("born", "extras", "first", "is_fixed", "is_loose", "is_shared")

    def __init__(self, first: tuple[Value, ...], *, is_fixed: bool = False) -> None:
        self.first = first
        self.is_fixed = is_fixed
        self.born = next(births)
        self.extras: dict[Value, None] = {}  # what some rounds of a loop may have added
        self.is_loose = False  # its entries may have been moved or taken out
        self.is_shared = False  # code that is not followed has it


class Sort(Enum):
    PLAIN = auto()  # a dictionary, or an object literal
    CLASS = auto()
    INSTANCE = auto()


class Fields(Scope):
    """A dictionary, an object or a class. Its parent is its class, or its base."""

    __slots__ = ("born", "has_instances", "is_loose", "is_shared", "sort")

    def __init__(
        self, given: Mapping[str, Value], sort: Sort = Sort.PLAIN, parent: "Fields | None" = None
    ) -> None:
        super().__init__(parent, given)
        self.sort = sort
        self.born = next(births)
        self.has_instances = False
        self.is_loose = False  # it may have other fields, or other values
        self.is_shared = False


@dataclass(frozen=True, slots=True)
class Closure:
    routine: Routine
    frame: Locals
    defaults: tuple[tuple[str, Value], ...] = ()
    receiver: Value = None


@dataclass(frozen=True, slots=True)
class Partial:
    """A function with its first arguments."""

    callee: Value
    args: tuple[Value, ...]
    keywords: tuple[tuple[str, Value], ...]


def is_newer(key: Hashable, born: int) -> bool:
    """Return whether a key of the state belongs to something that was made after `born`."""
    holder = key[0] if isinstance(key, tuple) else key
    return isinstance(holder, Locals | Fields | Entries) and holder.born > born


def number(value: float) -> Value:
    return Constant(value, str(value)) if abs(value) < 2**63 else SOME


def integer(value: Value) -> int | None:
    return value.value if isinstance(value, Constant) and isinstance(value.value, int) else None


def is_nothing(value: Value) -> bool:
    return isinstance(value, Constant) and value.value is None


def text_of(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, More):
        return text_of(value.value)
    return Loose(value.spelling) if isinstance(value, Constant) else UNKNOWN


def is_sure(value: Value) -> bool:
    """Return whether `value` is text that can decide a condition."""
    return type(value) is str and is_exact(value)


def is_download(value: Value) -> bool:
    return isinstance(value, str) and DOWNLOAD in value


def derived(text: str, *sources: Value) -> str:
    """Return `text`, which was made from `sources`, as no surer than they are."""
    if len(text) > MAX_TEXT:
        return unknown_from(text)
    return Loose(text) if Loose in map(type, sources) else text


def unknown_from(value: Value) -> str:
    """Return an unknown part of `value`. A part of a download is still one."""
    return DOWNLOAD if is_download(value) else UNKNOWN


def loosened(value: Value) -> Value:
    """Return `value` as it is to be taken when something may have replaced it."""
    if isinstance(value, Constant):
        return UNKNOWN if value.value is None else SOME
    return Loose(value) if isinstance(value, str) else value


def bare(entry: Value) -> Value:
    return entry.value if isinstance(entry, More) else entry
