"""The forms in which hosts take the hook's answer. A denial in the wrong form allows silently.

The launcher prints its own denials through these too, so this module and each host's `answers.py`
may import nothing that needs a third-party library.
"""

import abc
import json
from collections.abc import Callable
from typing import Any

from sigil_hook_cli.core import messages
from sigil_hook_cli.core.verdicts import Denial, Outcome


class AnswerFormat(abc.ABC):
    @abc.abstractmethod
    def deny_object(self, denial: Denial) -> dict[str, Any]:
        """Return the object that makes the host stop a call."""

    @abc.abstractmethod
    def reason_in(self, answer: Any) -> str:
        """Return the reason in a deny object. Raise ValueError if the host would not heed it."""

    def deny_output(self, denial: Denial) -> bytes:
        return as_line(self.deny_object(denial))

    def output(self, outcome: Outcome, policy_hash: str | None, task_id: str | None) -> bytes:
        """Return what the hook prints. For an allow that is nothing, so the host still prompts."""
        return self.deny_output(outcome) if isinstance(outcome, Denial) else b""


class WrappedReason(AnswerFormat):
    """A deny object that is fixed but for one text, the reason, which is found under `keys`."""

    def __init__(self, wrap: Callable[[str], dict[str, Any]], keys: tuple[str, ...]) -> None:
        self._wrap = wrap
        self._keys = keys

    def deny_object(self, denial: Denial) -> dict[str, Any]:
        return self._wrap(messages.reason(denial))

    def reason_in(self, answer: Any) -> str:
        reason = answer
        for key in self._keys:
            reason = reason.get(key) if isinstance(reason, dict) else None
        if not isinstance(reason, str) or answer != self._wrap(reason):
            raise ValueError("not this host's deny object")
        return reason


def pre_tool_use_answers() -> AnswerFormat:
    """Return the format of Claude Code's PreToolUse hooks, which other hosts have adopted."""
    return WrappedReason(_permission_denied, ("hookSpecificOutput", "permissionDecisionReason"))


def _permission_denied(reason: str) -> dict[str, Any]:
    # Add no key: Codex ignores a deny object that has one it does not know.
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
    }


def as_line(value: dict[str, Any]) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"
