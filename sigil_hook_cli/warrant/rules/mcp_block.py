"""The `mcp` block. Names come from the metadata, since either may hold a dot."""

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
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
    if entry := _entry_for(block, "blockedTools", server, tool):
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
    held = first_match(block.get("requireApproval", ()), call.action)
    if held := held or _entry_for(block, "requireApproval", server, tool):
        return call.rule("mcp", "require_approval", held)
    # `tool_calls` governs no MCP call, but an entry there that names one can mean nothing else.
    misplaced = call.policy.get("tool_calls", {}).get("requireApproval", ())
    held = call.entry_for_action([entry for entry in misplaced if "mcp" in entry.lower()])
    return held and call.rule("tool_calls", "require_approval", held)


def _entry_for(block: JsonObject, field: str, server: str, tool: str) -> str | None:
    """Return the entry of a restricting list that names a tool, or means it."""
    entries = block.get(field, ())
    entry = first_match(entries, tool, f"{server}.{tool}")
    if entry or not entries:
        return entry
    from sigil_hook_cli.warrant.meaning.names import tool_entry

    # Nobody blocks a whole server that they allow by name, so there the entry is a tool's.
    allowed = (*block.get("allowedServers", ()), *block.get("allowedTools", ()))
    is_wanted = field == "blockedTools" and any(x.partition(".")[0] == server for x in allowed)
    return tool_entry(entries, server, tool, may_name_server=not is_wanted)
