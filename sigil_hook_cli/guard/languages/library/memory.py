"""Reading and changing variables, lists and objects on the present way."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sigil_hook_cli.guard.languages.library.tree import Home
from sigil_hook_cli.guard.languages.library.values import (
    Entries,
    Fields,
    Locals,
    Loose,
    More,
    Value,
    bare,
    loosened,
    unknown_from,
)
from sigil_hook_cli.guard.model.environment import Scope
from sigil_hook_cli.guard.model.state import LOST, UNSET, values_in
from sigil_hook_cli.guard.model.text import UNKNOWN, is_known
from sigil_hook_cli.guard.model.trace import Trace

_MAX_ENTRIES = 4096
_MAX_APPENDED = 256


class Looping(NamedTuple):
    """The round of a loop that is being followed."""

    born: int
    share: float
    is_open: bool  # it stands for any number of rounds


class Memory:
    def __init__(self, trace: Trace) -> None:
        self._environment = trace.environment
        self._budget = trace.budget
        self.loops: list[Looping] = []
        self.has_lost = False  # some value had too many alternatives to keep

    def lookup(self, scope: Scope, name: str) -> Value:
        """Return a variable or a field, or None if this way has none."""
        value = self._environment.lookup(scope, name)
        return None if value is UNSET else self.found(value)

    def found(self, value: Value) -> Value:
        if value is LOST:
            self.has_lost = True
            return UNKNOWN
        return value

    def choose(self, values: Iterable[Value]) -> Value:
        """Return one of `values`. The other ways get the others."""
        options = list(dict.fromkeys(values))
        return self.found(self._environment.choose(options, LOST)) if options else UNKNOWN

    def home(self, frame: Locals, name: str, home: Home) -> Locals:
        """Return the frame in which an assignment binds `name`."""
        if home is Home.BLOCK:
            return frame
        if home is Home.FUNCTION:
            return frame.function
        while frame.outer:
            if home is Home.NEAREST and (name in frame.bound or name in frame.given):
                break
            frame = frame.outer
        return frame

    def new_list(self, entries: Iterable[Value], *, is_fixed: bool = False) -> Entries:
        first = tuple(entries)
        self._budget.spend(len(first) // 8)
        if len(first) > _MAX_ENTRIES:
            first = tuple(More(value) for value in dict.fromkeys(map(bare, first)))
        return Entries(first, is_fixed=is_fixed)

    def entries(self, value: Value) -> tuple[Value, ...]:
        """Return what a loop over `value` gets. Each entry is a value, or a `More`."""
        if isinstance(value, Fields):
            keys: list[Value] = list(self.names(value))
            return (
                (*(More(loosened(key)) for key in keys or [UNKNOWN]),)
                if value.is_loose
                else (*map(loosened, keys),)
            )
        if isinstance(value, Loose) and is_known(value):  # a file, or a program's output
            return tuple(More(Loose(line)) for line in value.splitlines() or [UNKNOWN])
        if not isinstance(value, Entries):
            return (More(unknown_from(value)),)
        entries = (*self._in_order(value), *map(More, value.extras))
        self._budget.spend(len(entries) // 16)
        if value.is_shared and not value.is_fixed:
            entries = entries or (UNKNOWN,)
        if value.is_loose:
            return tuple(More(loosened(bare(entry))) for entry in entries)
        return entries

    def entry(self, entries: Sequence[Value], index: int | None) -> Value:
        """Return the entry at `index`, any entry if that is None, and None if there is none."""
        if index is None:
            return self.choose(map(bare, entries))
        if index < 0:
            entries, index = entries[::-1], -index - 1
        for at, entry in enumerate(entries[: index + 1]):
            if isinstance(entry, More):
                return self.choose(loosened(bare(each)) for each in entries[at:])
        return entries[index] if index < len(entries) else None

    def extend(self, items: Entries, entries: Sequence[Value]) -> None:
        """Add entries. What a loop may add is noted once, not as every possible selection."""
        if (
            items.extras
            or len(entries) > _MAX_APPENDED
            or self._may_repeat(items)
            or len(before := self._in_order(items)) > _MAX_APPENDED
        ):
            self._add_extras(items, entries)
        else:
            self._environment.put(items, (*before, *entries))

    def replace(self, items: Entries, entries: Sequence[Value]) -> None:
        if items.extras or items.is_loose or self._may_repeat(items):
            self.loosen(items)
            self._add_extras(items, entries)
        else:
            self._environment.put(items, tuple(entries))

    def loosen(self, container: Entries | Fields) -> None:
        if not container.is_loose and not (isinstance(container, Entries) and container.is_fixed):
            container.is_loose = True
            self._note(container, "loose")

    def field(self, fields: Fields, name: str) -> Value:
        """Return a field, or None if there is none."""
        value = self.lookup(fields, name)
        return loosened(value) if fields.is_loose else value

    def names(self, fields: Fields) -> list[str]:
        """Return the names of the fields that are its own on this way."""
        self._budget.spend((len(fields.given) + len(fields.bound)) // 4)
        names = dict.fromkeys((*fields.given, *sorted(fields.bound)))
        return [name for name in names if name[:1] != "<" and self.lookup(fields, name) is not None]

    def all_held(self, holder: Entries | Scope) -> list[Value]:
        """Return whatever a list, an object or a frame may hold on any way that gets here."""
        state = self._environment.state
        if isinstance(holder, Entries):
            versions = [each for each in values_in(state.get(holder)) if isinstance(each, tuple)]
            held = [bare(entry) for each in (holder.first, *versions) for entry in each]
            held += holder.extras
        else:
            held = list(holder.given.values())
            for name in sorted(holder.bound):
                held += values_in(state.get((holder, name)))
        self._budget.spend(len(held) // 8)
        return held

    def _in_order(self, items: Entries) -> tuple[Value, ...]:
        changed = self.found(self._environment.get(items))
        if changed is None:
            return items.first
        return changed if isinstance(changed, tuple) else (More(UNKNOWN),)

    def _may_repeat(self, items: Entries) -> bool:
        share = self._environment.state.share
        around = (loop for loop in self.loops if loop.born > items.born)
        return any(loop.is_open or share < loop.share for loop in around)

    def _add_extras(self, items: Entries, entries: Sequence[Value]) -> None:
        items.extras.update(dict.fromkeys(map(bare, entries)))
        self._note(items, "extras")

    def _note(self, container: Entries | Fields, note: str) -> None:
        """Show a note in the state, so that a loop is followed once more."""
        if any(loop.is_open and loop.born > container.born for loop in self.loops):
            self._environment.put((container, f"<{note}>"), True)
