"""What a program asks, and what it is told."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Required, TypedDict

from sigil_hook_cli.core import messages
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, Excluded, Outcome, Permit, Waiver


class Intent(TypedDict, total=False):
    """Written by the program, and sent as it is. For a model's arguments, see `check_tool_call`."""

    action: Required[str]
    command: str
    url: str
    method: str
    path: str
    to: str | list[str]
    amount: str | Decimal
    token: str
    calldata: str
    chain_id: int
    metadata: Mapping[str, Any]
    model_usage: Mapping[str, Any]
    task_id: str
    agent_id: str
    tx_commit: str


@dataclass(frozen=True)
class Result:
    """True only if the call may go on."""

    outcome: Outcome
    policy_hash: str | None = None
    task_id: str | None = None
    waived: Denial | None = None  # the fault that `fail_mode` or `verification` let pass
    response_policy: tuple[str, str, str] | None = None  # Sign's triple, for an MCP result

    def __bool__(self) -> bool:
        return self.allowed

    @property
    def allowed(self) -> bool:
        return isinstance(self.outcome, Permit | Waiver | Excluded)

    @property
    def decision(self) -> Literal["ALLOWED", "DENIED", "PENDING"]:
        if self.allowed:
            return "ALLOWED"
        return "PENDING" if self.error_code == Code.HOLD_REQUIRED else "DENIED"

    @property
    def verified(self) -> bool:
        """Whether an authority itself permitted the call."""
        return isinstance(self.outcome, Permit)

    @property
    def fail_open(self) -> bool:
        return self.outcome == Waiver("fail_open")

    @property
    def error_code(self) -> str | None:
        return str(self.outcome.code) if isinstance(self.outcome, Denial) else None

    @property
    def message(self) -> str | None:
        return self.outcome.message if isinstance(self.outcome, Denial) else None

    @property
    def hold_id(self) -> str | None:
        return self.outcome.hold_id if isinstance(self.outcome, Denial) else None


def build_rejection_context(result: Result) -> dict[str, str]:
    """Return what to hand the model in place of the tool's result."""
    if not isinstance(result.outcome, Denial):
        raise ValueError("The call was allowed, so there is nothing to reject.")
    return messages.rejection_context(result.outcome, result.policy_hash, result.task_id)


def rejection_text(result: Result) -> str:
    return json.dumps(build_rejection_context(result), ensure_ascii=False)
