"""What a compiled response policy must look like, and how a Warrant becomes one."""

import datetime
import re
from typing import Any

from sigil_hook_cli.formats.canon import MAX_SAFE_INTEGER
from sigil_hook_cli.formats.commit import utf16
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results import frame, ruleset

LIFETIME_SECONDS, SKEW_SECONDS, MAX_OBSERVE_SECONDS = 300, 30, 30 * 86400
MAX_SCANNER_BYTES, SCANNER_DEADLINE_MS = 1024 * 1024, 2000
IDENTIFIER = "[A-Za-z0-9][A-Za-z0-9._-]{0,127}"
_MAX_TEXT_BYTES = 4096
_CONSTANT = {
    "kind": "CompiledResponsePolicy",
    "audience": "sigil-agent-hooks",
    "scope": "mcp:result-inspect",
    "deterministicRuleset": {"id": ruleset.RULESET, "digest": ruleset.RULESET_DIGEST},
    "classCatalog": {"id": ruleset.CATALOG, "digest": ruleset.CATALOG_DIGEST},
    "bounds": {
        "maxProjectionBytes": frame.MAX_BYTES,
        "maxNestingDepth": frame.MAX_DEPTH,
        "maxFindings": ruleset.MAX_FINDINGS,
        "maxScannerResponseBytes": MAX_SCANNER_BYTES,
        "scannerDeadlineMs": SCANNER_DEADLINE_MS,
        "maxEnvelopeLifetimeSeconds": LIFETIME_SECONDS,
        "clockSkewSeconds": SKEW_SECONDS,
        "maxObserveWindowSeconds": MAX_OBSERVE_SECONDS,
    },
}
_TEXTS = ("issuer", "keyId", "tenantId", "taskId")
_INTEGERS = ("formatVersion", "issuedAt", "expiresAt", "revocationEpoch")
_MEMBERS = {
    *_CONSTANT,
    *_TEXTS,
    *_INTEGERS,
    "policyVersion",
    "policyHash",
    "coveredTools",
    "policy",
}
_TOOL_LISTS = ("webFetchTools", "httpTools")
_FORMAT_1 = {"deterministicRuleset", *_TOOL_LISTS, "blockClasses", "denyStrings"}
_POLICY_MEMBERS = {1: _FORMAT_1, 2: {*_FORMAT_1, "redactClasses", "scanner", "observe"}}


class PolicyError(ValueError):
    """The response policy cannot be trusted. The message never quotes it."""


def need(condition: object, problem: str) -> None:
    if not condition:
        raise PolicyError(problem)


def matches(pattern: str, value: Any) -> bool:
    return isinstance(value, str) and re.fullmatch(pattern, value) is not None


def is_digest(value: Any) -> bool:
    return matches("[0-9a-f]{64}", value)


def seconds_of(instant: str) -> float:
    return datetime.datetime.fromisoformat(instant).timestamp()


def covered_tools(policy: JsonObject) -> list[str]:
    return sorted((tool for name in _TOOL_LISTS for tool in policy.get(name, ())), key=utf16)


def compile_payload(warrant_policy: JsonObject, claims: JsonObject) -> JsonObject:
    """Compile a Warrant's response policy.

    `claims` are what an issuer supplies: identities, the policy hash, times and the epoch.
    """
    policy = _sorted_lists(warrant_policy["mcp"]["response"])
    custom = warrant_policy.get("custom", {}).get("rules", ())
    if literals := [rule["value"] for rule in custom if rule["type"] == "response_deny_string"]:
        policy["denyStrings"] = sorted(literals, key=utf16)
    version = warrant_policy["version"]
    form = {"formatVersion": 1 if version.startswith("2.2.") else 2, "policyVersion": version}
    return _CONSTANT | claims | form | {"coveredTools": covered_tools(policy), "policy": policy}


def check_payload(payload: JsonObject) -> None:
    need(payload.keys() == _MEMBERS, "it has a member too many or too few")
    for name, value in _CONSTANT.items():
        need(payload[name] == value, f"its {name} is not the one that this version knows")
    for name in _TEXTS:
        need(_is_text(payload[name]), f"its {name} is not a short text")
    for name in _INTEGERS:
        is_integer = type(payload[name]) is int and 0 <= payload[name] <= MAX_SAFE_INTEGER
        need(is_integer, f"its {name} is not a whole number")
    form = payload["formatVersion"]
    is_known = form in _POLICY_MEMBERS and matches(
        rf"2\.{form + 1}\.[0-9]+", payload["policyVersion"]
    )
    need(is_known, "its format and policy versions are unknown, or do not go together")
    need(is_digest(payload["policyHash"]), "its policyHash is not a digest")
    lifetime = payload["expiresAt"] - payload["issuedAt"]
    need(0 < lifetime <= LIFETIME_SECONDS, f"it does not live 1 to {LIFETIME_SECONDS} s")
    _check_policy(payload["policy"], _POLICY_MEMBERS[form], payload["issuedAt"])
    tools = covered_tools(payload["policy"])
    need(_is_list(tools) and tools == payload["coveredTools"], "its lists of tools do not agree")
    need(not any(re.search(r"[*,\r\n]|^\s|\s\Z", tool) for tool in tools), "a tool's name is odd")


def _check_policy(policy: Any, members: set[str], issued_at: int) -> None:
    need(isinstance(policy, dict) and policy.keys() <= members, "its policy has an unknown member")
    need(policy.get("deterministicRuleset") == ruleset.RULESET, "its policy names another ruleset")
    for name in policy.keys() & {*_TOOL_LISTS, "denyStrings"}:
        need(_is_list(policy[name]), f"its {name} is not a sorted list of short texts")
    for name in policy.keys() & {"blockClasses", "redactClasses"}:
        need(_is_classes(policy[name]), f"its {name} is not a sorted list of classes")
    if "scanner" in policy:
        need(_is_scanner(policy["scanner"]), "its scanner is malformed")
    if "observe" in policy:
        observe = policy["observe"]
        is_whole = isinstance(observe, dict) and observe.keys() == {"classes", "until"}
        need(is_whole and _is_classes(observe["classes"]), "its observe member is malformed")
        problem = "its observe_until is past, or more than 30 days away"
        need(0 < _instant(observe["until"]) - issued_at <= MAX_OBSERVE_SECONDS, problem)


def _is_scanner(scanner: Any) -> bool:
    match scanner:
        case {"required": bool(), "profile": profile, "classes": classes, "minConfidence": least}:
            is_fraction = type(least) in (int, float) and 0 <= least <= 1
            is_named = matches(IDENTIFIER, profile) and _is_classes(classes)
            return len(scanner) == 4 and is_named and is_fraction and round(least, 4) == least
    return False


def _instant(text: Any) -> float:
    try:
        if matches(r"(?a)\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\dZ", text):
            return seconds_of(text)
    except ValueError:
        pass
    raise PolicyError("its observe_until is not an instant")


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value.encode()) <= _MAX_TEXT_BYTES


def _is_list(value: Any) -> bool:
    is_texts = isinstance(value, list) and bool(value) and all(map(_is_text, value))
    return is_texts and value == sorted(set(value), key=utf16)


def _is_classes(value: Any) -> bool:
    return _is_list(value) and set(value) <= set(ruleset.CLASSES)


def _sorted_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _sorted_lists(member) for name, member in value.items()}
    return sorted(value, key=utf16) if isinstance(value, list) else value
