"""What an approval is bound to."""

import hashlib
import json

from sigil_hook_cli.calls.model import Call, ToolUse
from sigil_hook_cli.core.verdicts import Denial

_REWORDED = ("description", "timeout")  # a model that repeats a command seldom repeats these


def approval_binding(use: ToolUse, call: Call, cwd: str, hold: Denial) -> str:
    """Return a digest of this call, held for this reason. It rounds and normalises nothing.

    The reason can change while the call does not, as when a folder becomes a symlink.
    """
    is_shell = all(part.intent["action"] == "bash" for part in call.parts)
    ignored = _REWORDED if is_shell else ()
    tool_input = {key: value for key, value in use.input.items() if key not in ignored}
    text = json.dumps(
        [use.name, use.server, use.server_tool, cwd, tool_input, use.sender, str(hold)],
        sort_keys=True,
    )
    return hashlib.sha256(text.encode()).hexdigest()
