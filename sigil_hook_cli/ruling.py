"""What an authority returns: its answer, the conditions on it, and the evidence behind it."""

from typing import TYPE_CHECKING, NamedTuple

from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.warrant.model import Warrant

if TYPE_CHECKING:
    from sigil_hook_cli.warrant.rules.limits import Charge

# Sign's compiled response policy (a compact JWS), its digest and its envelope's digest.
PolicyTriple = tuple[str, str, str]


class Evidence(NamedTuple):
    """What an answer rests on. A denial carries as much of it as the authority had gathered."""

    policy_hash: str | None = None
    warrant: Warrant | None = None  # the one that the local authority applied
    # The rest comes only from Sign.
    task_id: str | None = None  # as it was sent: a call with no session is given one
    signed_answers: tuple[JsonObject, ...] = ()  # one for each part of the call that got one
    response_policy: PolicyTriple | None = None  # for the call's result
    waived: Denial | None = None  # the fault that a program chose to go on in spite of
    trace: tuple[str, ...] = ()  # the exchange, for --verbose


class Ruling(NamedTuple):
    """An authority's answer. A permit counts only once the hold is approved and the charges fit."""

    answer: Permit | Waiver | Denial
    evidence: Evidence = Evidence()
    hold: Denial | None = None
    charges: "tuple[Charge, ...]" = ()

    def held_by(self, denial: Denial | None) -> "Ruling":
        """Return the ruling with the guard's denial as its hold. One approval covers both holds."""
        return self._replace(hold=denial or self.hold)

    def denied(self, denial: Denial) -> "Ruling":
        """Return a denial in the ruling's place, which keeps its evidence."""
        return Ruling(denial, self.evidence)
