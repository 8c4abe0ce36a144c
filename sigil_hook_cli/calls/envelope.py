"""A part of a call as a whole intent, with the projection and digests where the host has them."""

from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import Call, Part
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.calls.wire_format import WireFormat
from sigil_hook_cli.formats import canon
from sigil_hook_cli.formats.strict_json import JsonObject

# The fields of an intent that can be large. Sign's body has no room for a second copy of one.
SENT_ONCE = ("command", "url", "calldata")


def local_intent(call: Call, part: Part, manifest: Manifest) -> JsonObject:
    """Return the intent that the local authority judges. It has the whole projection."""
    fields = dict(part.intent)
    metadata = dict(call.sender.metadata) | fields.pop("metadata", {})
    if call.task_id:
        fields["task_id"] = call.task_id
    if call.sender.is_intent:
        return fields | ({"metadata": metadata} if metadata else {})
    intent = {"action": fields.pop("action")}
    envelope: JsonObject = {"toolName": call.tool, **call.context}
    if manifest.wire == WireFormat.FROZEN:
        intent["arguments"] = part.projection
        tool_class = manifest.classes.get(part.tool_class)
        envelope["coverage"] = tool_class.coverage if tool_class else "Only the name is judged."
    else:
        envelope["projection"] = part.projection
    envelope["inventoryVersion"] = manifest.version
    envelope["policyProjectionDigest"] = part.projection_digest
    envelope["executionBindingDigest"] = call.binding_digest
    if call.binding_profile != canon.PROFILE:
        envelope["executionBindingProfile"] = call.binding_profile
    intent |= fields
    intent["metadata"] = metadata | {manifest.name.replace("-", "_"): envelope}
    return intent


def wire_intent(call: Call, part: Part, manifest: Manifest) -> JsonObject:
    """Return the intent that Sign gets."""
    if manifest.wire != WireFormat.FROZEN:
        part = part._replace(projection=_without_copies(part))
    elif part.effect == ToolEffect.MCP:
        part = part._replace(intent={"action": call.tool.lower()})
    if call.sender.is_intent and "targetAddress" in part.intent:  # as Sigil's own clients send it
        part = part._replace(intent={key: x for key, x in part.intent.items() if key != "to"})
    return local_intent(call, part, manifest)


def _without_copies(part: Part) -> JsonObject:
    """Return the projection less the fields that the intent carries, or for a list, one item of.

    They are found by value, since replay may no longer have the manifest that gave their roles.
    """
    projection = dict(part.projection)
    for role in SENT_ONCE:
        text = part.intent.get(role)
        copies = [
            name
            for name, value in projection.items()
            if value == text or (isinstance(value, list) and text in value)
        ]
        if copies:
            del projection[role if role in copies else min(copies)]
    return projection
