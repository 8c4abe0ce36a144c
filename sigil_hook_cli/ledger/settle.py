"""The last step of a decision, with no I/O, so that a replay takes the very same one."""

from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver

if TYPE_CHECKING:
    from sigil_hook_cli.warrant.evaluate import Evaluation
    from sigil_hook_cli.warrant.rules.limits import Charge


class Ruling(NamedTuple):
    """The authority permits the call, provided that the hold is approved and the charges fit."""

    permit: Permit | Waiver
    hold: Denial | None = None
    charges: "tuple[Charge, ...]" = ()

    @classmethod
    def of(cls, evaluation: "Evaluation") -> "Ruling":
        message = "The Warrant needs the operator's approval for this call."
        hold = Denial(Code.HOLD_REQUIRED, message, rule=evaluation.hold_rule)
        return cls(evaluation.permit, hold if evaluation.hold_rule else None, evaluation.charges)

    def held_by(self, denial: Denial | None) -> "Ruling":
        """A guard's denial is a hold too, and one approval covers it and the Warrant's."""
        return self._replace(hold=denial or self.hold)


def settle(ruling: Ruling, totals: Mapping[str, str], is_approved: bool) -> dict[str, str]:
    """The counters' totals once the call is allowed. Raises if it is not."""
    if ruling.hold and not is_approved:
        raise ruling.hold
    after = dict(totals)
    for charge in ruling.charges:
        total = charge.added_to(Decimal(after.get(charge.counter, "0")))
        if total > charge.limit:
            raise Denial(charge.code, charge.message, rule=charge.rule)
        after[charge.counter] = str(total)
    return after
