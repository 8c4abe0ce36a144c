"""The gate's stage that keeps credentials from the ledger, from Sign and from every message.

The guard and the local authority judge the call as it was written. Everything else gets the
masked call, and that must tell the same story: a value that only looks like a credential, but
names a program that runs or decides a verdict, is left as it is.
"""

from typing import NamedTuple

from sigil_hook_cli.calls.masked import masked, with_keyed_binding, withholds_a_credential
from sigil_hook_cli.calls.model import Call, ToolUse
from sigil_hook_cli.core.install_key import install_key
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.formats.credentials.masking import Masker, mask
from sigil_hook_cli.guard import judge as guard
from sigil_hook_cli.guard.model.effects import REMOVALS, Kind
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.ruling import Ruling
from sigil_hook_cli.stages import Occasion

# The guard reads a command of up to this length again, to see what masking changes.
_MAX_READ_AGAIN = 100_000
_MAX_TRIALS = 16
_BUILT_IN_RULES = GuardPolicy([], [], [], [], [], [])


class Masked(NamedTuple):
    call: Call
    masker: Masker

    def ruling(self, ruling: Ruling) -> Ruling:
        """Return a ruling on the written call, with what its texts quote of that masked."""
        if not self.masker.hidden:
            return ruling
        answer, hold, evidence = ruling.answer, ruling.hold, ruling.evidence
        return ruling._replace(
            answer=self._denial(answer) if isinstance(answer, Denial) else answer,
            hold=hold and self._denial(hold),
            evidence=evidence._replace(trace=tuple(map(self.masker.quotation, evidence.trace))),
        )

    def paths(self, paths: Resolver) -> Resolver:
        """Return a resolver with the same facts, about the masked call's paths."""
        if not self.masker.hidden:
            return paths
        hide = self.masker.quotation
        facts = {hide(asked): self.masker.json(answer) for asked, answer in paths.facts.items()}
        return Resolver(hide(paths.cwd), hide(paths.home), hide(paths.project), facts)

    def _denial(self, denial: Denial) -> Denial:
        hide = self.masker.quotation
        rule = denial.rule and hide(denial.rule)
        return Denial(denial.code, hide(denial.message), rule=rule, hold_id=denial.hold_id)


def mask_call(use: ToolUse, written: Call, paths: Resolver, occasion: Occasion) -> Masked:
    """Mask a call. If it holds a credential, its binding digest becomes a keyed one."""
    settings = occasion.settings
    known = [settings.sign.api_key] if settings.sign.api_key else []
    masker = Masker(known)
    call = masked(written, masker)
    if masker.guessed:
        policy = settings.guard or _BUILT_IN_RULES
        if spared := _mistaken(written, call, list(masker.guessed), paths, policy):
            masker = Masker(known, spared)
            call = masked(written, masker)
    if not masker.hidden and not withholds_a_credential(use, written):
        return Masked(written, masker)
    key = install_key(settings.state_dir, dry_run=occasion.dry_run)
    return Masked(with_keyed_binding(call, key), masker)


def _mistaken(
    written: Call, call: Call, guessed: list[str], paths: Resolver, policy: GuardPolicy
) -> set[str]:
    """Return the guessed values that are a part of what the call does."""
    if written.code_length() > _MAX_READ_AGAIN:
        return set()
    trials = _MAX_TRIALS
    story = _story(written, paths, policy)
    if _story(call, paths, policy) == story:
        return set()
    # Halving finds one value among thousands. When the trials run out, a group that changes the
    # story stays whole, so that no number of decoys can hide a command.
    mistaken: set[str] = set()
    suspects = [guessed]
    while suspects:
        group = suspects.pop()
        if len(group) == 1 or trials <= 0:
            mistaken.update(group)
            continue
        trials -= 1
        for half in (group[: len(group) // 2], group[len(group) // 2 :]):
            alone = masked(written, Masker(spared={*guessed} - {*half}))
            if _story(alone, paths, policy) != story:
                suspects.append(half)
    return mistaken


def _story(call: Call, paths: Resolver, policy: GuardPolicy) -> set[str]:
    """Return what masking must not change: what runs, what is removed, and the rules broken."""
    assessment = guard.judge(call, paths, policy, None)
    told = [each for each in assessment.effects if each.kind == Kind.RUN or each.kind in REMOVALS]
    return {*(mask(str(effect)) for effect in told), *assessment.rule_ids()}
