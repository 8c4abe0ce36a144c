"""A host's inventory of tools, read from manifests/HOST.toml."""

import functools
import os
import tomllib
from typing import Any, NamedTuple

from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.calls.wire_format import WireFormat
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import canon
from sigil_hook_cli.wire import PACKAGE

EXCLUDED = "excluded"
MCP = "MCP"
# A wheel carries the folder inside the package; a checkout has it at the top.
_PACKAGED = f"{PACKAGE}/manifests"
FOLDER = _PACKAGED if os.path.isdir(_PACKAGED) else f"{os.path.dirname(PACKAGE)}/manifests"


class Field(NamedTuple):
    name: str  # dots reach into objects
    cap: int  # in UTF-8 bytes
    role: str = ""  # what it becomes in the intent; without one it is only projected
    required: bool = False
    max_count: int = 0  # for a list of strings
    only_text: bool = False  # any other value counts as absent


class ToolClass(NamedTuple):
    name: str
    action: str
    effect: ToolEffect
    fields: tuple[Field, ...]
    withheld: tuple[str, ...]  # the other keys that its input is known to have
    coverage: str
    patch: str = ""  # the key of the input that holds patch text
    sole: bool = False  # an input with any other key does not have this class
    when: tuple[tuple[str, str], ...] = ()  # an input with these values has this class alone
    gather: tuple[str, ...] = ()  # where the values of its one field stand; see gather.py
    base: str = ""  # the key of the input that holds the folder where gathered paths start
    needs: str = ""  # nothing is gathered unless the input fills in this key


class Manifest(NamedTuple):
    name: str
    version: int
    digest: str  # of the content: comments and layout do not count
    framework: str
    wire: WireFormat
    default_authority: str | None
    mcp_names: str
    classes: dict[str, ToolClass]
    tools: dict[str, tuple[str, ...]]  # each tool's classes; none if it is excluded
    remote_tools: dict[str, str]
    exact_methods: bool  # `get` is not GET
    unlisted: str  # the class of a tool that is not listed; with none, it is denied

    def shell_tool(self) -> str:
        """The host's name for its shell."""
        shells = {name for name, found in self.classes.items() if found.effect == ToolEffect.SHELL}
        return next(tool for tool, names in self.tools.items() if shells & {*names})


def host_names() -> list[str]:
    return sorted(name[:-5] for name in os.listdir(FOLDER) if name.endswith(".toml"))


@functools.cache
def load_manifest(host: str) -> Manifest:
    if host not in host_names():
        known = ", ".join(host_names())
        raise Denial(Code.CONFIG_INVALID, f"There is no host {quoted(host)}; try {known}.")
    data = _read(host)
    tools = {name: _as_tuple(classes) for name, classes in data["tools"].items()}
    return Manifest(
        name=host,
        version=data["version"],
        digest=canon.digest(data),
        framework=data["framework"],
        wire=WireFormat(data.get("wire", WireFormat.METADATA)),
        default_authority=data.get("default_authority"),
        mcp_names=data["mcp_names"],
        classes={name: _read_class(name, table) for name, table in data["classes"].items()},
        tools=tools | dict.fromkeys(data["excluded"], ()),
        remote_tools=data.get("remote_tools", {}),
        exact_methods=data.get("exact_methods", False),
        unlisted=data.get("unlisted", ""),
    )


def _read(host: str) -> dict[str, Any]:
    with open(f"{FOLDER}/{host}.toml", "rb") as file:
        data = tomllib.load(file)
    return _read(data["extends"]) | data if "extends" in data else data


def _as_tuple(names: str | list[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _read_class(name: str, table: dict[str, Any]) -> ToolClass:
    return ToolClass(
        name=name,
        action=table["action"],
        effect=ToolEffect(table.get("effect", ToolEffect.OTHER)),
        fields=tuple(Field(**field) for field in table.get("fields", [])),
        withheld=tuple(table.get("withheld", [])),
        coverage=table.get("coverage", ""),
        patch=table.get("patch", ""),
        sole=table.get("sole", False),
        when=tuple(table.get("when", {}).items()),
        gather=tuple(table.get("gather", [])),
        base=table.get("base", ""),
        needs=table.get("needs", ""),
    )
