"""Reading, setting and calling the members of a value: attributes, items and methods."""

from collections.abc import Sequence

from sigil_hook_cli.guard.languages.library.functions import (
    bound,
    escape,
    hand_on,
    invoke,
)
from sigil_hook_cli.guard.languages.library.operators import inherits_variables, is_environment
from sigil_hook_cli.guard.languages.library.passing import Keywords
from sigil_hook_cli.guard.languages.library.tree import JumpKind, Role
from sigil_hook_cli.guard.languages.library.values import (
    Closure,
    Constant,
    Database,
    Entries,
    External,
    Fields,
    Loose,
    More,
    OpenFile,
    Sort,
    Value,
    integer,
    is_download,
    is_nothing,
    loosened,
    text_of,
    unknown_from,
)
from sigil_hook_cli.guard.languages.library.walk import LibraryCall, Walk
from sigil_hook_cli.guard.model.state import UNSET
from sigil_hook_cli.guard.model.text import DOWNLOAD, SOME, UNKNOWN, is_exact

_MAX_NAME = 200
_ON_EVERY_OBJECT = ("hasOwnProperty", "toString", "valueOf", "__proto__")
_RECEIVERS: dict[type, str] = {
    str: "<text>.",
    Loose: "<text>.",
    Entries: "<list>.",
    Closure: "<function>.",
    Fields: "<fields>.",
    OpenFile: "<file>.",
    Database: "<database>.",
}


def external(walk: Walk, dotted: str) -> Value:
    """Return something from the library: its value if that is known, or else its name."""
    value = walk.memory.lookup(walk.library, dotted)
    return External(dotted) if value is None else value


def variable(walk: Walk, name: str) -> str | None:
    """Return an environment variable, or None if it is known to be unset."""
    if not is_exact(name):
        return UNKNOWN
    if walk.environment.lookup(walk.run.process.scope, name) is UNSET:
        return None
    # The guard only supposes that the call starts with these values.
    value = walk.run.variable(name)
    return Loose(value) if name in ("SHELL", "TMPDIR") or name.startswith("XDG_") else value


def set_variable(walk: Walk, name: str, value: Value) -> None:
    if is_exact(name):
        walk.run.process.set_variable(name, None if value is UNSET else str(text_of(value)))
    else:
        walk.environment.has_guessed = True


def key_of(key: Value) -> str | None:
    """Return the name of the field that `key` selects, if that is known."""
    text = text_of(key)
    return str(text) if is_exact(text) else None


def field_of(walk: Walk, owner: Fields, key: Value) -> Value:
    """Return a field, any field if `key` is unknown, and None if there is none."""
    name = key_of(key)
    if name is None:
        held = [each for each in walk.memory.all_held(owner) if each not in (None, UNSET)]
        if owner.sort is not Sort.PLAIN:
            escape(walk, owner)
        if owner.is_loose and not held:
            return UNKNOWN
        return walk.memory.found(loosened(walk.memory.choose(held)))
    value = walk.memory.field(owner, name)
    if value is None and inherits_variables(owner):
        return variable(walk, name)
    return UNKNOWN if value is None and owner.is_loose else value


def member(walk: Walk, owner: Value, key: Value, *, is_item: bool) -> Value:
    name = key_of(key)
    if is_environment(walk, owner) and (is_item or not walk.dialect.passes_receiver):
        value: Value = variable(walk, text_of(key))
        return walk.dialect.missing if value is None else value
    if isinstance(owner, External):
        return external(walk, f"{owner.dotted[-_MAX_NAME:]}.{name}") if name else UNKNOWN
    if isinstance(owner, Fields):
        return _own_member(walk, owner, key, is_item=is_item)
    if isinstance(owner, Entries) and (is_item or name is None or isinstance(key, Constant)):
        value = walk.memory.entry(walk.memory.entries(owner), integer(key))
        return walk.dialect.missing if value is None else value
    if name and not is_item and (action := walk.dialect.attributes.get(name)):
        value = action(LibraryCall(walk, (owner,), {}))
        return UNKNOWN if value is None else value
    if isinstance(owner, Database):
        return owner
    return SOME if owner == SOME else unknown_from(owner)


