"""A payload as the arguments of the attached worker's one tool. The host gives each as text."""

import json
from typing import Any

from sigil_hook_cli.formats.strict_json import JsonObject

TOOL = "pre_tool_use"
_TEXTS = ("tool_name", "session_id", "cwd", "tool_use_id", "agent_id", "agent_type")
_OBJECTS = ("tool_input", "mcp_server")
FIELDS = (*_TEXTS, "permission_mode", *_OBJECTS)


def as_payload(arguments: Any) -> bytes:
    """Turn the tool's arguments back into a payload.

    An absent field arrives empty. JSON text goes in as it is, for the strict parser to see.
    """
    given = arguments if isinstance(arguments, dict) else {}
    values = {name: value for name, value in given.items() if value != ""}
    values.setdefault("tool_input", None)  # or the call would be judged as if it had no input
    members = [
        f"{json.dumps(name)}:{_as_json(value) if name in _OBJECTS else json.dumps(value)}"
        for name, value in values.items()
    ]
    return ("{" + ",".join(members) + "}").encode(errors="surrogatepass")


def as_arguments(payload: JsonObject) -> dict[str, str]:
    """Return the arguments that Claude Code would send for a payload."""
    values = {name: payload.get(name, "") for name in FIELDS}
    return {name: x if isinstance(x, str) else json.dumps(x) for name, x in values.items()}


def _as_json(value: Any) -> str:
    try:
        json.loads(value)  # so it is one whole value, and can add no member of its own
    except (ValueError, TypeError, RecursionError):
        return json.dumps(value)
    return str(value)
