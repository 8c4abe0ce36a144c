"""From a projection to the fields that a Warrant's rules read."""

import posixpath
import re

from sigil_hook_cli.calls import mcp
from sigil_hook_cli.calls.manifest import ToolClass
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.paths import Resolver
from sigil_hook_cli.verdicts import Denial

HTTP_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")


def by_role(tool_class: ToolClass, projection: JsonObject) -> JsonObject:
    fields = [field for field in tool_class.fields if field.role and field.name in projection]
    return {field.role: projection[field.name] for field in fields}


def build_intents(
    tool: str, tool_class: ToolClass, projection: JsonObject, paths: Resolver
) -> list[JsonObject]:
    values = by_role(tool_class, projection)
    if tool_class.effect == "mcp-resource":
        return [mcp.intent_for(values.get("server", "all"), tool)]
    intent = {"action": tool_class.action}
    intent |= {role: values[role] for role in ("command", "url") if role in values}
    if method := values.get("method"):
        intent["action"] = "http"
        if method.upper() not in HTTP_METHODS:
            message = f"The call's method is not one of {', '.join(HTTP_METHODS)}."
            raise Denial("SIGIL_INPUT_MALFORMED", message)
        intent["method"] = method.upper()
    if tool_class.action in ("file_read", "file_write"):
        intent["path"] = _location(values.get("path", ""), values.get("pattern", ""), paths)
    return [intent]


def _location(path: str, pattern: str, paths: Resolver) -> str:
    """Where the call looks. A glob can point outside its own `path`."""
    if "\0" in path + pattern:
        raise Denial("SIGIL_INPUT_MALFORMED", "The call's path holds a NUL character.")
    folder = paths.absolute(path)
    wildcard = re.search(r"[*?\[{]", pattern)
    if wildcard is None:
        return paths.absolute(pattern, folder)
    fixed = posixpath.dirname(pattern[: wildcard.start()])
    ups = pattern[len(fixed) :].split("/").count("..")
    return paths.absolute(posixpath.join(fixed, *[".."] * ups), folder)
