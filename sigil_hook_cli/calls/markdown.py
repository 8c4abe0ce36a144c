"""A manifest as a Markdown block, and the blocks that a document holds."""

import re
from typing import NamedTuple

from sigil_hook_cli.calls.manifest import MCP, Manifest, ToolClass

END = "<!-- /sigil-manifest -->"
_START = re.compile(r"^[ \t\ufeff]*<!--\s*sigil-manifest:\s*(\S+?)\s*-->", re.MULTILINE)
_END = re.compile(r"<!--\s*/sigil-manifest\s*-->")
_STAMP = re.compile(r"version (\d+), digest `([0-9a-f]+)`")
_DIGEST_DIGITS = 16


class MarkedBlock(NamedTuple):
    host: str
    start: int  # where the text between the two markers lies
    end: int


def render(manifest: Manifest) -> str:
    rows = [["Tool", "Classification", "Sigil action", "Projected fields"], ["---"] * 4]
    for tool, names in manifest.tools.items():
        classes = [manifest.classes[name] for name in names]
        actions = " or ".join(dict.fromkeys(map(_action, classes)))
        fields = "; ".join(map(_fields, classes))
        kind = "governed" if classes else "excluded"
        if classes and all(found.gather for found in classes):
            kind = "governed if it names a file"
        rows.append([f"`{tool}`", kind, actions or "none", fields or "none"])
    mcp = manifest.classes[MCP]
    notes = [
        f"Manifest `{manifest.name}`, {stamp(manifest)}.",
        *(f"`{tool}` is judged as `{name}`." for tool, name in manifest.remote_tools.items()),
        f"MCP tools are governed, with the action {_action(mcp)} and the fields {_fields(mcp)}.",
        _unlisted(manifest),
    ]
    table = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join([*table, "", *notes])


def _unlisted(manifest: Manifest) -> str:
    if not manifest.unlisted:
        return "Any other tool is denied."
    fields = _fields(manifest.classes[manifest.unlisted])
    return f"Case does not count. Any other tool's action is its name, with the fields {fields}."


def stamp(manifest: Manifest) -> str:
    return f"version {manifest.version}, digest `{manifest.digest[:_DIGEST_DIGITS]}`"


def changed_without_version(block_text: str, manifest: Manifest) -> bool:
    found = _STAMP.search(block_text)
    return found is not None and int(found[1]) == manifest.version and found[0] != stamp(manifest)


def start_marker(host: str) -> str:
    return f"<!-- sigil-manifest:{host} -->"


def find_blocks(text: str) -> list[MarkedBlock]:
    """Find a document's manifest blocks. Raise ValueError for one that is never closed."""
    blocks = []
    starts = list(_START.finditer(text))
    for start, limit in zip(starts, [*map(re.Match.start, starts[1:]), len(text)], strict=False):
        end = _END.search(text, start.end(), limit)
        if end is None:
            line = text.count("\n", 0, start.start()) + 1
            raise ValueError(f"the block that starts on line {line} has no {END}")
        blocks.append(MarkedBlock(start[1], start.end(), end.start()))
    return blocks


def comparable(block_text: str) -> list[str]:
    """Return a block's lines less what editors and formatters change: padding, rules, line ends."""
    lines = []
    for line in filter(str.strip, block_text.splitlines()):
        cells = [" ".join(cell.split()) for cell in line.strip().strip("|").split("|")]
        cells = ["---" if re.fullmatch(":?-+:?", cell) else cell for cell in cells]
        lines.append("| " + " | ".join(cells) + " |" if len(cells) > 1 else cells[0])
    return lines


def _action(tool_class: ToolClass) -> str:
    if " " in tool_class.action:  # a description, not a name
        return f"({tool_class.action})"
    typed = any(field.role == "method" for field in tool_class.fields)
    return f"`{tool_class.action}`" + (" (`http` with a method)" if typed else "")


def _fields(tool_class: ToolClass) -> str:
    return ", ".join(f"`{field.name}`" for field in tool_class.fields) or "none"
