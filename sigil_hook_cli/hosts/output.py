"""Each host's deny output. The wrong shape allows silently.

The launcher's last resort comes here too, so this needs only the standard library.
"""

import json
from typing import Any

from sigil_hook_cli import messages
from sigil_hook_cli.verdicts import Denial


def deny_object(host: str | None, denial: Denial) -> dict[str, Any]:
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": messages.reason(denial),
        }
    }


def deny_output(host: str | None, denial: Denial) -> bytes:
    return json.dumps(deny_object(host, denial), separators=(",", ":")).encode() + b"\n"
