"""Writes the text that the agent reads. It is never handed the API key or the Warrant's text."""

import json

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import LOCAL_HOLD_PREFIX, Denial
from sigil_hook_cli.formats.credentials.masking import mask

_MAX_QUOTED, _MAX_SEARCHED = 120, 4096
_ABOUT_A_TASK = ("SIGIL_LOOP_LIMIT_EXCEEDED", "SIGIL_LIMIT_STORE_UNAVAILABLE", "SIGIL_MODEL_")


def next_steps(denial: Denial) -> str:
    steps = denial.code.remedy
    if denial.hold_id and denial.hold_id.startswith(LOCAL_HOLD_PREFIX):
        steps += f" The user can approve it with `sigil-hook holds approve {denial.hold_id}`."
    return steps


def reason(denial: Denial) -> str:
    text = f"{denial.code}: {denial.message} {next_steps(denial)}"
    return f"{text} (hold_id: {denial.hold_id})" if denial.hold_id else text


def after_the_call(denial: Denial) -> str:
    """Return the reason for withholding a result. The tool has run, so a retry may do harm."""
    return (
        f"{denial.code}: {denial.message} The action may have happened, so do not repeat it, "
        "and do not look for its result another way. Tell the user."
    )


def rejection_context(
    denial: Denial, policy_hash: str | None = None, task_id: str | None = None
) -> dict[str, str]:
    """Return what `reason` says as an object, for a model that is handed JSON."""
    is_held = denial.code == Code.HOLD_REQUIRED
    context = {
        "sigil_decision": "PENDING" if is_held else "DENIED",
        "sigil_error_code": denial.code,
        "sigil_message": denial.message,
        "sigil_hold_id": denial.hold_id,
        "sigil_policy_hash": policy_hash,
        "sigil_task_id": task_id if denial.code.startswith(_ABOUT_A_TASK) else None,
        "sigil_action_taken": "pending_approval" if is_held else "halted",
        "sigil_next_steps": next_steps(denial),
    }
    return {key: value for key, value in context.items() if value is not None}


def quoted(text: str) -> str:
    """Make somebody else's text short and inert, for use inside a message."""
    text = mask(text[:_MAX_SEARCHED])  # before it is cut, while a credential still has its shape
    shown = text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "..."
    return json.dumps(shown, ensure_ascii=not shown.isprintable())
