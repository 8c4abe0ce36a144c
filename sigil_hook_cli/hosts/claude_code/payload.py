"""What Claude Code sends for a tool call."""

from sigil_hook_cli.hosts.payload_format import PRE_TOOL_USE, PayloadFormat

PAYLOAD = PayloadFormat(
    PRE_TOOL_USE.read, project_variable="CLAUDE_PROJECT_DIR", has_unique_ids=True
)
