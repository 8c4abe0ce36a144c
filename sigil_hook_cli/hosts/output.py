"""Each host's deny output. The wrong shape allows silently.

The launcher's last resort comes here too, so this needs only the standard library.
"""

import json
from typing import Any

from sigil_hook_cli.core import messages
from sigil_hook_cli.core.verdicts import Denial, Outcome
from sigil_hook_cli.wire import PROGRAM_HOST


def deny_object(host: str | None, denial: Denial) -> dict[str, Any]:
    if host == PROGRAM_HOST:
        return result_object(denial)
    if host == "eliza":
        return {"blocked": True, "rejection": messages.rejection_context(denial)}
    return _around(host, messages.reason(denial))


def result_object(
    outcome: Outcome, policy_hash: str | None = None, task_id: str | None = None
) -> dict[str, Any]:
    """What `check` prints."""
    if not isinstance(outcome, Denial):
        return {"decision": "ALLOWED", "allowed": True, "policy_hash": policy_hash}
    context = messages.rejection_context(outcome, policy_hash, task_id)
    return {
        "decision": context["sigil_decision"],
        "allowed": False,
        "error_code": outcome.code,
        "message": outcome.message,
        "hold_id": outcome.hold_id,
        "policy_hash": policy_hash,
        "rejection": context,
    }


def deny_output(host: str | None, denial: Denial) -> bytes:
    return as_line(deny_object(host, denial))


def as_line(value: dict[str, Any]) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def reason_in(host: str, output: bytes) -> str:
    """Raises ValueError unless the host would take `output` as a denial."""
    match answer := json.loads(output):
        case {"blocked": True, "rejection": {"sigil_error_code": code, "sigil_message": message}}:
            if host == "eliza":
                return f"{code}: {message}"
        case (
            {"hookSpecificOutput": {"permissionDecisionReason": str(reason)}}
            | {"reason": str(reason)}
            | {"blockReason": str(reason)}
        ) if answer == _around(host, reason):
            return reason
    raise ValueError("not this host's deny object")


def _around(host: str | None, reason: str) -> dict[str, Any]:
    if host == "hermes":
        return {"decision": "block", "reason": reason}
    if host == "openclaw":
        return {"block": True, "blockReason": reason}
    # Claude Code's, Cowork's and Codex's. For Codex, one more key would void it.
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
    }
