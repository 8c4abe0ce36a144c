"""The guard's verdict on a call. It can only ever add a denial."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from sigil_hook_cli.calls.model import Call, Part
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model.budget import Budget, OverBudget
from sigil_hook_cli.guard.model.effects import Effect, Reading
from sigil_hook_cli.guard.model.text import shown
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.guard.reading import read_part
from sigil_hook_cli.guard.rules.families import is_permitted, violations_in
from sigil_hook_cli.guard.rules.rule import Violation
from sigil_hook_cli.guard.rules.site import Site
from sigil_hook_cli.warrant.model import Warrant

UNREADABLE = "unreadable"  # stands among the rules' ids for text that could not be followed
# Of one rule's violations, so many are named and the rest are counted.
_NAMED_TO_THE_AGENT = 3
_NAMED_TO_THE_OPERATOR = 50


class Assessment(NamedTuple):
    """What a call would do, each rule that it breaks, and what could not be read."""

    effects: list[Effect]
    violations: Sequence[Violation] = ()
    problems: Sequence[str] = ()
    denial: Denial | None = None

    def rule_ids(self) -> list[str]:
        ids = [violation.rule.id for violation in self.violations]
        return list(dict.fromkeys(ids + [UNREADABLE] * bool(self.problems)))


def judge(call: Call, paths: Resolver, policy: GuardPolicy, warrant: Warrant | None) -> Assessment:
    effects: list[Effect] = []
    violations: list[Violation] = []
    problems: list[str] = []
    budget = Budget(call.code_length())
    for part in call.parts:
        if part.effect == ToolEffect.EVM and "unreadable" in part.projection:
            # The authority saw no amount, and before Policy 2.1 that passes every limit.
            message = 'The amount cannot be read exactly. Give it as a string, such as "1.5".'
            return Assessment(effects, denial=Denial(Code.AMOUNT_INVALID, message))
        where = _disk_of(part, paths)
        reading = read_part(part, where, budget)
        effects += _as_seen_from_here(reading.effects, part)
        problems += reading.problems
        # A file tool's path has just been put to the Warrant itself.
        is_judged = (part.effect, part.intent["action"]) == (ToolEffect.WRITE, "file_write")
        site = Site(where, policy, None if is_judged else warrant)
        try:
            for violation in violations_in(reading.effects, site, budget):
                violations.append(violation)
        except OverBudget as problem:
            problems.append(str(problem))
    problems = list(dict.fromkeys(problems))
    return Assessment(effects, violations, problems, _denial(violations, problems))


def read(call: Call, paths: Resolver) -> Reading:
    """Return what a call would do, without judging it."""
    effects: list[Effect] = []
    problems: list[str] = []
    budget = Budget(call.code_length())
    for part in call.parts:
        reading = read_part(part, _disk_of(part, paths), budget)
        effects += _as_seen_from_here(reading.effects, part)
        problems += reading.problems
    return Reading(effects, problems)


def still_guarded(
    effects: list[Effect], paths: Resolver, policy: GuardPolicy | None
) -> list[Effect]:
    """Return the effects for which the settings have not lifted the guard."""
    if policy is None:
        return []
    site = Site(paths, policy, None)
    return [each for each in effects if not is_permitted(each, site.forms(each)[-1], site)]


def _disk_of(part: Part, paths: Resolver) -> Resolver:
    """Return a part's resolver. A shell that runs elsewhere has files of its own, unseen here."""
    return Resolver(paths.cwd, paths.home, paths.project, facts={}) if part.remote else paths


def _as_seen_from_here(effects: list[Effect], part: Part) -> list[Effect]:
    return [each._replace(elsewhere=True) for each in effects] if part.remote else effects


def _denial(violations: list[Violation], problems: list[str]) -> Denial | None:
    """Return one denial that names every rule, so that an approval releases nothing unseen."""
    if not violations and not problems:
        return None
    by_rule: dict[str, list[Violation]] = {}
    for violation in violations:
        by_rule.setdefault(violation.rule.id, []).append(violation)
    sentences: list[str] = []
    said = ""
    for group in by_rule.values():
        deeds = _deeds(group)
        if deeds != said:  # one effect may break several rules
            sentences.append(f"{'It also' if sentences else 'This call'} {deeds}.")
        said = deeds
        reasons = dict.fromkeys(each.rule.reason for each in group[:_NAMED_TO_THE_AGENT])
        sentences += [reason if reason.endswith("...") else f"{reason}." for reason in reasons]
    lines = [line for group in by_rule.values() for line in _for_the_operator(group)]
    if problems:
        sentences.append(f"The guard cannot follow this command: {problems[0]}.")
        lines.append(UNREADABLE)
    code = violations[0].rule.code if violations else Code.GUARD_UNREADABLE
    return Denial(code, " ".join(sentences), rule="\n".join(lines))


def _deeds(group: list[Violation]) -> str:
    """Tell the agent what the violations of one rule do, such as `deletes "a", "b"`."""
    deeds = []
    for kind, same in itertools.groupby(group[:_NAMED_TO_THE_AGENT], lambda each: each.effect.kind):
        targets = dict.fromkeys(quoted(shown(violation.effect.target)) for violation in same)
        deeds.append(f"{kind} {', '.join(targets)}")
    if len(group) > _NAMED_TO_THE_AGENT:
        deeds.append(f"{len(group) - _NAMED_TO_THE_AGENT:,} more")
    origin = group[0].effect.origin
    place = f" ({quoted(shown(origin.file))}, line {origin.line})" if origin.file else ""
    return " and ".join(deeds) + place


def _for_the_operator(group: list[Violation]) -> list[str]:
    lines = [str(violation) for violation in group[:_NAMED_TO_THE_OPERATOR]]
    rest = len(group) - len(lines)
    return [*lines, f"{group[0].rule.id}: {rest:,} more"] if rest else lines
