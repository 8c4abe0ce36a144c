"""One result's way to a decision. BLOCK beats REDACT, and REDACT beats ALLOW.

In order: the policy, the bindings, the policy's lifetime, the rules and literals, and then in
format 2 observe, redaction and the scanner. The scanner is asked only if all else would allow.
"""

from decimal import Decimal

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results import operator_scanner, ruleset
from sigil_hook_cli.results.bindings import Bindings, Execution
from sigil_hook_cli.results.frame import FAILURE, Projection, sha256
from sigil_hook_cli.results.our_secrets import with_our_secrets
from sigil_hook_cli.results.policy_format import SKEW_SECONDS, seconds_of
from sigil_hook_cli.results.redact import plan
from sigil_hook_cli.results.response_policy import ResponsePolicy

ALLOW, REDACT, BLOCK = "ALLOW", "REDACT", "BLOCK"
INVALID = "envelope_invalid"
_DISPOSITIONS = {"none": ALLOW, "redaction": REDACT}  # any other reason blocks
_FORMAT_1_FINDING = ("class", "start", "end", "evidenceDigest", "rulesetVersion", "ruleId")
_ORDER = ("start", "end", "class", "source", "ruleId")


class Inspection:
    def __init__(
        self, policy: ResponsePolicy | None, projection: Projection, bindings: Bindings, now: float
    ) -> None:
        self._policy = policy if isinstance(policy, ResponsePolicy) else None
        self._rules: JsonObject = self._policy.payload["policy"] if self._policy else {}
        self._projection, self._bindings, self._now = projection, bindings, int(now)
        self._findings: list[JsonObject] = []
        self._evidence: JsonObject = {"status": "not_configured"}
        self._reason = INVALID

    def apply_rules(self, trusted: Execution, *, past_escapes: bool) -> None:
        if self._policy is None:
            return
        try:
            self._reason = self._by_rules(self._policy, trusted, past_escapes)
        except Exception:  # too many findings, or a fault of ours
            self._reason, self._findings = FAILURE, []
        observe = self._rules.get("observe")
        if observe and seconds_of(observe["until"]) < self._now - SKEW_SECONDS:
            self._reason = "observe_expired"
        elif self._reason != "none":
            self._evidence = {"status": "skipped_terminal"}

    def needs_scanner(self) -> bool:
        return self._reason == "none" and "scanner" in self._rules

    def scanner_request(self, deadline_ms: int) -> JsonObject:
        assert self._policy
        execution_id = self._bindings.execution.execution_id
        return operator_scanner.request_for(
            self._projection, execution_id, self._policy.payload, deadline_ms
        )

    def take_reply(self, raw: object) -> None:
        """Add the scanner's findings. Raise ScannerError if its reply is invalid."""
        room = ruleset.MAX_FINDINGS - len(self._findings)
        reply = operator_scanner.read_reply(raw, self.scanner_request(0), self._projection, room)
        least = Decimal(repr(self._rules["scanner"]["minConfidence"]))
        for index, found in enumerate(reply["findings"]):
            rule = f"scanner:{reply['scannerId']}:{index}"
            finding = self._finding(
                ruleset.Match(found["start"], found["end"], found["class"], rule)
            )
            finding |= {"source": "scanner", "rulesetVersion": reply["rulesetVersion"]}
            finding["confidence"] = found["confidence"]
            finding["qualified"] = Decimal(found["confidence"]) >= least
            self._findings.append(finding)
        self._findings.sort(key=lambda finding: [finding[name] for name in _ORDER])
        self._evidence = {
            "status": "verified",
            "scannerId": reply["scannerId"],
            "rulesetVersion": reply["rulesetVersion"],
            "responseDigest": sha256(raw),  # type: ignore[arg-type]
            "findingCount": len(reply["findings"]),
        }
        self._reason = self._by_classes("scanner_block")

    def take_failure(self, reason: str) -> None:
        is_required = self._rules["scanner"]["required"]
        self._evidence = {"status": "failed", "reason": reason, "required": is_required}
        self._reason = "scanner_failure" if is_required else "none"

    def decision(self) -> JsonObject:
        form = self._policy.payload["formatVersion"] if self._policy else 1
        decision = {
            "schema": f"sof-response-decision/v{form}",
            "formatVersion": form,
            **self._bindings.as_members(self._policy.digest if self._policy else None),
            "disposition": _DISPOSITIONS.get(self._reason, BLOCK),
            "reason": self._reason,
        }
        if form == 1:
            findings = [{name: each[name] for name in _FORMAT_1_FINDING} for each in self._findings]
            return decision | {"findings": findings}
        redacted = self._qualified("redactClasses") if self._reason == "redaction" else []
        redactions, plan_digest = (
            plan(redacted, self._projection.digest) if redacted else ([], None)
        )
        observe = self._rules.get("observe", {"until": None, "classes": []})
        return decision | {
            "findings": self._findings,
            "redactions": redactions,
            "redactionPlanDigest": plan_digest,
            "scannerEvidence": self._evidence,
            "observe": {
                "active": bool(self._observed_classes()),
                "until": observe["until"],
                "classes": list(observe["classes"]),
                "findingCount": sum(finding["observed"] for finding in self._findings),
            },
        }

    def _by_rules(self, policy: ResponsePolicy, trusted: Execution, past_escapes: bool) -> str:
        if not self._bindings.hold_for(trusted, self._projection.digest, policy.payload):
            return "binding_mismatch"
        if not policy.is_current(self._now):
            return INVALID
        literals = self._rules.get("denyStrings", ())
        matches = ruleset.find(self._projection, literals, past_escapes=past_escapes)
        if policy.is_local:
            matches = with_our_secrets(matches, self._projection, self._rules)
        self._findings = [self._finding(match) for match in matches]
        if any(match.rule.startswith(ruleset.LITERAL) for match in matches):
            return "response_literal"
        return self._by_classes("deterministic_block")

    def _by_classes(self, reason_to_block: str) -> str:
        if self._qualified("blockClasses"):
            return reason_to_block
        return "redaction" if self._qualified("redactClasses") else "none"

    def _qualified(self, list_name: str) -> list[JsonObject]:
        classes = self._rules.get(list_name, ())
        return [each for each in self._findings if each["qualified"] and each["class"] in classes]

    def _finding(self, match: ruleset.Match) -> JsonObject:
        return {
            "class": match.kind,
            "start": match.start,
            "end": match.end,
            "evidenceDigest": sha256(self._projection.frame[match.start : match.end]),
            "source": "deterministic",
            "rulesetVersion": ruleset.RULESET,
            "ruleId": match.rule,
            "confidence": None,
            "qualified": True,
            "observed": match.kind in self._observed_classes(),  # a label: it changes no outcome
        }

    def _observed_classes(self) -> list[str]:
        observe = self._rules.get("observe")
        return observe["classes"] if observe and seconds_of(observe["until"]) >= self._now else []
