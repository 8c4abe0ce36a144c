"""Each host's deny output. The wrong shape allows silently.

The launcher's last resort comes here too, so this needs only the standard library.
"""

import json
import re
from typing import Any

from sigil_hook_cli import messages
from sigil_hook_cli.verdicts import Denial


def deny_object(host: str | None, denial: Denial) -> dict[str, Any]:
    return _shaped(host, messages.reason(denial))


def _shaped(host: str | None, reason: str) -> dict[str, Any]:
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
    }


def reason_in(host: str, output: bytes) -> str:
    """Raises ValueError unless the host would take `output` as a denial."""
    reason = re.search(rb'"(SIGIL_(?:[^"\\]|\\.)*)"', output)
    text: str = json.loads(reason[0]) if reason else ""
    if json.loads(output) != _shaped(host, text):
        raise ValueError("not this host's deny object")
    return text


def deny_output(host: str | None, denial: Denial) -> bytes:
    return json.dumps(deny_object(host, denial), separators=(",", ":")).encode() + b"\n"
