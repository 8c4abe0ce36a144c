"""The rules of a Warrant that search a call's free text, and so can match a secret in it."""

import hashlib
import json
from collections.abc import Container

from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.rules.judged_intent import rule_text

_ID_LENGTH = 16
_QUERY = "requireQueryMatches"


def ids_by_text(warrant: Warrant) -> dict[str, str]:
    """Map each such rule, as a denial cites it, to an id that it has in any Warrant."""
    ids = {}
    for rule in warrant.policy.get("custom", {}).get("rules", ()):
        ids[rule_text(warrant, "custom", rule["name"])] = _id(rule)
    block = warrant.policy.get("tool_calls", {})
    for entry in block.get("bashBlockedCommands", ()):
        ids[rule_text(warrant, "tool_calls", "bash.blocked_commands", entry)] = _id(entry)
    for method, rule in block.get("httpMethodRules", {}).items():
        if _QUERY in rule:
            key = f"http.method_rules.{method}.require_query_matches"
            ids[rule_text(warrant, "tool_calls", key, rule[_QUERY])] = _id([method, rule[_QUERY]])
    return ids


def without(warrant: Warrant, ids: Container[str]) -> Warrant:
    """Return the Warrant less the rules with these ids. It keeps its hash and its line numbers."""
    policy = dict(warrant.policy)
    if "custom" in policy:
        rules = [rule for rule in policy["custom"]["rules"] if _id(rule) not in ids]
        policy["custom"] = policy["custom"] | {"rules": rules}
    if block := policy.get("tool_calls"):
        commands = [each for each in block.get("bashBlockedCommands", ()) if _id(each) not in ids]
        methods = {
            method: rule | {_QUERY: None} if _id([method, rule.get(_QUERY)]) in ids else rule
            for method, rule in block.get("httpMethodRules", {}).items()
        }
        policy["tool_calls"] = block | {"bashBlockedCommands": commands, "httpMethodRules": methods}
    return warrant._replace(policy=policy)


def _id(rule: object) -> str:
    return hashlib.sha256(json.dumps(rule, sort_keys=True).encode()).hexdigest()[:_ID_LENGTH]
