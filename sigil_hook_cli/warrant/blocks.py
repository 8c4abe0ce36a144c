"""Read one block's lines into its object, by the table of keys."""

import re
from typing import Any

from sigil_hook_cli.warrant import custom_syntax, readers
from sigil_hook_cli.warrant.js_text import WHITESPACE, shown, suggestion, trim, unquote
from sigil_hook_cli.warrant.keys import BLOCKS, V2_0, field_path, require_version, table_form
from sigil_hook_cli.warrant.lines import Section, with_key
from sigil_hook_cli.warrant.model import Line, Version, WarrantError

_CHAIN_ID = r'[0-9]+|"[0-9]+"'
_read_chain_actions = readers.steps(readers.without_comment, readers.filled_list)


class ParsedBlock:
    """A block's stored fields, and the lines that they came from."""

    def __init__(self, section: Section, version: Version) -> None:
        self.name = section.name
        self.version = version
        self.heading = section.heading
        self.fields: dict[str, Any] = {}
        self.lines: list[Line] = []
        self._numbers: dict[tuple[str, ...], int] = {}
        self._accumulated: dict[tuple[str, ...], list[str]] = {}
        self._in_chain_actions = False
        self._read(section.lines)

    def error(self, problem: str, *path: str) -> WarrantError:
        """Make an error at the first line that set a field under this path, or at the heading."""
        numbers = (at for field, at in self._numbers.items() if path and field[: len(path)] == path)
        return WarrantError(next(numbers, self.heading.number), problem)

    def _read(self, lines: list[Line]) -> None:
        rules = custom_syntax.CustomRules(self.version)
        for line in lines:
            if self.name == "custom" and trim(line.text).startswith(custom_syntax.RULE_STARTS):
                self.lines.append(rules.add(line))
            else:
                self.lines.append(self._read_line(with_key(line)))
        if self.name == "custom":
            self.fields["rules"] = rules.finish()
        for entries in self._accumulated.values():
            entries[:] = readers.dedupe(entries)

    def _read_line(self, line: Line) -> Line:
        try:
            if self.name == "evm" and re.fullmatch(_CHAIN_ID, line.key):
                self._read_chain(line)
            else:
                self._read_key(line)
                self._in_chain_actions = line.key == "chain_actions"
        except readers.BadValue as error:
            raise WarrantError(line.number, f"{shown(line.key)}: {error}") from None
        return line

    def _read_key(self, line: Line) -> None:
        path = field_path(self.name, line.key)
        if path is None:
            raise WarrantError(line.number, _unknown_key(self.name, line.key))
        key = BLOCKS[self.name].keys[table_form(line.key)[0]]
        require_version(key.since, self.version, line.number, shown(line.key))
        read = key.read_before_2_0 if key.read_before_2_0 and self.version < V2_0 else key.read
        value = read(line.value)
        if path in self._accumulated:
            self._accumulated[path] += value
            return
        self._store(line, path, value)
        if key.accumulates:
            self._accumulated[path] = value

    def _read_chain(self, line: Line) -> None:
        if not self._in_chain_actions or line.text[0] not in WHITESPACE:
            problem = "a chain's actions must be indented, directly below `chain_actions:`"
            raise WarrantError(line.number, problem)
        chain = unquote(line.key).lstrip("0") or "0"
        self._store(line, ("chainActions", chain), _read_chain_actions(line.value))

    def _store(self, line: Line, path: tuple[str, ...], value: Any) -> None:
        if path in self._numbers:
            raise WarrantError(
                line.number,
                f"{shown(line.key)} is already set on line {self._numbers[path]}; "
                "merge the two lines or remove one",
            )
        self._numbers[path] = line.number
        parent = self.fields
        for name in path[:-1]:
            parent = parent.setdefault(name, {})
        parent[path[-1]] = value


def _unknown_key(block: str, written: str) -> str:
    homes = [name for name in BLOCKS if field_path(name, written)]
    if f"{written}:".startswith(custom_syntax.RULE_STARTS):
        homes = ["custom"]
    known = [key.replace("*", "<NAME>") for key in BLOCKS[block].keys]
    if block == "custom":
        known += [start.removesuffix(":") for start in custom_syntax.RULE_STARTS]
    if written != trim(written):
        fix = "remove the space before the colon"
    elif homes:
        fix = f"move it under ## {' or ## '.join(homes)}"
    else:
        fix = suggestion(written, known)
    return f"## {block} has no key {shown(written)}; {fix}"
