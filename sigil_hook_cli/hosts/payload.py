"""Reads any host's payload into the one form that the rest of the gate knows."""

import functools
import json

from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.hosts.folders import import_from
from sigil_hook_cli.hosts.payload_format import PayloadFormat
from sigil_hook_cli.wire import MAX_PAYLOAD_BYTES

_CODES = {
    "too_large": Code.INPUT_TOO_LARGE,
    "encoding": Code.INPUT_ENCODING,
    "duplicate_key": Code.INPUT_DUPLICATE_KEY,
    "malformed": Code.INPUT_MALFORMED,
}


@functools.cache
def payload_format_of(host: str) -> PayloadFormat:
    """Return the format of a host that has a manifest."""
    found: PayloadFormat = import_from(host, "payload").PAYLOAD
    return found


def read_payload(data: bytes, host: str) -> ToolUse:
    try:
        payload = strict_json.parse_object(data, max_bytes=MAX_PAYLOAD_BYTES)
    except strict_json.JsonError as error:
        raise Denial(_CODES[error.fault], f"The payload was refused: {error}.") from None
    return payload_format_of(host).read(payload)


def shell_payload(manifest: Manifest, command: str, cwd: str, session: str = "") -> bytes:
    """Return a payload for a shell command, in a layout that every host's format reads."""
    call = {"tool_name": manifest.shell_tool(), "tool_input": {"command": command}}
    return json.dumps(call | {"cwd": cwd, "session_id": session}).encode()
