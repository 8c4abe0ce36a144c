"""The calls of a library that make, read and change lists and dictionaries."""

from sigil_hook_cli.guard.languages.library.expressions import pairs_of, record
from sigil_hook_cli.guard.languages.library.functions import escape
from sigil_hook_cli.guard.languages.library.members import field_of, key_of, member, set_member
from sigil_hook_cli.guard.languages.library.operators import as_value, contains
from sigil_hook_cli.guard.languages.library.passing import ANY_KEYWORD
from sigil_hook_cli.guard.languages.library.values import (
    NOTHING,
    Entries,
    Fields,
    Loose,
    More,
    Value,
    bare,
    integer,
    is_nothing,
    loosened,
    number,
    unknown_from,
)
from sigil_hook_cli.guard.languages.library.walk import LibraryCall
from sigil_hook_cli.guard.model.state import UNSET
from sigil_hook_cli.guard.model.text import SOME, UNKNOWN, is_exact

_MAX_COUNTED = 4  # a longer range is any number of numbers


def _is_counted(entries: tuple[Value, ...]) -> bool:
    return not any(isinstance(entry, More) for entry in entries)


def _pair(first: Value, second: Value, *, is_optional: bool) -> Value:
    pair = Entries((first, second), is_fixed=True)
    return More(pair) if is_optional else pair


def copy_list(call: LibraryCall) -> Value:
    return call.walk.new_list(call.entries(0) if call.args else ())


def reordered(call: LibraryCall) -> Value:
    """Return a list's entries in an order that is not known, perhaps without those that repeat."""
    escape(call.walk, *call.args[1:], *call.keywords.values())
    entries = call.entries(0) if call.args else ()
    return call.walk.new_list(entries if len(entries) < 2 else [More(bare(x)) for x in entries])


def reverse(call: LibraryCall) -> Value:
    return call.walk.new_list(call.entries(0)[::-1])


def concatenate_lists(call: LibraryCall) -> Value:
    entries: list[Value] = []
    for arg in call.args:
        entries += call.walk.memory.entries(arg) if isinstance(arg, Entries) else [arg]
    return call.walk.new_list(entries)


def flatten(call: LibraryCall) -> Value:
    entries: list[Value] = []
    for entry in call.entries(0):
        inner = call.walk.memory.entries(x) if isinstance(x := bare(entry), Entries) else (x,)
        entries += [More(bare(each)) for each in inner] if isinstance(entry, More) else inner
    return call.walk.new_list(entries)


def length(call: LibraryCall) -> Value:
    if isinstance(call.arg(0), Entries) and _is_counted(entries := call.entries(0)):
        return number(len(entries))
    return SOME


def any_entry(call: LibraryCall) -> Value:
    escape(call.walk, *call.keywords.values())
    if len(call.args) > 1 and not isinstance(call.arg(0), Entries):
        return call.walk.memory.choose(map(bare, call.args))
    return loosened(call.walk.memory.choose(map(bare, (*call.entries(0), *call.args[1:]))))


def entry_at(call: LibraryCall) -> Value:
    return member(call.walk, call.arg(0), call.arg(1), is_item=True)


def part(call: LibraryCall) -> Value:
    """Return a slice of a list or a text."""
    whole, given = call.arg(0), [call.given(at) for at in (1, 2, 3)]
    bounds = [integer(each) for each in given]
    is_plain = bounds[2] != 0 and all(
        bound is not None or each is None or is_nothing(each)
        for bound, each in zip(bounds, given, strict=True)
    )
    if not isinstance(whole, Entries):
        if isinstance(whole, str) and is_exact(whole) and is_plain:
            return Loose(whole[slice(*bounds)])
        return SOME if whole == SOME else unknown_from(whole)
    entries = call.entries(0)
    skipped = entries[: bounds[0] or 0]
    is_tail = bounds[1:] == [None, None] and (bounds[0] or 0) >= 0 and _is_counted(skipped)
    if is_plain and (is_tail or _is_counted(entries)):
        return call.walk.new_list(entries[slice(*bounds)])
    return call.walk.new_list(More(bare(entry)) for entry in entries)


def numbers(call: LibraryCall) -> Value:
    bounds = [bound for arg in call.args if (bound := integer(arg)) is not None]
    if not 0 < len(bounds) == len(call.args) < 3:
        return call.walk.new_list([More(SOME)], is_fixed=True)
    first = range(*bounds)[: _MAX_COUNTED + 1]
    entries = map(number, first) if len(first) <= _MAX_COUNTED else (SOME, More(SOME))
    return call.walk.new_list(entries, is_fixed=True)


def numbered(call: LibraryCall) -> Value:
    entries = call.entries(0)
    return call.walk.new_list(
        _pair(SOME, bare(x), is_optional=isinstance(x, More)) for x in entries
    )


def zipped(call: LibraryCall) -> Value:
    lists = [call.walk.memory.entries(arg) for arg in call.args]
    if all(map(_is_counted, lists)):
        return call.walk.new_list(Entries(row, is_fixed=True) for row in zip(*lists, strict=False))
    row = tuple(call.walk.memory.entry(entries, None) for entries in lists)
    return call.walk.new_list([More(Entries(row, is_fixed=True))])


