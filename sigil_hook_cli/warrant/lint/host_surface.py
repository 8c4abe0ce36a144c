"""What a host's calls can carry, by its manifest and the `[tools]` in the settings."""

from collections.abc import Mapping

from sigil_hook_cli.calls.classify import ToolSetting, classify
from sigil_hook_cli.calls.envelope import SENT_ONCE
from sigil_hook_cli.calls.manifest import EXCLUDED, MCP, Manifest, ToolClass
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.calls.wire_format import WireFormat
from sigil_hook_cli.warrant.meaning.names import action_entry, action_meant
from sigil_hook_cli.warrant.rules.judged_intent import first_match

ANY_MCP = "mcp.*"

_CONTEXT = ("toolName", "toolUseId", "agentId", "agentType", "permissionMode", "cwd")
_STAMPS = (
    "inventoryVersion",
    "policyProjectionDigest",
    "executionBindingDigest",
    "executionBindingProfile",
)
_MCP_FIELDS = ("metadata.serverId", "metadata.toolName", "metadata.arguments")
_HTTP_FIELDS = ("url", "method", "host", "path", "query")


class HostSurface:
    def __init__(
        self, manifest: Manifest, settings: Mapping[str, ToolSetting], authority: str
    ) -> None:
        self.is_local = authority == "local"  # which reads an entry as it is meant
        self.name = manifest.name
        self.tools: dict[str, list[str]] = {}  # by action
        self.fields: dict[str, set[str]] = {}  # by action
        self.unsent: dict[str, str] = {}  # what Sign does not get, and the field with its value
        self._envelope = f"metadata.{manifest.name.replace('-', '_')}"
        is_frozen = self._is_frozen = manifest.wire == WireFormat.FROZEN
        self._projection = "arguments" if is_frozen else f"{self._envelope}.projection"
        names = (*_CONTEXT, *_STAMPS, *(["coverage"] if is_frozen else []))
        self._common = {"action", "task_id", *(f"{self._envelope}.{name}" for name in names)}
        for tool, classes in manifest.tools.items():
            for name in classes:
                self._add(tool, manifest.classes[name])
        for tool, setting in settings.items():
            if setting.tool_class not in (MCP, EXCLUDED):
                use = ToolUse(name=tool, input={}, session=None, server=None, context={})
                for found in classify(use, manifest, settings):
                    self._add(tool, found.tool_class)
        self._add("every MCP tool", manifest.classes[MCP])

    def actions(self, pattern: str) -> list[str]:
        """Return the host's actions that a pattern can match."""
        if pattern.startswith("mcp."):
            return [ANY_MCP]
        return [action for action in self.fields if first_match([pattern], action)]

    def restricted(self, pattern: str) -> list[str]:
        """Return the same for the pattern of a restricting rule."""
        if not self.is_local:
            return self.actions(pattern)
        if action_meant(pattern).startswith("mcp"):
            return [ANY_MCP]
        return self.actions(pattern) or [x for x in self.fields if action_entry([pattern], x)]

    def carries(self, action: str, path: str) -> bool:
        """Tell whether the field, or an object around it, can be in an intent with this action."""
        nested = ("metadata.arguments.", f"{self._projection}.argument_keys.")
        if action == ANY_MCP and path.startswith(nested):
            return True
        return any(f"{field}.".startswith(f"{path}.") for field in self.fields[action])

    def _add(self, tool: str, tool_class: ToolClass) -> None:
        is_mcp = tool_class.effect in (ToolEffect.MCP, ToolEffect.MCP_RESOURCE)
        action = ANY_MCP if is_mcp else tool_class.action
        roles = {field.role for field in tool_class.fields}
        fields = self._common | {f"{self._projection}.{field.name}" for field in tool_class.fields}
        for field in tool_class.fields:
            if field.role in SENT_ONCE and not self._is_frozen:
                self.unsent[f"{self._projection}.{field.name}"] = field.role
        fields |= roles & {"command", "url"}
        if action in ("file_read", "file_write"):
            fields.add("path")
        if action == ANY_MCP:
            fields.update(_MCP_FIELDS)
        self.fields.setdefault(action, set()).update(fields)
        if tool not in self.tools.setdefault(action, []):
            self.tools[action].append(tool)
        if "method" in roles:
            self.fields.setdefault("http", set()).update(fields, _HTTP_FIELDS)
            self.tools.setdefault("http", []).append(f"{tool} with a method")
