"""The entry for a decided call: all that it takes to explain the decision and to make it again.

`as_json` and `from_json` define what `log --json` shows, and read the entries of either format.
How that is stored is up to packing.py.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sigil_hook_cli import __version__
from sigil_hook_cli.calls.classify import ToolSetting
from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.ruling import Evidence, PolicyTriple
from sigil_hook_cli.stages import Judgement, Occasion, Stage, Submission


class RecordedDenial(NamedTuple):
    code: str  # plain text, since another version of the program may have written it
    message: str
    rule: str | None
    hold_id: str | None


_TYPED_KEYS = {
    *RecordedDenial._fields,
    *("authority", "stage", "waived", "policy_hash", "manifest", "program", "settings"),
    *("call", "facts", "proxied", "response_policy", "evidence"),
}


class ManifestStamp(NamedTuple):
    name: str
    version: int
    digest: str


class Spending(NamedTuple):
    """What the ledger knew when it settled a ruling."""

    counters: Mapping[str, str]  # the total, before the call, of each counter that it charges
    approval: str | None = None  # the id of the approved hold that was found for it
    approved_reason: str | None = None  # a digest of what the call was held for
    # Only for an allow: each of those counters' `total` after the call, and when it `expires`.
    charged: Sequence[JsonObject] = ()
    approved_call: str | None = None  # the binding of the call that the approval was found for
    edited: Mapping[str, str] = {}  # what a counter's row said, if the chain overruled it
    repeats: int | None = None  # the entry of this tool use's first run; see repeats.py
    prepaid: Mapping[str, str] = {}  # the counters that the first run charged, as it found them

    def totals(self) -> dict[str, str]:
        """Return the totals that the call's limits go by."""
        return {**self.counters, **self.prepaid}


class CallEntry(NamedTuple):
    authority: str
    stage: Stage
    denial: RecordedDenial | None  # None for an allow
    waived: str | None  # the code of the fault that a program let pass
    policy_hash: str | None
    manifest: ManifestStamp
    program: str  # our version
    settings_path: str
    tool_setting: ToolSetting | None
    guard: GuardPolicy | None  # None if it was off
    call: Call | None  # None if the payload was refused
    paths: Resolver | None  # likewise
    spending: Spending | None  # None if the call was denied before it could be settled
    is_proxied: bool
    follows: int | None
    response_policy: PolicyTriple | None
    signed_answers: tuple[JsonObject, ...]
    extra: Mapping[str, Any] = {}  # optional keys, which are stored and shown as they are

    @classmethod
    def of(
        cls,
        occasion: Occasion,
        submission: Submission,
        judgement: Judgement,
        denial: Denial | None,
        spending: Spending | None,
        extra: Mapping[str, Any],
    ) -> "CallEntry":
        """Build the entry from what the gate's stages returned."""
        settings, manifest = occasion.settings, occasion.settings.manifest
        evidence, is_proxied = judgement.ruling.evidence, occasion.invocation.is_proxy
        recorded = None
        if denial:
            recorded = RecordedDenial(denial.code, denial.message, denial.rule, denial.hold_id)
        return cls(
            authority=settings.authority,
            stage=judgement.stage,
            denial=recorded,
            waived=evidence.waived.code if evidence.waived else None,
            policy_hash=evidence.policy_hash,
            manifest=ManifestStamp(manifest.name, manifest.version, manifest.digest),
            program=__version__,
            settings_path=settings.path,
            tool_setting=settings.tools.get(submission.tool or ""),
            guard=settings.guard,
            call=submission.call,
            paths=submission.paths,
            spending=spending,
            is_proxied=is_proxied,
            follows=submission.follows,
            # The hook keeps it for the proxy, which then need not ask Sign again.
            response_policy=None if is_proxied else evidence.response_policy,
            signed_answers=evidence.signed_answers,
            extra=extra,
        )

    def evidence(self) -> Evidence:
        """Return the evidence that the entry holds. A Warrant is stored apart, by its hash."""
        return Evidence(
            self.policy_hash,
            signed_answers=self.signed_answers,
            response_policy=self.response_policy,
        )

    def as_json(self) -> JsonObject:
        body: JsonObject = {"authority": self.authority, "stage": self.stage}
        if self.denial:
            body |= self.denial._asdict()
        if self.waived:
            body["waived"] = self.waived
        body |= {
            "policy_hash": self.policy_hash,
            "manifest": self.manifest._asdict(),
            "program": self.program,
            "settings": {
                "path": self.settings_path,
                "tool": self.tool_setting,
                "guard": self.guard.as_json() if self.guard else None,
            },
        }
        if self.call and self.paths:
            body["call"] = self.call.as_json()
            body["facts"] = _spending_as_json(self.spending) | {"paths": self.paths.as_json()}
        if self.is_proxied:
            body["proxied"] = {"follows": self.follows}
        if self.response_policy:
            body["response_policy"] = self.response_policy
        if self.signed_answers:
            body["evidence"] = self.signed_answers
        body.update(self.extra)
        return body

    @classmethod
    def from_json(cls, body: JsonObject) -> "CallEntry":
        """Parse a stored body. Its resolver answers from the recorded facts, and reads no disk."""
        settings, facts = body["settings"], body.get("facts", {})
        denial = None
        if "code" in body:
            denial = RecordedDenial(*(body[name] for name in RecordedDenial._fields))
        spending = None
        if "counters" in facts:
            spending = Spending(**{name: facts[name] for name in Spending._fields if name in facts})
        return cls(
            authority=body["authority"],
            stage=Stage(body["stage"]),
            denial=denial,
            waived=body.get("waived"),
            policy_hash=body["policy_hash"],
            manifest=ManifestStamp(**body["manifest"]),
            program=body["program"],
            settings_path=settings["path"],
            tool_setting=ToolSetting(*settings["tool"]) if settings["tool"] else None,
            guard=GuardPolicy(**settings["guard"]) if settings["guard"] else None,
            call=Call.from_json(body["call"]) if "call" in body else None,
            paths=Resolver(**facts["paths"]) if "call" in body else None,
            spending=spending,
            is_proxied="proxied" in body,
            follows=body.get("proxied", {}).get("follows"),
            response_policy=tuple(body.get("response_policy", ())) or None,
            signed_answers=tuple(body.get("evidence", ())),
            extra={key: value for key, value in body.items() if key not in _TYPED_KEYS},
        )


def project_in(body: JsonObject) -> str | None:
    """Return the project in any entry's body. An event or a refused payload has none."""
    return str(body["facts"]["paths"]["project"]) if "facts" in body else None


def _spending_as_json(spending: Spending | None) -> JsonObject:
    if spending is None:
        return {}
    facts: JsonObject = {}
    if spending.approval:
        facts["approval"] = spending.approval
    if spending.approved_reason:
        facts["approved_reason"] = spending.approved_reason
    facts["counters"] = spending.counters
    if spending.charged:
        facts["charged"] = spending.charged
    for name in ("approved_call", "edited", "repeats", "prepaid"):
        if value := getattr(spending, name):
            facts[name] = value
    return facts
