"""How our wrapper of ELIZA's actions is told to stop one."""

from typing import Any

from sigil_hook_cli.core import messages
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.hosts.answer_format import AnswerFormat


class ElizaAnswers(AnswerFormat):
    def deny_object(self, denial: Denial) -> dict[str, Any]:
        return {"blocked": True, "rejection": messages.rejection_context(denial)}

    def reason_in(self, answer: Any) -> str:
        match answer:
            case {"blocked": True, "rejection": {"sigil_error_code": code, "sigil_message": text}}:
                return f"{code}: {text}"
        raise ValueError("not this host's deny object")


ANSWERS = ElizaAnswers()