def _own_member(walk: Walk, owner: Fields, key: Value, *, is_item: bool) -> Value:
    name = key_of(key)
    if is_item and owner.sort is not Sort.PLAIN:
        return UNKNOWN
    if name in ("prototype", "__dict__", "__class__", "constructor"):
        escape(walk, owner)
        return UNKNOWN
    value = field_of(walk, owner, key)
    if name in owner.bound and walk.memory.lookup(owner, name) is None:
        # Only another way has set it. A framework calls methods in an order that works.
        is_error = walk.dialect.missing == UNKNOWN and value is None
        is_set_first = owner.sort is Sort.INSTANCE and owner.is_shared
        if (is_error or is_set_first) and not walk.environment.has_guessed:
            walk.flow.jump(JumpKind.THROW)
    if value is None:
        return UNKNOWN if name in _ON_EVERY_OBJECT else walk.dialect.missing
    if not isinstance(value, Closure) or is_item:
        return value
    if walk.dialect.passes_receiver and name in owner.bound:
        return value  # a function that was stored on an object is no method
    method = bound(walk, value, owner)
    return invoke(walk, method, (), {}) if value.routine.role is Role.GETTER else method


def set_member(walk: Walk, owner: Value, key: Value, value: Value) -> None:
    """Set an attribute or an item. UNSET deletes it."""
    name = key_of(key)
    if is_environment(walk, owner):
        set_variable(walk, text_of(key), value)
    elif isinstance(owner, Fields) and name is not None:
        setter = walk.memory.lookup(owner, f"<set {name}>")
        if isinstance(setter, Closure):
            invoke(walk, bound(walk, setter, owner), (value,), {})
        else:
            walk.environment.bind(owner, name, value)
        if owner.is_shared:
            escape(walk, value)
    elif isinstance(owner, Entries):
        _set_entry(walk, owner, integer(key), value)
    else:
        if isinstance(owner, Fields):
            walk.memory.loosen(owner)
        elif isinstance(owner, External) and name and not isinstance(value, Closure):
            dotted = name if owner.dotted in ("global", "globalThis") else f"{owner.dotted}.{name}"
            if walk.dialect.action(dotted) is None:
                walk.environment.bind(walk.library, dotted, loosened(value))
        escape(walk, value)


def _set_entry(walk: Walk, items: Entries, index: int | None, value: Value) -> None:
    entries = list(walk.memory.entries(items))
    is_certain = not any(isinstance(entry, More) for entry in entries)
    if index is not None and is_certain and -len(entries) <= index < len(entries):
        if value is UNSET:
            del entries[index]
        else:
            entries[index] = value
        walk.memory.replace(items, entries)
        return
    walk.memory.loosen(items)
    if value is not UNSET:
        walk.memory.extend(
            items, walk.memory.entries(value) if isinstance(value, Entries) else [value]
        )


def call_method(
    walk: Walk, owner: Value, key: Value, args: Sequence[Value], keywords: Keywords
) -> Value:
    name = key_of(key)
    is_own = isinstance(owner, Fields) and (
        owner.sort is not Sort.PLAIN
        or (not walk.dialect.passes_receiver and name in (*owner.given, *owner.bound))
    )
    calls = walk.dialect.calls
    if isinstance(owner, External) and name:
        dotted = f"{owner.dotted[-_MAX_NAME:]}.{name}"
        if f"<any>.{name}" not in calls or walk.dialect.action(dotted):
            return invoke(walk, external(walk, dotted), args, keywords)
    if is_own or name is None or isinstance(key, Constant):
        callee = member(walk, owner, key, is_item=False)
        if callee != UNKNOWN and not is_nothing(callee):
            return invoke(walk, callee, args, keywords)
    method = calls.get(f"{_RECEIVERS.get(type(owner))}{name}") or calls.get(f"<any>.{name}")
    if method:
        result = method(LibraryCall(walk, (owner, *args), keywords))
        return unknown_from(owner) if result is None else result
    if isinstance(owner, Database):
        for arg in args:
            if isinstance(arg, Closure):
                hand_on(walk, arg)
        return owner
    if is_download(owner) and f"*.{name}" not in calls:
        for arg in args:
            if isinstance(arg, Closure):
                hand_on(walk, arg, (More(DOWNLOAD),))
        return DOWNLOAD
    escape(walk, owner)
    result = invoke(walk, External(f"?.{name}"), args, keywords)
    return SOME if owner == SOME and result == UNKNOWN else result
