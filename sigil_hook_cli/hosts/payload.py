"""A host's payload, read into the one form that the rest of the gate knows."""

import json
from typing import Any, NamedTuple

from sigil_hook_cli.calls.classify import field_value
from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import Sender, ToolUse
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.hosts.arguments import as_read
from sigil_hook_cli.wire import MAX_PAYLOAD_BYTES, PROGRAM_HOST


class Shape(NamedTuple):
    """Where a host puts things. Of several keys, the first that is filled in counts."""

    name: tuple[str, ...]
    input: tuple[str, ...]
    session: tuple[str, ...]
    context: dict[str, str]  # our name, and theirs
    agent: tuple[str, ...] = ()


_CLAUDE_CODE = Shape(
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
_BY_NAME = Shape(
    name=("name", "toolName", "tool_name"),
    input=("params", "tool_input", "arguments", "args", "input"),
    session=("task_id", "taskId", "sessionId", "session_id", "sessionKey", "runId"),
    context={"toolUseId": "toolCallId", "cwd": "cwd"},
    agent=("agentId", "agent_id"),
)
_SHAPES = {
    "hermes": Shape(
        name=("tool_name", "toolName"),
        input=("tool_input", "toolInput"),
        session=(*_CLAUDE_CODE.session, "extra.task_id"),
        context={"toolUseId": "extra.tool_call_id", "cwd": "cwd"},
    ),
    "openclaw": _BY_NAME,
    "eliza": _BY_NAME,
    PROGRAM_HOST: _BY_NAME,
}
_CODES = {
    "too_large": Code.INPUT_TOO_LARGE,
    "encoding": Code.INPUT_ENCODING,
    "duplicate_key": Code.INPUT_DUPLICATE_KEY,
    "malformed": Code.INPUT_MALFORMED,
}
_CODE_MODE = "code_mode_exec"  # OpenClaw's `exec`, when what it runs is JavaScript


def read_payload(data: bytes, host: str) -> ToolUse:
    try:
        payload = strict_json.parse_object(data, max_bytes=MAX_PAYLOAD_BYTES)
    except strict_json.JsonError as error:
        raise Denial(_CODES[error.fault], f"The payload was refused: {error}.") from None
    shape = _SHAPES.get(host, _CLAUDE_CODE)
    agent = _first_text(payload, shape.agent)
    sender = Sender(request={"agentId": agent} if agent else {})
    if host == PROGRAM_HOST:
        from sigil_hook_cli.hosts import program

        payload, sender = program.read(payload, sender)
    name = _first_text(payload, shape.name)
    if not name or not name.strip():
        raise Denial(Code.INPUT_MALFORMED, f"The payload's {shape.name[0]} is missing or blank.")
    if host == "openclaw" and payload.get("toolKind") == _CODE_MODE:
        name = _CODE_MODE
    context = {ours: field_value(payload, theirs) for ours, theirs in shape.context.items()}
    tool_input = _tool_input(payload, shape)
    if host in ("hermes", "openclaw"):
        tool_input = as_read(host, name, tool_input, _first_text(payload, ("cwd",)) or "/")
    return ToolUse(
        name=name,
        input=tool_input,
        session=_first_text(payload, shape.session),
        server=_first_text(payload, ("mcp_server.name",)),
        context={key: value for key, value in context.items() if isinstance(value, str)},
        sender=sender,
        server_tool=_first_text(payload, ("mcp_server.tool",)),
    )


def shell_payload(manifest: Manifest, command: str, cwd: str, session: str = "") -> bytes:
    """What the host would send for a shell command."""
    call = {"tool_name": manifest.shell_tool(), "tool_input": {"command": command}}
    return json.dumps(call | {"cwd": cwd, "session_id": session}).encode()


def _tool_input(payload: strict_json.JsonObject, shape: Shape) -> strict_json.JsonObject:
    value: Any = next((payload[key] for key in shape.input if key in payload), {})
    if value is None and shape is not _CLAUDE_CODE:  # how the others say "no arguments"
        return {}
    if not isinstance(value, dict):
        raise Denial(Code.INPUT_MALFORMED, f"The payload's {shape.input[0]} is not an object.")
    return value


def _first_text(payload: strict_json.JsonObject, keys: tuple[str, ...]) -> str | None:
    values = (field_value(payload, key) for key in keys)
    return next((value for value in values if isinstance(value, str) and value), None)
