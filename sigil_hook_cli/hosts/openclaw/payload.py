"""What our bridge sends for an OpenClaw tool call, and how OpenClaw will read its arguments."""

from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.payload_format import NAME_AND_PARAMS, PayloadFormat
from sigil_hook_cli.hosts.tool_input import as_host_reads

_CODE_MODE = "code_mode_exec"  # `exec`, when what it runs is JavaScript
_MEDIA_KEYS = (
    *("path", "paths", "filePath", "pdf", "pdfs", "image", "images", "video", "videos"),
    *("audioRef", "audioRefs", "media", "mediaUrl", "attachments", "url", "targetUrl"),
)
_NAMED_KEYS = {"enter": "\n", "return": "\n", "space": " ", "tab": "\t"}


def _read(payload: JsonObject) -> ToolUse:
    use, manifest = NAME_AND_PARAMS.read(payload), load_manifest("openclaw")
    if payload.get("toolKind") == _CODE_MODE:
        use = use._replace(name=_CODE_MODE)
    arguments = as_host_reads(use, manifest, _MEDIA_KEYS)
    if "Keys" in manifest.tools.get(use.name, ()) and isinstance(arguments.get("keys"), list):
        keys = map(str, arguments["keys"])
        arguments["keys"] = "".join(_NAMED_KEYS.get(key.lower(), key) for key in keys)
    return use._replace(input=arguments)


PAYLOAD = PayloadFormat(_read)