def add_entries(call: LibraryCall) -> None:
    if isinstance(items := call.arg(0), Entries):
        call.walk.memory.extend(items, call.args[1:])
        if items.is_shared:
            escape(call.walk, *call.args[1:])


def extend(call: LibraryCall) -> None:
    add_entries(call.with_args(call.arg(0), *call.entries(1)))


def add_first(call: LibraryCall) -> None:
    if isinstance(items := call.arg(0), Entries):
        call.walk.memory.replace(items, (*call.args[1:], *call.entries(0)))


def insert(call: LibraryCall) -> None:
    items, entries, at = call.arg(0), call.entries(0), integer(call.arg(1))
    if isinstance(items, Entries) and at is not None and _is_counted(entries):
        call.walk.memory.replace(items, (*entries[:at], call.arg(2), *entries[at:]))
    else:
        disturb(call.with_args(items))
        add_entries(call.with_args(items, call.arg(2)))


def disturb(call: LibraryCall) -> Value:
    """Move a list's entries, or take some out."""
    if isinstance(container := call.arg(0), Entries | Fields):
        call.walk.memory.loosen(container)
    escape(call.walk, *call.args[1:], *call.keywords.values())
    return container


def take(call: LibraryCall) -> Value:
    """Take an entry out of a list: by default the last."""
    items, entries, memory = call.arg(0), list(call.entries(0)), call.walk.memory
    at = integer(call.arg(1)) if len(call.args) > 1 else -1
    is_there = at is not None and -len(entries) <= at < len(entries)
    if isinstance(items, Entries) and at is not None and is_there and _is_counted(tuple(entries)):
        taken = entries.pop(at)
        memory.replace(items, entries)
        return taken
    disturb(call.with_args(items))
    return memory.entry(entries, None)


def take_first(call: LibraryCall) -> Value:
    return take(call.with_args(call.arg(0), number(0)))


def has(call: LibraryCall) -> Value:
    return as_value(contains(call.walk, call.arg(0), call.arg(1)))


def new_dictionary(call: LibraryCall) -> Value:
    """Make a dictionary from another or from pairs, and from keywords."""
    memory, pairs = call.walk.memory, dict[str, Value]()
    if call.args and not isinstance(call.arg(0), Entries):
        pairs = pairs_of(call.walk, call.arg(0))
    for entry in call.entries(0) if isinstance(call.given(0), Entries) else ():
        key, value = (memory.entry(memory.entries(bare(entry)), at) or UNKNOWN for at in (0, 1))
        name = key_of(key)
        if name is None or isinstance(entry, More):
            pairs[ANY_KEYWORD] = UNKNOWN
        if name is None:
            escape(call.walk, value)
        else:
            pairs[name] = value
    return record(call.walk, {**pairs, **call.keywords})


def get_field(call: LibraryCall) -> Value:
    """Return a field, or else the default that follows its name."""
    owner, key, default = call.arg(0), call.arg(1), call.given(2, "default")
    if not isinstance(owner, Fields):
        return UNKNOWN
    value = field_of(call.walk, owner, key)
    if value is None:
        return NOTHING if default is None else default
    if value != UNKNOWN and key_of(key) is not None:
        return value
    return call.walk.memory.choose([value, NOTHING if default is None else default])


def set_field(call: LibraryCall) -> Value:
    set_member(call.walk, call.arg(0), call.arg(1), call.arg(2))
    return call.arg(0)


def default_field(call: LibraryCall) -> Value:
    value = get_field(call)
    set_member(call.walk, call.arg(0), call.arg(1), value)
    return value


def remove_field(call: LibraryCall) -> Value:
    value = get_field(call)
    set_member(call.walk, call.arg(0), call.arg(1), UNSET)
    return value


def update_fields(call: LibraryCall) -> Value:
    for pairs in (*(pairs_of(call.walk, arg) for arg in call.args[1:]), call.keywords):
        for name, value in pairs.items():
            set_member(call.walk, call.arg(0), UNKNOWN if name == ANY_KEYWORD else name, value)
    escape(call.walk, *(arg for arg in call.args[1:] if isinstance(arg, Entries)))
    return call.arg(0)


def field_pairs(call: LibraryCall) -> Value:
    return call.walk.new_list(
        _pair(loosened(name), value, is_optional=is_optional)
        for name, value, is_optional in _fields(call)
    )


def field_values(call: LibraryCall) -> Value:
    found = _fields(call)
    return call.walk.new_list(
        More(value) if is_optional else value for _, value, is_optional in found
    )


def _fields(call: LibraryCall) -> list[tuple[str, Value, bool]]:
    """Return the name and the value of each field, and whether it may be missing."""
    owner, memory = call.arg(0), call.walk.memory
    if isinstance(owner, Entries):
        return [(SOME, bare(entry), isinstance(entry, More)) for entry in call.entries(0)]
    if not isinstance(owner, Fields):
        return [(UNKNOWN, UNKNOWN, True)]
    found = [(name, memory.field(owner, name), owner.is_loose) for name in memory.names(owner)]
    return found or [(UNKNOWN, UNKNOWN, True)] * owner.is_loose
