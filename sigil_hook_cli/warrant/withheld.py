"""MCP arguments are withheld from a Warrant unless `[tools]` in the settings exposes them."""

from collections.abc import Mapping

from sigil_hook_cli.calls import mcp
from sigil_hook_cli.calls.classify import ToolSetting
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.warrant.evaluate import EVERY_ARGUMENT


def is_never_exposed(argument: str, tools: Mapping[str, ToolSetting]) -> bool:
    exposed = {name for setting in tools.values() for name in setting.arguments}
    return argument not in exposed and not (argument == EVERY_ARGUMENT and exposed)


def exposing_line(tool: str, argument: str) -> str:
    return f"{quoted(tool)} = {{ arguments = [{quoted(argument)}] }}"


def tool_in_scope(scope: str | None) -> str:
    """The host's name for the tool that an action pattern names, as far as it names one."""
    server, _, tool = (scope or "").removeprefix("mcp").strip(".*").rpartition(".")
    if not server or (scope or "").endswith("*"):
        server, tool = server or tool or "SERVER", "TOOL"
    return f"mcp__{mcp.host_spelling(server)}__{tool}"
