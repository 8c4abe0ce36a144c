"""What `check` prints for a program: a result object, for an allow as for a denial."""

from typing import Any

from sigil_hook_cli.core import messages
from sigil_hook_cli.core.verdicts import Denial, Outcome
from sigil_hook_cli.hosts.answer_format import AnswerFormat, as_line


class ProgramAnswers(AnswerFormat):
    def deny_object(self, denial: Denial) -> dict[str, Any]:
        return _result(denial, policy_hash=None, task_id=None)

    def reason_in(self, answer: Any) -> str:
        match answer:
            case {"allowed": False, "error_code": code, "message": message}:
                return f"{code}: {message}"
        raise ValueError("not this host's deny object")

    def output(self, outcome: Outcome, policy_hash: str | None, task_id: str | None) -> bytes:
        return as_line(_result(outcome, policy_hash, task_id))


def _result(outcome: Outcome, policy_hash: str | None, task_id: str | None) -> dict[str, Any]:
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


ANSWERS = ProgramAnswers()
