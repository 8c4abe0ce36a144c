"""A shell's variables, arguments and options, kept in the model's environment."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from sigil_hook_cli.guard.model.environment import Scope
from sigil_hook_cli.guard.model.process import Process
from sigil_hook_cli.guard.model.state import UNSET, Missing, any_of
from sigil_hook_cli.guard.model.text import SOME, UNKNOWN, is_exact

# The shell sets these itself.
_AUTOMATIC = {
    **dict.fromkeys(("$", "!", "?", "-", "BASHPID", "EPOCHSECONDS", "EUID", "HOSTNAME"), SOME),
    **dict.fromkeys(("LINENO", "PPID", "RANDOM", "SECONDS", "SRANDOM", "UID"), SOME),
    "BASH": "/bin/bash",
    "IFS": " \t\n",
}
_MAX_REFERENCES = 8


class Several(str):
    """A word that may really be any number of words, such as a pattern or an unknown list."""


class Array(NamedTuple):
    keys: tuple[str, ...]
    items: tuple[str, ...]
    is_associative: bool = False

    @classmethod
    def of(cls, items: Sequence[str]) -> "Array":
        return cls(tuple(map(str, range(len(items)))), tuple(items))

    def with_item(self, key: str | None, item: str) -> "Array":
        """Return the array with `item` under `key`, or with no key after its last item."""
        if key is None:
            last = self.keys[-1] if self.keys else "-1"
            key = str(int(last) + 1) if last.removeprefix("-").isdecimal() else SOME
        elif key in self.keys and is_exact(key):
            at = self.keys.index(key)
            return self._replace(items=(*self.items[:at], item, *self.items[at + 1 :]))
        pairs = [*zip(self.keys, self.items, strict=True), (key, item)]
        if not self.is_associative and all(key.isdecimal() for key, _ in pairs):
            pairs.sort(key=lambda pair: int(pair[0]))
        keys, items = zip(*pairs, strict=True)
        return self._replace(keys=keys, items=items)

    def without(self, key: str) -> "Array":
        kept = [at for at, each in enumerate(self.keys) if each != key]
        keys, items = (tuple(column[at] for at in kept) for column in (self.keys, self.items))
        return self._replace(keys=keys, items=items)

    def is_counted(self) -> bool:
        """Return whether the number and the order of its items are known."""
        return all(map(is_exact, self.keys)) and not any(isinstance(x, Several) for x in self.items)


Value = str | Array | None  # None is a variable that is known to be unset
ANY_ARGUMENTS = Array.of([Several(UNKNOWN)])


def _is_for_one_command(scope: Scope, name: str) -> bool:
    return name in scope.given and not scope.is_process


class Variables:
    def __init__(self, process: Process) -> None:
        self._process = process  # its scope is that of the function that is running
        self._environment = process.trace.environment
        self._root = process.scope
        self._attributed: set[str] = set()
        self.arrays: set[str] = set()  # the names that have held one
        self._options: set[str] = set()
        self._doubts_options = False
        self._assigned: set[str] = set()
        # A trap often names a variable that the script sets later, or that was local. If it has
        # no value when the trap goes off, it was hardly meant to come from outside.
        self.is_in_trap = False

    def get(self, name: str) -> Value:
        """Return a variable's value. One that the call never set is UNKNOWN."""
        name = self._referred_to(name)
        value = self._environment.lookup(self._process.scope, name)
        if isinstance(value, str | Array):
            return value
        if name == "PWD":
            return self._process.folder()
        self._environment.has_guessed |= name in ("BASH", "BASH_SOURCE")
        if name in ("BASH_SOURCE", "ZSH_ARGZERO"):
            return self.get("0")
        if name in _AUTOMATIC and (value is None or name != "IFS"):
            return _AUTOMATIC[name]
        is_unset = value is UNSET or (value is None and self.is_in_trap and name in self._assigned)
        return None if is_unset else UNKNOWN

    def text(self, name: str) -> str:
        value = self.get(name)
        return "".join(value.items[:1]) if isinstance(value, Array) else value or ""

    def array(self, name: str) -> Array:
        value = self.get(name)
        if isinstance(value, Array):
            return value
        return ANY_ARGUMENTS if value == UNKNOWN else Array.of([] if value is None else [value])

    def separators(self) -> str:
        """Return the characters at which a value is split into words."""
        value = self.get("IFS")
        return value if isinstance(value, str) and is_exact(value) else _AUTOMATIC["IFS"]

    def set(self, name: str, value: Value) -> None:
        name = self._referred_to(name)
        attributes = self.attributes(name)
        if isinstance(value, str) and ("l" in attributes or "u" in attributes):
            value = value.lower() if "l" in attributes else value.upper()
        if isinstance(value, Array):
            self.arrays.add(name)
        if "r" not in attributes:
            self.set_hidden(name, UNSET if value is None else value)
            self._assigned.add(name)
        if self.has_option("a"):
            self.export(name)

    def unset(self, name: str) -> None:
        scope = self._environment.owner(self._process.scope, name)
        self.set(name, None)
        self.export(name, False)
        if scope.parent and _is_for_one_command(scope, name):
            # bash shows the value behind it again, and a second `unset` takes that one too.
            outer = self._environment.owner(scope.parent, name)
            either = any_of([UNSET, self._environment.lookup(outer, name) or UNKNOWN])
            for each in (scope, outer):
                self._environment.bind(each, name, either)

    def get_hidden(self, name: str) -> Hashable:
        """Return what the shell keeps under a name that no variable can have, such as `f()`."""
        if name not in self._environment.bound:
            return None
        value = self._environment.lookup(self._process.scope, name)
        return None if isinstance(value, Missing) else value

    def set_hidden(self, name: str, value: Hashable) -> None:
        self._environment.bind(self._environment.owner(self._process.scope, name), name, value)

    def export(self, name: str, is_exported: bool = True) -> None:
        scope = self._environment.owner(self._process.scope, name)
        self._environment.export(scope, name, is_exported)
        if is_exported and scope.parent and _is_for_one_command(scope, name):
            # After `name=value function`, bash keeps the value if the function exported it.
            outer = self._environment.owner(scope.parent, name)
            values = [self._environment.lookup(each, name) for each in (outer, scope)]
            self._environment.bind(outer, name, any_of(values))
            self._environment.bind(outer, f"export {name}", any_of([None, True]))

    def attributes(self, name: str) -> str:
        """Return the letters that `declare` gave a variable."""
        return str(self.get_hidden(f"declare {name}") or "") if name in self._attributed else ""

    def add_attributes(self, name: str, letters: str, *, is_local: bool = False) -> None:
        self._attributed.add(name)
        scope = self._environment.owner(self._process.scope, name)
        before = "" if is_local else self.attributes(name)
        self._environment.bind(scope, f"declare {name}", before + letters)

    def has_attributes(self, name: str) -> bool:
        return name in self._attributed

    def has_option(self, letter: str) -> bool:
        """Return whether an option of `set` is on, whichever way led here."""
        key = (self._root, "set", letter)
        return letter in self._options and self._environment.state.get(key) is True

    def set_option(self, letter: str, is_on: bool) -> None:
        self._options.add(letter)
        self._environment.put((self._root, "set", letter), is_on and not self._doubts_options)

    def doubt_options(self) -> None:
        """Take no option that is set from now on for granted."""
        self._doubts_options = True

    def _referred_to(self, name: str) -> str:
        for _ in range(_MAX_REFERENCES if self._attributed else 0):
            if "n" not in self.attributes(name):
                break
            target = self.get_hidden(name)
            name = target if isinstance(target, str) and target else name
        return name
