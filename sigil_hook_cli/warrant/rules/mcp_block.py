"""The `mcp` block. Names come from the metadata, since either may hold a dot."""

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.warrant.rules.judged_intent import JudgedIntent, first_match


def check(call: JudgedIntent) -> str | None:
    """Deny the call, or return the rule that holds it, if any."""
    block = call.policy.get("mcp")
    if block is None:
        raise Denial(
            Code.TOOL_CALL_NOT_ALLOWED, "The Warrant allows no MCP tools.", rule="no ## mcp block"
        )
    call.refuse_if_shim_required("mcp")
    server, tool = call.field("metadata.serverId"), call.field("metadata.toolName")
    if not (server and tool and isinstance(server, str) and isinstance(tool, str)):
        raise Denial(
            Code.SCHEMA, "An MCP call needs metadata.serverId and metadata.toolName as text."
        )
    names = (tool, f"{server}.{tool}")
    if entry := first_match(block.get("blockedTools", ()), *names):
        rule = call.rule("mcp", "blocked_tools", entry)
        raise Denial(Code.TOOL_CALL_NOT_ALLOWED, "The Warrant blocks this MCP tool.", rule=rule)
    if not first_match(block.get("allowedServers", ["*"]), server):
        rule = call.rule("mcp", "allowed_servers")
        raise Denial(
            Code.TOOL_CALL_NOT_ALLOWED, "The Warrant does not allow this MCP server.", rule=rule
        )
    if not first_match(block.get("allowedTools", ["*"]), *names):
        rule = call.rule("mcp", "allowed_tools")
        raise Denial(
            Code.TOOL_CALL_NOT_ALLOWED, "The Warrant does not allow this MCP tool.", rule=rule
        )
    return call.approval_rule("mcp", *names)
