"""A host's payload, read into the one form that the rest of the gate knows."""

import json
from typing import Any

from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.verdicts import Denial
from sigil_hook_cli.wire import MAX_PAYLOAD_BYTES

_CODES = {
    "too_large": "SIGIL_INPUT_TOO_LARGE",
    "encoding": "SIGIL_INPUT_ENCODING",
    "duplicate_key": "SIGIL_INPUT_DUPLICATE_KEY",
    "malformed": "SIGIL_INPUT_MALFORMED",
}
_SESSION_KEYS = ("session_id", "conversation_id", "run_id", "turn_id")
_CONTEXT_KEYS = {
    "toolUseId": "tool_use_id",
    "agentId": "agent_id",
    "agentType": "agent_type",
    "permissionMode": "permission_mode",
    "cwd": "cwd",
}


def read_payload(data: bytes) -> ToolUse:
    try:
        payload = strict_json.parse_object(data, max_bytes=MAX_PAYLOAD_BYTES)
    except strict_json.JsonError as error:
        raise Denial(_CODES[error.fault], f"The payload was refused: {error}.") from None
    name, tool_input = payload.get("tool_name"), payload.get("tool_input", {})
    if not isinstance(name, str) or not name.strip():
        raise Denial("SIGIL_INPUT_MALFORMED", "The payload's tool_name is missing or blank.")
    if not isinstance(tool_input, dict):
        raise Denial("SIGIL_INPUT_MALFORMED", "The payload's tool_input is not an object.")
    return ToolUse(
        name=name,
        input=tool_input,
        session=_first_text(payload, *_SESSION_KEYS),
        server=_first_text(payload.get("mcp_server"), "name"),
        context={
            ours: payload[theirs]
            for ours, theirs in _CONTEXT_KEYS.items()
            if isinstance(payload.get(theirs), str)
        },
    )


def shell_payload(manifest: Manifest, command: str, cwd: str, session: str = "") -> bytes:
    """What the host would send for a shell command."""
    call = {"tool_name": manifest.shell_tool(), "tool_input": {"command": command}}
    return json.dumps(call | {"cwd": cwd, "session_id": session}).encode()


def _first_text(source: Any, *keys: str) -> str | None:
    values = [source.get(key) for key in keys] if isinstance(source, dict) else []
    return next((value for value in values if isinstance(value, str) and value), None)
