"""What an authority can conclude. A refusal is raised, so a forgotten check cannot pass."""

from dataclasses import dataclass
from typing import Literal

from sigil_hook_cli.core.codes import Code, SignCode


class Denial(Exception):
    """The call must not run.

    `message` goes to the agent, so it never quotes the Warrant or a credential. `rule` is for
    the operator alone, who sees it in `log` and `explain`.
    """

    def __init__(
        self,
        code: Code | SignCode,
        message: str,
        *,
        rule: str | None = None,
        hold_id: str | None = None,
    ) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code if isinstance(code, SignCode) else Code(code)  # an unknown one raises
        self.message = message
        self.rule = rule
        self.hold_id = hold_id


LOCAL_HOLD_PREFIX = "local-"  # any other hold is Sign's


@dataclass(frozen=True)
class Permit:
    """An authority's permission. Only Warrant evaluation and Sign verification construct one."""

    basis: Literal["local", "verified"]
    policy_hash: str


@dataclass(frozen=True)
class Waiver:
    """No authority permitted the call, but a program asked in its own code to go on all the same.

    Only the Python API can ask. It is not a `Permit`, so that nothing takes it for one.
    """

    basis: Literal["fail_open", "unverified"]
    policy_hash: None = None


class Excluded:
    """The tool only changes the host's own state or talks to the user: nothing to decide."""


Outcome = Permit | Waiver | Excluded | Denial


def as_denial(error: Exception) -> Denial:
    """Turn any error into a denial. Only its type is named, since its text may hold anything."""
    if isinstance(error, Denial):
        return error
    return Denial(Code.HOOK_INTERNAL, f"The hook failed ({type(error).__name__}).")
