"""Where a class's fields are read from: the tool's input, or what that input stands for."""

import contextlib

from sigil_hook_cli.calls import evm, mcp, patch
from sigil_hook_cli.calls.gather import gather
from sigil_hook_cli.calls.manifest import Manifest, ToolClass
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.wire import MAX_PAYLOAD_BYTES

_RECIPIENT_KEYS = ("to", "cc", "bcc", "recipient", "recipients")
_UNNAMED = ("input", "tool_input", "__arg1")
_PLACES = ("path", "file", "filename", "url", "uri")
# For these, text that looks like JSON may still be run as it is.
_RUNS_TEXT = (ToolEffect.SHELL, ToolEffect.PYTHON)


def sources(use: ToolUse, tool_class: ToolClass, manifest: Manifest) -> list[JsonObject]:
    """Return one object to read fields from for each thing that the call does."""
    if tool_class.effect == ToolEffect.MCP:
        return [mcp.describe(use, manifest)]
    if tool_class.effect == ToolEffect.PATCH:
        return patch.changes(use.input.get(tool_class.patch))
    if tool_class.gather:
        return [{tool_class.fields[0].name: text} for text in gather(use.input, tool_class)]
    is_programs_tool = manifest.unlisted and not use.sender.is_intent
    inputs = _readings(use.input, tool_class) if is_programs_tool else [use.input]
    if tool_class.effect == ToolEffect.EVM:
        return [given | evm.describe(tool_class.action, given) for given in inputs]
    if tool_class.name == "Commands" and isinstance(commands := use.input.get("commands"), str):
        with contextlib.suppress(strict_json.JsonError):  # LangChain's shell reads it as a list
            listed = strict_json.parse(commands.encode(), max_bytes=MAX_PAYLOAD_BYTES)
            inputs += [use.input | {"commands": listed}] if isinstance(listed, list) else []
    if tool_class.effect == ToolEffect.EMAIL:
        return [given | {"to": _recipients(given) or None} for given in inputs]
    return inputs


def _recipients(given: JsonObject) -> list[object]:
    values = [value for key, value in given.items() if value and key.lower() in _RECIPIENT_KEYS]
    return [to for value in values for to in (value if isinstance(value, list) else [value])]


def _readings(given: JsonObject, tool_class: ToolClass) -> list[JsonObject]:
    """Return each way to read a tool's one text argument, which may have any name or hold JSON."""
    if len(given) != 1 or any(field.name in given for field in tool_class.fields):
        return [given]
    [(key, text)] = given.items()
    as_text = {field.name: text for field in tool_class.fields if field.required}
    is_a_place = key.lower().endswith(_PLACES)  # and not, say, a file's content
    is_wanted = as_text and (tool_class.effect in _RUNS_TEXT or is_a_place)
    if not isinstance(text, str) or not (is_wanted or key in _UNNAMED):
        return [given]
    readings = (
        [as_text] if tool_class.effect in _RUNS_TEXT or not text.lstrip().startswith("{") else []
    )
    with contextlib.suppress(strict_json.JsonError):
        readings.append(strict_json.parse_object(text.encode(), max_bytes=MAX_PAYLOAD_BYTES))
    return readings or [given]
