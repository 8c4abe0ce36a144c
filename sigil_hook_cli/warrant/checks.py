"""What must hold across a block's keys, and what is stored for the block once it does."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from sigil_hook_cli.warrant.blocks import ParsedBlock
from sigil_hook_cli.warrant.js_text import shown
from sigil_hook_cli.warrant.keys import V2_0

Fields = dict[str, Any]

DEFAULT_MAX_TRANSACTION_ETH = 5

_SHIM_OFF = {"requireShim": False}
_RESERVED_CAPS = (
    "daily_tool_calls",
    "daily_evm_limit_eth",
    "__proto__",
    "constructor",
    "prototype",
)
_RESPONSE_GROUPS = {
    "scanner": (4, "response.scanner.required, .profile, .classes and .min_confidence"),
    "observe": (2, "response.observe_classes and response.observe_until"),
}


def stored_fields(block: ParsedBlock) -> Fields | None:
    """Return the block as the policy holds it, or None for one that is left out."""
    check = _CHECKS.get(block.name)
    return check(block) if check else block.fields


def _refuse_if(empty: bool, block: ParsedBlock, wanted: str) -> None:
    if empty:
        raise block.error(f"## {block.name} enforces nothing; add {wanted}, or remove the block")


def _tool_calls(block: ParsedBlock) -> Fields | None:
    idle = block.fields in (_SHIM_OFF, {"emailRequireApproval": False})
    _refuse_if(idle and block.version >= V2_0, block, "an `allowed` list")
    return block.fields or None


def _custom(block: ParsedBlock) -> Fields | None:
    _refuse_if(block.fields == {"rules": [], **_SHIM_OFF}, block, "a rule")
    return block.fields if block.lines else None


def _execution_limits(block: ParsedBlock) -> Fields:
    _refuse_if(block.fields in ({}, _SHIM_OFF), block, "a limit")
    return block.fields


def _soft_limits(block: ParsedBlock) -> Fields | None:
    unlimited = block.fields.keys().isdisjoint(("dailyToolCalls", "dailyEvmLimitEth", "caps"))
    _refuse_if(unlimited and block.version >= V2_0, block, "a daily limit or a cap")
    for name, cap in block.fields.get("caps", {}).items():
        if problem := _cap_problem(name, cap):
            raise block.error(f"the cap {shown(name)} {problem}", "caps", name)
    return block.fields or None


def _cap_problem(name: str, cap: Fields) -> str | None:
    if name in _RESERVED_CAPS:
        return "has a reserved name; rename it"
    if ("maxCount" in cap) == ("maxSumUsd" in cap):
        return "needs exactly one of max_count and max_sum_usd"
    if "window" not in cap or "action" not in cap:
        return "needs both a window and an action"
    if ("amountField" in cap) != ("maxSumUsd" in cap):
        return "needs an amount_field with max_sum_usd, and none with max_count"
    return None


def _evm(block: ParsedBlock) -> Fields:
    fields = {"maxTransactionEth": DEFAULT_MAX_TRANSACTION_ETH, **block.fields}
    if "allowedActions" not in fields or "allowedChains" not in fields:
        raise block.error("## evm needs both allowed_actions and allowed_chains; add them")
    if "calldataUnknownSelector" in fields and not fields.get("requireCalldataEnrichment"):
        problem = "calldata_unknown_selector needs `require_calldata_enrichment: true`; add it"
        raise block.error(problem, "calldataUnknownSelector")
    if not fields.get("chainActions"):
        fields.pop("chainActions", None)
    return fields


def _operations(block: ParsedBlock) -> Fields:
    allowed = set(block.fields.get("allowedOperations", ()))
    for operation in block.fields.get("requireApproval", ()):
        if allowed and operation not in allowed:
            problem = f"{shown(operation)} is held but not allowed; add it to allowed_operations"
            raise block.error(problem, "requireApproval")
    return block.fields


def _mcp(block: ParsedBlock) -> Fields:
    fields = block.fields
    unlisted = fields.keys().isdisjoint(("allowedServers", "allowedTools", "blockedTools"))
    _refuse_if(unlisted, block, "allowed_servers, allowed_tools or blocked_tools")
    if tool := _first_match(fields.get("allowedTools", []), fields.get("blockedTools", [])):
        problem = f"{shown(tool)} is both allowed and blocked; take it out of one of the lists"
        raise block.error(problem, "allowedTools")
    if "response" in fields:
        _response(block, fields["response"])
    return fields


def _response(block: ParsedBlock, response: Fields) -> None:
    if "deterministicRuleset" not in response:
        problem = "response keys need `response.deterministic_ruleset: sof-response-rules-v1`"
        raise block.error(problem, "response")
    if "webFetchTools" not in response and "httpTools" not in response:
        problem = "response keys cover no tool; add response.web_fetch_tools or response.http_tools"
        raise block.error(problem, "response")
    uncovered = set(block.fields.get("allowedTools", ()))
    for field in ("webFetchTools", "httpTools"):
        for tool in response.get(field, ()):
            if tool not in uncovered:
                problem = f"{shown(tool)} must be in allowed_tools, and in only one response list"
                raise block.error(problem, "response", field)
            uncovered.remove(tool)
    for group, (size, keys) in _RESPONSE_GROUPS.items():
        if group in response and len(response[group]) < size:
            raise block.error(f"{keys} go together; write all or none", "response", group)


def _first_match(names: list[str], patterns: list[str]) -> str | None:
    """Find the first name that a pattern matches, without trying every pair."""
    exact = set(patterns)
    prefixes: list[str] = []
    for prefix in sorted(pattern[:-1] for pattern in patterns if pattern.endswith("*")):
        if not prefixes or not prefix.startswith(prefixes[-1]):
            prefixes.append(prefix)
    # No kept prefix extends another, so only the one sorted just before a name can match it.
    for name in names:
        place = bisect_right(prefixes, name)
        if name in exact or (place and name.startswith(prefixes[place - 1])):
            return name
    return None


_CHECKS: dict[str, Callable[[ParsedBlock], Fields | None]] = {
    "tool_calls": _tool_calls,
    "custom": _custom,
    "mcp": _mcp,
    "soft_limits": _soft_limits,
    "execution_limits": _execution_limits,
    "evm": _evm,
    "git": _operations,
    "database": _operations,
}
