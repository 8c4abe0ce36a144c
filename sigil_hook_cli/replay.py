"""Deciding recorded calls again, offline, from the facts in their entries."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from sigil_hook_cli.authorities import local
from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.core.codes import Code, received_code
from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver, as_denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.guard import judge as guard
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.chain import Entry, Filter
from sigil_hook_cli.ledger.record import verdict_of
from sigil_hook_cli.ledger.settle import Ruling, settle
from sigil_hook_cli.sign.request import request_for
from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.parse import parse_warrant

_FAULTS = (Code.HOOK_INTERNAL, Code.HOOK_TIMEOUT)


class Verdict(NamedTuple):
    verdict: str
    code: str | None


class Replayed(NamedTuple):
    entry: Entry
    then: Verdict
    now: Verdict | None  # None if it was skipped: an input error or an outage
    rule: str | None = None


class Replay:
    """With `trial`, every call is put to that Warrant, whoever decided it at the time."""

    def __init__(self, connection: sqlite3.Connection, trial: Warrant | None = None) -> None:
        self._connection = connection
        self._trial = trial
        self._warrants: dict[str, Warrant] = {}
        self._totals: dict[str, str] = {}

    def run(self, wanted: Filter) -> Iterator[Replayed]:
        for entry in chain.select(self._connection, wanted):
            if entry.verdict not in (chain.ALLOWED, chain.DENIED, chain.PENDING):
                continue
            details = entry.details()
            then = Verdict(entry.verdict, details.get("code"))
            if not _was_ruled_on(details):
                yield Replayed(entry, then, None)
                continue
            try:
                yield Replayed(entry, then, Verdict(verdict_of(self._decide(entry, details)), None))
            except Exception as error:
                denial = as_denial(error)
                now = Verdict(verdict_of(denial), denial.code)
                yield Replayed(entry, then, now, denial.rule or denial.message)

    def _decide(self, entry: Entry, details: JsonObject) -> Permit | Waiver:
        call, facts = Call.from_json(details["call"]), details["facts"]
        paths = Resolver(**facts["paths"])
        warrant = None
        if self._trial or details["authority"] == "local":
            warrant = self._trial or self._recorded_warrant(details["policy_hash"])
            manifest = load_manifest(details["manifest"]["name"])
            manifest = manifest._replace(version=details["manifest"]["version"])
            ruling = Ruling.of(local.decide(warrant, call, manifest, paths, entry.time))
        else:
            ruling = Ruling(_signs_ruling(details, call))
        if policy := details["settings"]["guard"]:
            ruling = ruling.held_by(guard.judge(call, paths, GuardPolicy(**policy), warrant).denial)
        totals = facts.get("counters", {})
        if self._trial:  # another Warrant admits other calls, so its counters run their own course
            for charge in ruling.charges:
                self._totals.setdefault(charge.counter, totals.get(charge.counter, "0"))
            totals = {charge.counter: self._totals[charge.counter] for charge in ruling.charges}
            self._totals |= settle(ruling, totals, "approval" in facts)
        else:
            settle(ruling, totals, "approval" in facts)
        return ruling.permit

    def _recorded_warrant(self, policy_hash: str) -> Warrant:
        if policy_hash not in self._warrants:
            query = "SELECT source FROM warrants WHERE hash = ?"
            row = self._connection.execute(query, (policy_hash,)).fetchone()
            warrant = parse_warrant(row[0]) if row else None
            if warrant is None or warrant.hash != policy_hash:
                raise Denial(Code.WARRANTY_INVALID, "The recorded Warrant was lost or changed.")
            self._warrants[policy_hash] = warrant
        return self._warrants[policy_hash]


def _was_ruled_on(details: JsonObject) -> bool:
    if "call" not in details or not details["policy_hash"] or details.get("code") in _FAULTS:
        return False
    if details.get("proxied", {}).get("follows"):  # the hook's entry has the ruling
        return False
    if "waived" in details:  # nothing was signed, so there is nothing to verify
        return False
    if details["authority"] == "local" or details["stage"] != "authority":
        return True
    return any(answer["status"] in ("DENIED", "PENDING") for answer in details.get("evidence", []))


def _signs_ruling(details: JsonObject, call: Call) -> Permit:
    """Sign's signed answers, verified again and tied to the recorded call."""
    from sigil_hook_cli.sign.verify import VerificationError, verify_evidence

    manifest = load_manifest(details["manifest"]["name"])
    answers = details.get("evidence", [])
    for index, part in enumerate(call.parts):
        try:
            verified = verify_evidence(answers[index])
        except (VerificationError, IndexError):
            raise _unverified("does not verify") from None
        is_same_form = manifest.digest == details["manifest"]["digest"]
        sent = request_for(call, part, manifest, "")["txCommit"]
        if is_same_form and sent != answers[index]["tx_commit"]:
            raise _unverified("is about another call")
        if verified.permit is None:
            code = Code.HOLD_REQUIRED if verified.decision == "PENDING" else details.get("code")
            raise Denial(received_code(code or Code.POLICY_VIOLATION), "Sign did not allow it.")
        permit = verified.permit
    return permit


def _unverified(problem: str) -> Denial:
    return Denial(Code.VERIFICATION_FAILED, f"Sign's recorded answer {problem}.")
