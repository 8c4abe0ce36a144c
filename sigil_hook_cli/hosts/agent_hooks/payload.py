"""What a program sends through `check` or the Python API: an intent of its own, or a tool call.

The program is trusted with the top level of the payload. A model writes only `params`.
"""

import re
from typing import Any

from sigil_hook_cli.calls.model import MODEL_INFERENCE, Sender, ToolUse
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import check_framework
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.payload_format import NAME_AND_PARAMS, PayloadFormat

_SPELLINGS = {
    "agent_id": "agentId",
    "chain_id": "chainId",
    "model_usage": "modelUsage",
    "targetAddress": "to",
    "taskId": "task_id",
    "tx_commit": "txCommit",
}
_TEXT_FIELDS = ("command", "url", "method", "path", "token", "calldata", "data")
_FIELDS = (*_TEXT_FIELDS, "to", "amount", "value", "chainId")
_TOOL_CALL = (
    *("name", "tool_name", "toolName", "params", "tool_input", "arguments", "args", "input"),
    *("mcp_server", "toolCallId", "session_id", "sessionId"),
)
_TEXT_SETTINGS = ("action", "agentId", "cwd", "framework", "task_id", "txCommit")


def _read(payload: JsonObject) -> ToolUse:
    """Read the payload as a tool call, whose sender holds what the program said besides."""
    given = {_SPELLINGS.get(key, key): value for key, value in payload.items()}
    if len(given) < len(payload):
        raise _malformed("gives one field under two names")
    given = {key: value for key, value in given.items() if value is not None}
    for key in (*_TEXT_SETTINGS, *_TEXT_FIELDS):
        if not isinstance(given.get(key, ""), str):
            raise _malformed(f"needs its {key} as text")
    if "txCommit" in given and not re.fullmatch("[0-9a-f]{64}", given["txCommit"]):
        raise _malformed("needs its txCommit as 64 lower-case hexadecimal digits")
    if "framework" in given:
        check_framework(given["framework"])
    request = dict(NAME_AND_PARAMS.sender(payload).request) | {
        key: given[key] for key in ("framework", "txCommit") if key in given
    }
    is_intent = "action" in given or given.keys().isdisjoint(("name", "tool_name", "toolName"))
    sender = Sender(is_intent, request, _metadata(given))
    if is_intent and not given.get("action", "").strip():
        raise _malformed("has no action")
    # A misspelt field would be judged as if it were absent.
    known = {*(_FIELDS if is_intent else _TOOL_CALL), *_TEXT_SETTINGS, "metadata", "modelUsage"}
    if unknown := sorted(given.keys() - known):
        raise _malformed(f"has the unknown field {quoted(unknown[0])}")
    use = NAME_AND_PARAMS.read(_as_tool_call(given) if is_intent else payload)
    return use._replace(sender=sender)


def _as_tool_call(given: JsonObject) -> JsonObject:
    fields = {key: given[key] for key in _FIELDS if key in given}
    return given | {"name": given["action"], "params": fields}


def _metadata(given: JsonObject) -> JsonObject:
    """Return the metadata less the two keys that rules trust, since a model may have written it."""
    metadata: Any = given.get("metadata", {})
    if not isinstance(metadata, dict):
        raise _malformed("needs its metadata as an object")
    kept = {key: value for key, value in metadata.items() if key not in ("evm", "model_usage")}
    usage = metadata.get("model_usage") if given.get("action") == MODEL_INFERENCE else None
    usage = given.get("modelUsage", usage)
    return kept if usage is None else kept | {"model_usage": usage}


def _malformed(problem: str) -> Denial:
    return Denial(Code.INPUT_MALFORMED, f"The intent {problem}.")


PAYLOAD = PayloadFormat(_read)
