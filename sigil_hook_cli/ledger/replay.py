"""Decides recorded calls again, offline: the gate's own stages, on the facts in their entries."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from sigil_hook_cli import stages
from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver, as_denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.call_entry import CallEntry, Spending
from sigil_hook_cli.ledger.chain import Entry, Filter
from sigil_hook_cli.ledger.record import verdict_of
from sigil_hook_cli.ledger.settle import settle
from sigil_hook_cli.local import authority as local
from sigil_hook_cli.ruling import Ruling
from sigil_hook_cli.stages import Stage
from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.parse import parse_warrant

_ACCIDENTS = (Code.HOOK_INTERNAL, Code.HOOK_TIMEOUT)


class Verdict(NamedTuple):
    verdict: str
    code: str | None


class Replayed(NamedTuple):
    entry: Entry
    then: Verdict
    now: Verdict | None  # None if it was skipped: an input error or an outage
    rule: str | None = None


class Replay:
    """Replays a ledger. With `trial`, every call is put to that Warrant, whoever decided it."""

    def __init__(self, connection: sqlite3.Connection, trial: Warrant | None = None) -> None:
        self._connection = connection
        self._trial = trial
        self._warrants: dict[str, Warrant] = {}
        self._totals: dict[str, str] = {}

    def run(self, wanted: Filter) -> Iterator[Replayed]:
        for row in chain.select(self._connection, wanted):
            if row.verdict not in (chain.ALLOWED, chain.DENIED, chain.PENDING):
                continue
            entry = CallEntry.from_json(row.details())
            then = Verdict(row.verdict, entry.denial.code if entry.denial else None)
            if not (entry.call and entry.paths and _was_ruled_on(entry)):
                yield Replayed(row, then, None)
                continue
            try:
                outcome = self._decide(entry, entry.call, entry.paths, row.time)
            except Exception as error:
                outcome = as_denial(error)
            if isinstance(outcome, Denial):
                now = Verdict(verdict_of(outcome), outcome.code)
                yield Replayed(row, then, now, outcome.rule or outcome.message)
            else:
                yield Replayed(row, then, Verdict(chain.ALLOWED, None))

    def _decide(
        self, entry: CallEntry, call: Call, paths: Resolver, clock: float
    ) -> Permit | Waiver | Denial:
        ruling = stages.judge(
            call, paths, entry.guard, lambda _: self._ask_authority(entry, call, paths, clock)
        ).ruling
        totals, approval = entry.spending or Spending({})
        if self._trial:  # another Warrant admits other calls, so its counters run their own course
            for charge in ruling.charges:
                self._totals.setdefault(charge.counter, totals.get(charge.counter, "0"))
            totals = {charge.counter: self._totals[charge.counter] for charge in ruling.charges}
            self._totals |= settle(ruling, totals, approval is not None)
        else:
            settle(ruling, totals, approval is not None)
        return ruling.answer

    def _ask_authority(self, entry: CallEntry, call: Call, paths: Resolver, clock: float) -> Ruling:
        manifest = load_manifest(entry.manifest.name)
        # Of a manifest, a recorded call's intents and requests depend only on its name and version.
        manifest = manifest._replace(version=entry.manifest.version)
        if self._trial or entry.authority == "local":
            warrant = self._trial or self._recorded_warrant(str(entry.policy_hash))
            return local.decide_by(warrant, call, manifest, paths, clock)
        from sigil_hook_cli.sign.recorded import decide_again  # cryptography is slow to import

        code = entry.denial.code if entry.denial else None
        return decide_again(call, entry.evidence(), manifest, code)

    def _recorded_warrant(self, policy_hash: str) -> Warrant:
        if policy_hash not in self._warrants:
            query = "SELECT source FROM warrants WHERE hash = ?"
            row = self._connection.execute(query, (policy_hash,)).fetchone()
            warrant = parse_warrant(row[0]) if row else None
            if warrant is None or warrant.hash != policy_hash:
                raise Denial(Code.WARRANTY_INVALID, "The recorded Warrant was lost or changed.")
            self._warrants[policy_hash] = warrant
        return self._warrants[policy_hash]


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
