"""An MCP call's identity: which server, and which tool."""

import re

from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.calls.wire_format import WireFormat
from sigil_hook_cli.formats.strict_json import JsonObject


def describe(use: ToolUse, manifest: Manifest) -> JsonObject:
    """Return what is projected in place of an MCP call's arguments."""
    server, tool = identity(use)
    if manifest.wire == WireFormat.FROZEN and tool != use.name:
        # That envelope cuts at the last separator, and keeps the prefix.
        cut = use.name.rindex("__", 0, -1)
        server, tool = use.name[:cut], use.name[cut + 2 :]
    return {"server": server, "tool": tool, "argument_keys": sorted(use.input)}


def identity(use: ToolUse) -> tuple[str, str]:
    """Return an MCP call's server and tool. An opaque name stands for both."""
    if use.server and use.server_tool:
        return use.server, use.server_tool
    name = use.name.removeprefix("mcp__")
    if use.server and name.startswith(prefix := host_spelling(use.server) + "__"):
        return use.server, name.removeprefix(prefix)
    server, _, tool = name.partition("__")
    return (server, tool) if server and tool else (use.name, use.name)


def host_spelling(name: str) -> str:
    """Spell a server's or tool's name as hosts do inside `mcp__server__tool`."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def hook_names(server: str, tool: str) -> list[str]:
    """List the names under which a host's hook may have been told of a server's tool."""
    usual = f"mcp__{host_spelling(server)}__{host_spelling(tool)}"
    bare = re.sub(r"[^A-Za-z0-9_-]", "-", f"{server}__{tool}")  # OpenClaw's
    return list(dict.fromkeys([usual, usual.replace("-", "_"), bare]))  # the second is Hermes's


def intent_for(server: str, tool: str) -> JsonObject:
    return {"action": f"mcp.{server}.{tool}", "metadata": {"serverId": server, "toolName": tool}}
