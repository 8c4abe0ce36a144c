"""All that the agent reads. Nothing here is ever handed the API key or the Warrant's text."""

import json
import re

from sigil_hook_cli.core.verdicts import HOLD_REQUIRED, LOCAL_HOLD_PREFIX, Denial

_MAX_QUOTED = 120
_VIOLATION = "Do not rephrase or repeat this call. Tell the user what was stopped."
_OUTAGE = "This is an outage, not a ruling, and no violation. Wait, then try the same call again."
_SET_UP = (
    "This is a set-up problem, not a violation. Tell the user, who can run `sigil-hook doctor`."
)
_RESTATE = "This is not a violation. Correct the call and try again."
_SHRINK = "This is not a violation. Split the work into smaller calls and try again."
_FAULT = "This is a fault, not a violation. Try once more, and tell the user if it happens again."
_NEW_TASK = "End this run and tell the user: more work needs a new task or a higher limit."
_ABOUT_A_TASK = ("SIGIL_LOOP_LIMIT_EXCEEDED", "SIGIL_LIMIT_STORE_UNAVAILABLE", "SIGIL_MODEL_")

# The longest entry that a code starts with decides.
_NEXT_STEPS = {
    HOLD_REQUIRED: (
        "Stop and tell the user that this call is waiting for approval. Do not work around it. "
        "Repeat the same call only once they say that it is approved."
    ),
    "SIGIL_AGGREGATE_LIMIT_EXCEEDED": (
        "Stop making this kind of call and tell the user that a limit has been reached."
    ),
    "SIGIL_API_KEY": _SET_UP,
    "SIGIL_AUTH_FAILURE": _SET_UP,
    "SIGIL_CANARY": "This was a test. Tell the user that the hook works.",
    "SIGIL_CONFIG": _SET_UP,
    "SIGIL_DECISION_VERIFICATION_FAILED": _SET_UP,
    "SIGIL_GUARD": "Do not work around this; tell the user what you need.",
    "SIGIL_GUARD_DATABASE": "Use a reversible migration or a throw-away database instead.",
    "SIGIL_GUARD_DELETE": "Delete only the files or subfolders that you need to, by name.",
    "SIGIL_GUARD_DISCARD": "Use `git stash -u`, which keeps the work, or restore one named file.",
    "SIGIL_GUARD_DISK": "Work on an image file instead, or leave this to the user.",
    "SIGIL_GUARD_DOWNLOAD": "Use a package manager, or save it and show it to the user first.",
    "SIGIL_GUARD_INFRASTRUCTURE": "Show the user a plan or a dry run instead.",
    "SIGIL_GUARD_PERSISTENCE": "Set it for one command, or give the user the lines to add.",
    "SIGIL_GUARD_REMOTE_HISTORY": "Push a new commit or a new branch instead.",
    "SIGIL_GUARD_SECRET": "Use an example file such as .env.example, or ask the user.",
    "SIGIL_GUARD_UNKNOWN_TARGET": "Restate it with the path written out.",
    "SIGIL_GUARD_UNREADABLE": "Restate it as simpler Bash commands, one at a time.",
    "SIGIL_HOOK": _FAULT,
    "SIGIL_INPUT": _FAULT,
    "SIGIL_INPUT_MALFORMED": _RESTATE,
    "SIGIL_INPUT_OVERSIZE": _SHRINK,
    "SIGIL_INPUT_TOO_LARGE": _SHRINK,
    "SIGIL_INTERNAL_ERROR": _OUTAGE,
    "SIGIL_LEDGER": "This is a fault, not a violation. Give the user this message.",
    "SIGIL_LIMIT_STORE_UNAVAILABLE": _OUTAGE,
    "SIGIL_LOOP_LIMIT_EXCEEDED": _NEW_TASK,
    "SIGIL_MODEL": "Make no more model calls. " + _NEW_TASK,
    "SIGIL_MODEL_USAGE_UNAVAILABLE": "Stop until the host reports the model's usage.",
    "SIGIL_NO_POLICY_DEPLOYED": _SET_UP,
    "SIGIL_RATE_LIMIT": "This is a rate limit, not a violation. Wait a minute, then try again.",
    "SIGIL_RESPONSE_INVALID": _OUTAGE,
    "SIGIL_RESULT_POLICY_INVALID": "The call did not run. This is a set-up problem: tell the user.",
    "SIGIL_TOOL_UNCLASSIFIED": (
        "This is not a violation. Use another tool, or give the user that line."
    ),
    "SIGIL_UNREACHABLE": _OUTAGE,
    "SIGIL_VALIDATION_ERROR_SCHEMA": _RESTATE,
    "SIGIL_WARRANTY": _SET_UP,
}


def next_steps(denial: Denial) -> str:
    entry = max(filter(denial.code.startswith, _NEXT_STEPS), key=len, default=None)
    steps = _NEXT_STEPS[entry] if entry else _VIOLATION
    if denial.hold_id and denial.hold_id.startswith(LOCAL_HOLD_PREFIX):
        steps += f" The user can approve it with `sigil-hook holds approve {denial.hold_id}`."
    return steps


def reason(denial: Denial) -> str:
    text = f"{denial.code}: {denial.message} {next_steps(denial)}"
    return f"{text} (hold_id: {denial.hold_id})" if denial.hold_id else text


def after_the_call(denial: Denial) -> str:
    """For a result that is withheld. The tool has run, so trying again may do harm."""
    return (
        f"{denial.code}: {denial.message} The action may have happened, so do not repeat it, "
        "and do not look for its result another way. Tell the user."
    )


def rejection_context(
    denial: Denial, policy_hash: str | None = None, task_id: str | None = None
) -> dict[str, str]:
    """The same as `reason`, for a model that is handed JSON."""
    is_held = denial.code == HOLD_REQUIRED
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
    """Somebody else's text, made short and inert for use inside a message."""
    text = re.sub(r"sk_sigil_[\w-]+", "sk_sigil_...", text)  # a key, pasted in the wrong place
    shown = text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "..."
    return json.dumps(shown, ensure_ascii=not shown.isprintable())
