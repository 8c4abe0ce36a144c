"""What a Warrant says of a call as it was written, in a form that is safe to record.

The ledger holds a call without its secrets, but the Warrant must judge it with them, or a rule on
a secret would never fire. So both forms are judged. Where the answers differ, the entry keeps the
written form's as a fact: codes, a line number and ids of rules, and no text of the call.

Under the same Warrant, that fact is the answer. Under another, it settles the rules that the two
have in common, and every other rule can only be tried on the recorded form.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.local import text_rules
from sigil_hook_cli.ruling import Evidence, Ruling
from sigil_hook_cli.warrant.model import Warrant

Judge = Callable[[Warrant], Ruling]  # judges one form of a call

_PLACE = re.compile(r"line (\d+): [^:]*")  # a cited rule up to its value, which may be a secret
_MESSAGE = "The Warrant gave this answer on something that is not recorded."


class WrittenAnswer(NamedTuple):
    policy_hash: str
    code: str | None  # of the denial or hold; None for an allow
    line: int | None
    failed: dict[str, str]  # the code of each rule that only the written form fails, by id
    passed: list[str]  # the rules that only the recorded form fails

    @classmethod
    def of(cls, warrant: Warrant, objection: Denial | None) -> "WrittenAnswer":
        place = _PLACE.match(objection.rule or "") if objection else None
        code = objection.code if objection else None
        return cls(warrant.hash, code, int(place[1]) if place else None, {}, [])

    def ruling(self, warrant: Warrant, recorded: Judge) -> Ruling:
        """Rule on the recorded form, corrected by what is known of the written one.

        Charges always come from the recorded form, since a counter's name is stored too.
        """
        evidence, is_same = Evidence(warrant.hash, warrant), warrant.hash == self.policy_hash
        objection = None
        if is_same and self.code:
            rule = f"line {self.line}" if self.line else None
            objection = Denial(Code(self.code), _MESSAGE, rule=rule)
            if objection.code != Code.HOLD_REQUIRED:
                return Ruling(objection, evidence)
        for cited, rule_id in text_rules.ids_by_text(warrant).items():
            if rule_id in self.failed:
                denial = Denial(Code(self.failed[rule_id]), _MESSAGE, rule=_place_of(cited))
                return Ruling(denial, evidence)
        ruling = recorded(text_rules.without(warrant, self.passed))._replace(evidence=evidence)
        return ruling._replace(hold=objection) if is_same else ruling


def compare(
    warrant: Warrant, written: Judge, recorded: Judge
) -> tuple[Ruling, WrittenAnswer | None]:
    """Return the ruling on a call, and what replay needs besides the recorded form, if anything."""
    as_written, as_recorded = written(warrant), recorded(warrant)
    failed = _failed_rules(warrant, as_written, written)
    seemingly_failed = _failed_rules(warrant, as_recorded, recorded)
    objection = _objection(as_written)
    agree = _gist(objection) == _gist(_objection(as_recorded))
    if agree and failed == seemingly_failed:
        return as_recorded, None
    answer = WrittenAnswer.of(warrant, objection)._replace(
        failed={rule: code for rule, code in failed.items() if rule not in seemingly_failed},
        passed=[rule for rule in seemingly_failed if rule not in failed],
    )
    if agree:
        return as_recorded, answer
    if objection is None:
        return answer.ruling(warrant, recorded), answer
    shown = Denial(objection.code, objection.message, rule=_place_of(objection.rule))
    if objection is as_written.hold:
        return answer.ruling(warrant, recorded)._replace(hold=shown), answer
    return as_written.denied(shown), answer


def _failed_rules(warrant: Warrant, ruling: Ruling, judge: Judge) -> dict[str, str]:
    """Find every text rule that a form fails. A denial cites only the first, so set that aside."""
    failed: dict[str, str] = {}
    ids = text_rules.ids_by_text(warrant) if isinstance(ruling.answer, Denial) else {}
    while isinstance(ruling.answer, Denial) and (rule_id := ids.pop(ruling.answer.rule or "", "")):
        failed[rule_id] = ruling.answer.code
        ruling = judge(text_rules.without(warrant, failed))
    return failed


def _objection(ruling: Ruling) -> Denial | None:
    return ruling.answer if isinstance(ruling.answer, Denial) else ruling.hold


def _gist(objection: Denial | None) -> tuple[str, str | None] | None:
    return (objection.code, objection.rule) if objection else None


def _place_of(cited: str | None) -> str | None:
    place = _PLACE.match(cited or "")
    return f"{place[0]}, on the call as written" if place else None
