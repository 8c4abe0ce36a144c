"""What an authority can conclude. A refusal is raised, so a forgotten check cannot pass."""

from dataclasses import dataclass
from typing import Literal


class Denial(Exception):
    """The call must not run.

    `message` goes to the agent, so it never quotes the Warrant or a credential. `rule` is for
    the operator alone, who sees it in `log` and `explain`.
    """

    def __init__(
        self, code: str, message: str, *, rule: str | None = None, hold_id: str | None = None
    ) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
        self.rule = rule
        self.hold_id = hold_id


HOLD_REQUIRED = "SIGIL_CONSENSUS_HOLD_REQUIRED"


@dataclass(frozen=True)
class Permit:
    """An authority's permission. Only Warrant evaluation and Sign verification construct one."""

    basis: Literal["local", "verified"]
    policy_hash: str
