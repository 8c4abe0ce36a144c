"""From a projection to the fields that a Warrant's rules read."""

import itertools
import posixpath
import re

from sigil_hook_cli.calls import evm, mcp
from sigil_hook_cli.calls.manifest import Manifest, ToolClass
from sigil_hook_cli.calls.model import HTTP_METHODS
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.formats.strict_json import JsonObject

_AS_THEY_ARE = ("command", "url", "path", "to", "targetAddress", "amount", "token", "calldata")


def _by_role(tool_class: ToolClass, projection: JsonObject) -> JsonObject:
    fields = [field for field in tool_class.fields if field.role and field.name in projection]
    return {field.role: projection[field.name] for field in fields}


def build_intents(
    tool: str, tool_class: ToolClass, projection: JsonObject, manifest: Manifest, paths: Resolver
) -> list[JsonObject]:
    values = _by_role(tool_class, projection)
    if tool_class.effect == ToolEffect.MCP_RESOURCE:
        return [mcp.intent_for(values.get("server", "all"), tool)]
    return [_intent(tool_class, each, manifest, paths) for each in _one_by_one(values)]


def _one_by_one(values: JsonObject) -> list[JsonObject]:
    """An intent has one command, URL or path, though it may have many recipients."""
    choices = [
        value if isinstance(value, list) and role != "to" else [value]
        for role, value in values.items()
    ]
    if not all(choices):
        raise Denial(Code.INPUT_MALFORMED, "A list in the call is empty.")
    return [dict(zip(values, chosen, strict=True)) for chosen in itertools.product(*choices)]


def _intent(
    tool_class: ToolClass, values: JsonObject, manifest: Manifest, paths: Resolver
) -> JsonObject:
    intent: JsonObject = {"action": tool_class.action}
    intent |= {role: values[role] for role in _AS_THEY_ARE if role in values}
    if "targetAddress" in intent:  # recipient rules read `to`
        intent["to"] = intent["targetAddress"]
    if tool_class.action == "web_fetch" and values.get("method"):
        intent |= _typed_http(values["method"], manifest)
    if tool_class.action in ("file_read", "file_write"):
        intent["path"] = _location(values.get("path", ""), values.get("pattern", ""), paths)
    if isinstance(intent.get("to"), list) and len(intent["to"]) == 1:
        [intent["to"]] = intent["to"]
    if "calldata" in values and (
        decoded := evm.decode(intent["calldata"], values.get("targetAddress"))
    ):
        intent["metadata"] = {"evm": decoded}
    return intent


def _typed_http(method: str, manifest: Manifest) -> JsonObject:
    if manifest.exact_methods:  # with no method, either authority refuses the action
        return {"action": "http"} | ({"method": method} if method in HTTP_METHODS else {})
    if method.upper() not in HTTP_METHODS:
        message = f"The call's method is not one of {', '.join(HTTP_METHODS)}."
        raise Denial(Code.INPUT_MALFORMED, message)
    return {"action": "http", "method": method.upper()}


def _location(path: str, pattern: str, paths: Resolver) -> str:
    """Where the call looks. A glob can point outside its own `path`."""
    if "\0" in path + pattern:
        raise Denial(Code.INPUT_MALFORMED, "The call's path holds a NUL character.")
    folder = paths.absolute(path)
    wildcard = re.search(r"[*?\[{]", pattern)
    if wildcard is None:
        return paths.absolute(pattern, folder)
    fixed = posixpath.dirname(pattern[: wildcard.start()])
    ups = pattern[len(fixed) :].split("/").count("..")
    return paths.absolute(posixpath.join(fixed, *[".."] * ups), folder)
