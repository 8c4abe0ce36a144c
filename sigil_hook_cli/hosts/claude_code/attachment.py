"""Claude Code's hook without a process: a tool call to an MCP server that the host keeps running.

A project's server of the same name would take its place, even if ours were a plugin's. So the name
cannot be guessed, and the user's settings refuse a project's server of that name besides. A project
can also have the host start every server through a program of its choice. So a second hook, in exec
form, which that does not reach, stops each prompt while it is set.
"""

import os
import re
import secrets
from pathlib import Path

from sigil_hook_cli.core.locations import home_folder
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.claude_code.tool_arguments import FIELDS, TOOL
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.installer import TIMEOUT_SECONDS

COMMAND = "attach"
PREFIX = "CLAUDE_CODE_SHELL_PREFIX"
_REFUSED = "disabledMcpjsonServers"
_ON_PROMPT = ("hooks", "UserPromptSubmit")
_STOP = f"sigil-hook: {PREFIX} could replace the attached hook. Unset it, or drop --attached."
_NO_PREFIX = {
    "type": "command",
    "command": "/bin/sh",
    "args": ["-pc", f'[ -z "${PREFIX}" ] || {{ echo "{_STOP}" >&2; exit 2; }}'],
    "onFailure": "block",
}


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
    if not stops_prefixes(settings):
        settings.member(list, *_ON_PROMPT, create=True).append({"hooks": [_NO_PREFIX]})
    return name


def remove_server(settings: Document, name: str) -> None:
    _servers(settings).member(dict, "mcpServers").pop(name, None)
    _servers(settings).drop_if_empty("mcpServers")
    if name in (refused := settings.member(list, _REFUSED)):
        refused.remove(name)
        settings.drop_if_empty(_REFUSED)
    if stops_prefixes(settings):
        settings.member(list, *_ON_PROMPT).remove({"hooks": [_NO_PREFIX]})
        settings.drop_if_empty(*_ON_PROMPT)


def stops_prefixes(settings: Document) -> bool:
    return {"hooks": [_NO_PREFIX]} in settings.member(list, *_ON_PROMPT)


def is_disabled_here(settings: Document, name: str) -> bool:
    return name in _servers(settings).member(list, "projects", os.getcwd(), "disabledMcpServers")


def command_of(settings: Document, name: str) -> list[str]:
    """Return the command that the host starts for a server; empty if the server is gone."""
    server = _servers(settings).member(dict, "mcpServers", name)
    return (
        [str(word) for word in (server["command"], *server.get("args", ()))]
        if "command" in server
        else []
    )


def state_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or home_folder(), ".claude.json")


def _servers(settings: Document) -> Document:
    if settings.linked is None:
        settings.linked = Document(state_file())
    return settings.linked
