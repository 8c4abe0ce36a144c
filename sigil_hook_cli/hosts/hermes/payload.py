"""What Hermes sends for a tool call, and how it will read the call's arguments."""

from typing import Any

from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.payload_format import PRE_TOOL_USE, Layout, PayloadFormat
from sigil_hook_cli.hosts.tool_input import as_host_reads

_LAYOUT = Layout(
    name=("tool_name", "toolName"),
    input=("tool_input", "toolInput"),
    session=(*PRE_TOOL_USE.session, "extra.task_id"),
    context={"toolUseId": "extra.tool_call_id", "cwd": "cwd"},
    input_may_be_null=True,
)
_MEDIA_KEYS = ("image_url", "video_url", "reference_image_urls", "url")


def _read(payload: JsonObject) -> ToolUse:
    use, manifest = _LAYOUT.read(payload), load_manifest("hermes")
    classes = manifest.tools.get(use.name, ())
    arguments = as_host_reads(use, manifest, _MEDIA_KEYS)
    if "Extract" in classes and isinstance(arguments.get("urls"), list):
        arguments["urls"] = [_url_of(item) for item in arguments["urls"]]
    if "Search" in classes and "file_glob" in arguments:
        arguments["glob"] = arguments["file_glob"]
    return use._replace(input=arguments)


def _url_of(item: Any) -> Any:
    """Return the URL in an item of `urls`, where Hermes also takes a whole search result."""
    return item.get("url") or item.get("href") or item if isinstance(item, dict) else item


PAYLOAD = PayloadFormat(_read)
