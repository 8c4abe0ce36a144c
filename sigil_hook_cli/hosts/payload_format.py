"""What a host's `payload.py` provides, and the layouts of a payload that several hosts share."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sigil_hook_cli.calls.classify import field_value
from sigil_hook_cli.calls.model import Sender, ToolUse
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject


class PayloadFormat(NamedTuple):
    """How one host describes a tool call."""

    read: Callable[[JsonObject], ToolUse]
    project_variable: str | None = None  # in which the host names the session's project folder
    has_unique_ids: bool = False  # so a tool use's id comes again only if the hook is run twice


class Layout(NamedTuple):
    """The keys under which a host puts things. Of several, the first that is filled in counts."""

    name: tuple[str, ...]
    input: tuple[str, ...]
    session: tuple[str, ...]
    context: dict[str, str]  # our name, and theirs
    agent: tuple[str, ...] = ()
    input_may_be_null: bool = False  # which then means "no arguments"

    def read(self, payload: JsonObject) -> ToolUse:
        name = _first_text(payload, self.name)
        if not name or not name.strip():
            raise Denial(Code.INPUT_MALFORMED, f"The payload's {self.name[0]} is missing or blank.")
        context = {ours: field_value(payload, theirs) for ours, theirs in self.context.items()}
        return ToolUse(
            name=name,
            input=self._tool_input(payload),
            session=_first_text(payload, self.session),
            server=_first_text(payload, ("mcp_server.name",)),
            context={key: value for key, value in context.items() if isinstance(value, str)},
            sender=self.sender(payload),
            server_tool=_first_text(payload, ("mcp_server.tool",)),
        )

    def sender(self, payload: JsonObject) -> Sender:
        agent = _first_text(payload, self.agent)
        return Sender(request={"agentId": agent} if agent else {})

    def _tool_input(self, payload: JsonObject) -> JsonObject:
        value: Any = next((payload[key] for key in self.input if key in payload), {})
        if value is None and self.input_may_be_null:
            return {}
        if not isinstance(value, dict):
            raise Denial(Code.INPUT_MALFORMED, f"The payload's {self.input[0]} is not an object.")
        return value


# The payload of Claude Code's PreToolUse hooks, which other hosts have adopted.
PRE_TOOL_USE = Layout(
    name=("tool_name",),
    input=("tool_input",),
    session=("session_id", "conversation_id", "run_id", "turn_id"),
    context={
        "toolUseId": "tool_use_id",
        "agentId": "agent_id",
        "agentType": "agent_type",
        "permissionMode": "permission_mode",
        "cwd": "cwd",
    },
)
# What our bridges and other people's programs send, in any of the usual spellings.
NAME_AND_PARAMS = Layout(
    name=("name", "toolName", "tool_name"),
    input=("params", "tool_input", "arguments", "args", "input"),
    session=("task_id", "taskId", "sessionId", "session_id", "sessionKey", "runId"),
    context={"toolUseId": "toolCallId", "cwd": "cwd"},
    agent=("agentId", "agent_id"),
    input_may_be_null=True,
)


def _first_text(payload: JsonObject, keys: tuple[str, ...]) -> str | None:
    values = (field_value(payload, key) for key in keys)
    return next((value for value in values if isinstance(value, str) and value), None)
