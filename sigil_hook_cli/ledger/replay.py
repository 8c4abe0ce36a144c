"""Decides recorded calls again, offline: the gate's own stages, on the facts in their entries."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from sigil_hook_cli import __version__, stages
from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, as_denial
from sigil_hook_cli.ledger import chain, warrants
from sigil_hook_cli.ledger.call_entry import CallEntry, Spending
from sigil_hook_cli.ledger.chain import Entry, Filter
from sigil_hook_cli.ledger.record import verdict_of
from sigil_hook_cli.ledger.settle import settle
from sigil_hook_cli.local import authority as local
from sigil_hook_cli.ruling import Ruling
from sigil_hook_cli.stages import Stage
from sigil_hook_cli.warrant.model import Warrant

_ACCIDENTS = (Code.HOOK_INTERNAL, Code.HOOK_TIMEOUT, Code.BACKUP_FAILED)
_GUARD_CODES = "SIGIL_GUARD_"


class Verdict(NamedTuple):
    verdict: str
    code: str | None


class Replayed(NamedTuple):
    entry: Entry
    then: Verdict
    now: Verdict | None  # None if it was skipped: an input error or an outage
    rule: str | None = None
    changed_since: str | None = None  # the entry's program, if that makes the difference


class _Decided(NamedTuple):
    verdict: Verdict
    stage: Stage
    rule: str | None = None


class Replay:
    """Replays a ledger. With `trial`, every call is put to that Warrant, whoever decided it."""

    def __init__(self, connection: sqlite3.Connection, trial: Warrant | None = None) -> None:
        self._connection = connection
        self._trial = trial
        self._warrants: dict[str, Warrant] = {}
        self._totals: dict[str, str] = {}

    def run(self, wanted: Filter) -> Iterator[Replayed]:
        newest, _ = chain.head(self._connection)
        for row in chain.select(self._connection, wanted._replace(through_seq=newest)):
            if row.verdict not in (chain.ALLOWED, chain.DENIED, chain.PENDING):
                continue
            entry = CallEntry.from_json(row.details())
            then = Verdict(row.verdict, entry.denial.code if entry.denial else None)
            if not (entry.call and entry.paths and _was_ruled_on(entry)):
                yield Replayed(row, then, None)
                continue
            again = self._decide(entry, row.time, self._trial)
            if again.verdict == then:
                yield Replayed(row, then, then)
            elif chain.get(self._connection, row.seq):  # else it was just pruned, Warrant and all
                # A trial Warrant is not to blame for what the recorded one now gives too.
                plain = self._decide(entry, row.time, None) if self._trial else again
                is_ours = plain.verdict == again.verdict and _program_changed(row, entry, plain)
                since = entry.program if is_ours else None
                yield Replayed(row, then, again.verdict, again.rule, since)

    def _decide(self, entry: CallEntry, clock: float, trial: Warrant | None) -> _Decided:
        assert entry.call and entry.paths
        stage = Stage.INPUT
        try:
            ruling, stage, *_ = stages.judge(
                entry.call, entry.paths, entry.guard, lambda _: self._ask(entry, clock, trial)
            )
            if stages.TOO_LARGE in entry.paths.facts:
                ruling = stages.without_backup(ruling)
            self._settle(ruling, entry.spending or Spending({}), is_trial=trial is not None)
        except Exception as error:
            denial = as_denial(error)
            verdict = Verdict(verdict_of(denial), denial.code)
            return _Decided(verdict, stage, denial.rule or denial.message)
        return _Decided(Verdict(chain.ALLOWED, None), stage)

    def _settle(self, ruling: Ruling, spending: Spending, *, is_trial: bool) -> None:
        totals, is_approved = spending.totals(), spending.approval is not None
        if is_trial and spending.repeats:  # its first run has been counted
            ruling = ruling._replace(charges=())
        if is_trial:  # another Warrant admits other calls, so its counters run their own course
            for charge in ruling.charges:
                self._totals.setdefault(charge.counter, totals.get(charge.counter, "0"))
            totals = {charge.counter: self._totals[charge.counter] for charge in ruling.charges}
            self._totals |= settle(ruling, totals, is_approved)
        else:
            settle(ruling, totals, is_approved)

    def _ask(self, entry: CallEntry, clock: float, trial: Warrant | None) -> Ruling:
        call, paths = entry.call, entry.paths
        assert call and paths
        manifest = load_manifest(entry.manifest.name)
        # Of a manifest, a recorded call's intents and requests depend only on its name and version.
        manifest = manifest._replace(version=entry.manifest.version)
        if trial or entry.authority == "local":
            warrant = trial or self._recorded_warrant(str(entry.policy_hash))
            return local.decide_by(warrant, call, manifest, paths, clock)
        from sigil_hook_cli.sign.recorded import decide_again  # cryptography is slow to import

        code = entry.denial.code if entry.denial else None
        return decide_again(call, entry.evidence(), manifest, code)

    def _recorded_warrant(self, policy_hash: str) -> Warrant:
        if policy_hash not in self._warrants:
            warrant = warrants.stored(self._connection, policy_hash)
            if warrant is None:
                raise Denial(Code.WARRANTY_INVALID, "The recorded Warrant was lost or changed.")
            self._warrants[policy_hash] = warrant
        return self._warrants[policy_hash]


def _program_changed(row: Entry, entry: CallEntry, now: _Decided) -> bool:
    """Tell whether a difference is only that another version judged the call.

    Its guard may differ, and so may what it takes a Warrant's entry to mean. What Sign signed, and
    whether the recorded Warrant is whole, do not depend on the version.
    """
    # An entry with no shared part is of format 1, which this program never writes.
    is_another_program = entry.program != __version__ or row.shared is None
    is_sound = row.is_intact() and (row.verdict == chain.ALLOWED) == (entry.denial is None)
    got_past_authority = entry.stage in (Stage.GUARD, Stage.LEDGER) and now.stage == Stage.LEDGER
    codes = (entry.denial.code if entry.denial else "", now.verdict.code or "")
    is_the_guards = any(code.startswith(_GUARD_CODES) for code in codes)
    is_fault = now.verdict.code in (Code.WARRANTY_INVALID, *_ACCIDENTS)
    is_the_warrants = entry.authority == "local" and not is_fault
    is_explained = is_the_warrants or (got_past_authority and is_the_guards)
    return is_another_program and is_sound and is_explained


def _was_ruled_on(entry: CallEntry) -> bool:
    """Tell whether an authority ruled on the call, and left what it takes to check that."""
    if not entry.policy_hash or (entry.denial and entry.denial.code in _ACCIDENTS):
        return False
    if entry.follows:  # the hook's entry has the ruling
        return False
    if entry.waived:  # nothing was signed, so there is nothing to verify
        return False
    if entry.authority == "local" or entry.stage != Stage.AUTHORITY:
        return True
    return any(answer["status"] in ("DENIED", "PENDING") for answer in entry.signed_answers)
