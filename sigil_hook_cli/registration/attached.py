"""Claude Code's hook without a process: a tool call to an MCP server that the host keeps running.

A project's server of the same name would take its place, even if ours were a plugin's. So the name
cannot be guessed, and the user's settings refuse a project's server of that name besides.
"""

import os
import re
import secrets
from pathlib import Path

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.tool_arguments import FIELDS, TOOL
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.host import TIMEOUT_SECONDS

COMMAND = "attach"
_REFUSED = "disabledMcpjsonServers"


def server_of(entry: JsonObject) -> str | None:
    name = str(entry.get("server"))
    return name if re.fullmatch("sigil-hook-[0-9a-f]{16}", name) else None


def entry_for(name: str) -> JsonObject:
    return {
        "type": "mcp_tool",
        "server": name,
        "tool": TOOL,
        "input": {field: "${" + field + "}" for field in FIELDS},
        "timeout": TIMEOUT_SECONDS,
        "onFailure": "block",
    }


def add_server(settings: Document, name: str | None, script: Path, arguments: list[str]) -> str:
    name = name or f"sigil-hook-{secrets.token_hex(8)}"
    server = {"type": "stdio", "command": str(script), "args": arguments}
    _servers(settings).member(dict, "mcpServers", create=True)[name] = server
    if name not in (refused := settings.member(list, _REFUSED, create=True)):
        refused.append(name)
    return name


def remove_server(settings: Document, name: str) -> None:
    _servers(settings).member(dict, "mcpServers").pop(name, None)
    if name in (refused := settings.member(list, _REFUSED)):
        refused.remove(name)
        settings.drop_if_empty(_REFUSED)


def command_of(settings: Document, name: str) -> list[str]:
    """What the host starts, if it still has the server."""
    server = _servers(settings).member(dict, "mcpServers", name)
    return (
        [str(word) for word in (server["command"], *server.get("args", ()))]
        if "command" in server
        else []
    )


def _servers(settings: Document) -> Document:
    if settings.linked is None:
        folder = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()
        settings.linked = Document(Path(folder, ".claude.json"))
    return settings.linked
