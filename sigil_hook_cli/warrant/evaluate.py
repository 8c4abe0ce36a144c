"""Judge one intent by a Warrant, with no I/O. The first denial ends it.

In order: the intent's shape; `custom`; the resource profiles; the one block that governs the
action (`mcp`, `evm` or `tool_calls`); holds; `soft_limits`; `execution_limits`. A rule that cannot
be enforced denies what it governs. Messages go to the agent, so none quotes the Warrant.
"""

from typing import TYPE_CHECKING, NamedTuple

from sigil_hook_cli.calls.model import MODEL_INFERENCE
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, Permit
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.rules import custom_block, mcp_block, tool_calls_block, web
from sigil_hook_cli.warrant.rules.blocked_paths import BlockedPaths, Spellings
from sigil_hook_cli.warrant.rules.judged_intent import JudgedIntent, rule_text
from sigil_hook_cli.warrant.rules.web import blocked_domain_rule

if TYPE_CHECKING:
    from decimal import Decimal

    from sigil_hook_cli.warrant.rules.limits import Charge

__all__ = [
    "EVERY_ARGUMENT",
    "BlockedPaths",
    "Evaluation",
    "NamedArgument",
    "blocked_domain_rule",
    "evaluate",
    "mcp_arguments_named",
    "regex_problem",
]

EVERY_ARGUMENT = "*"

_SOFT_LIMITS_FROM = (2, 0)
_TEXT_FIELDS = ("command", "url", "path", "method", "token", "targetAddress", "calldata", "task_id")
_PROFILES = frozenset({"repository", "filesystem", "git", "database"})
_CHAIN_ACTIONS = ("wallet.transfer", "contract.call")
_TOOL_ACTIONS = frozenset(
    {"bash", "file_read", "file_write", "web_fetch", "http", "email.send", "agent_spawn"}
)


class Evaluation(NamedTuple):
    """The rules pass. The call may run once any hold is approved and the charges fit."""

    permit: Permit
    hold_rule: str | None
    charges: "tuple[Charge, ...]"


class NamedArgument(NamedTuple):
    argument: str  # EVERY_ARGUMENT if the rule reads `metadata.arguments` whole
    scope: str | None  # a pattern on the action
    rule: str


def evaluate(
    warrant: Warrant,
    intent: JsonObject,
    *,
    chain_id: int | None,
    now: float,
    spellings: Spellings,
) -> Evaluation:
    """Raise `Denial` unless the Warrant allows the intent.

    `spellings` gives the absolute forms of a path, with and without symlinks resolved.
    """
    _check_shape(intent)
    call = JudgedIntent(warrant, intent)
    if call.action == "http":
        web.derive_http_fields(call)
    if "custom" in call.policy:
        custom_block.check(call, spellings)
    if not _PROFILES.isdisjoint(call.policy):
        from sigil_hook_cli.warrant.rules import profiles

        profiles.check(call)
    hold_rule, eth = _check_governing_block(call, chain_id, spellings)
    if "custom" in call.policy:
        hold_rule = hold_rule or call.approval_rule("custom")
    charges: list[Charge] = []
    for block in _limit_blocks(warrant):
        from sigil_hook_cli.warrant.rules import limits

        call.refuse_if_shim_required(block)
        hold_rule = hold_rule or call.approval_rule(block)
        charges += limits.charges(call, block, now, eth)
    return Evaluation(Permit("local", warrant.hash), hold_rule, tuple(charges))


def mcp_arguments_named(warrant: Warrant) -> list[NamedArgument]:
    """List every MCP argument that a custom rule or a cap reads."""
    reads = [
        (rule["fieldPath"], rule.get("actionScope"), "custom", rule["name"])
        for rule in warrant.policy.get("custom", {}).get("rules", ())
        if "fieldPath" in rule
    ]
    for name, cap in warrant.policy.get("soft_limits", {}).get("caps", {}).items():
        for key, field in (("group_by", "groupBy"), ("amount_field", "amountField")):
            path = cap.get(field, "").removeprefix("intent.")
            reads.append((path, cap["action"], "soft_limits", f"cap.{name}.{key}"))
    named = []
    for path, scope, block, key in reads:
        steps = [*path.split("."), EVERY_ARGUMENT]
        if steps[:2] == ["metadata", "arguments"]:
            named.append(NamedArgument(steps[2], scope, rule_text(warrant, block, key)))
    return named


def regex_problem(pattern: str) -> str | None:
    """Say why a `matches` pattern cannot be run, or return None if it can."""
    from sigil_hook_cli.warrant.rules import js_regex

    return js_regex.regex_problem(pattern)


def _check_shape(intent: JsonObject) -> None:
    action = intent.get("action")
    if not action or not isinstance(action, str):
        raise Denial(Code.SCHEMA, "The intent needs an action, as text.")
    for name in _TEXT_FIELDS:
        value = intent.get(name)
        if value is not None and not isinstance(value, str):
            raise Denial(Code.SCHEMA, f"The intent's {name} must be text.")


def _check_governing_block(
    call: JudgedIntent, chain_id: int | None, spellings: Spellings
) -> "tuple[str | None, Decimal | None]":
    """Deny the call, or return the rule that holds it and the ETH that it sends, if any."""
    if call.action == MODEL_INFERENCE:  # no tool call, so none of the three blocks governs it
        return None, None
    if call.action.startswith("mcp."):
        return mcp_block.check(call), None
    if not _is_on_chain(call, chain_id):
        return tool_calls_block.check(call, spellings), None
    if "evm" not in call.policy:
        message = "The Warrant allows no on-chain actions."
        raise Denial(Code.ACTION_NOT_ALLOWED, message, rule="no ## evm block")
    from sigil_hook_cli.warrant.rules import evm_block

    return evm_block.check(call, chain_id)


def _is_on_chain(call: JudgedIntent, chain_id: int | None) -> bool:
    if call.action in _TOOL_ACTIONS:  # adding a chain id must not choose the rules that apply
        return False
    block = call.policy.get("evm", {})
    lists = (
        _CHAIN_ACTIONS,
        block.get("allowedActions", ()),
        *block.get("chainActions", {}).values(),
    )
    return chain_id is not None or any(call.action in actions for actions in lists)


def _limit_blocks(warrant: Warrant) -> list[str]:
    soft = ("soft_limits",) if warrant.version >= _SOFT_LIMITS_FROM else ()
    return [block for block in (*soft, "execution_limits") if block in warrant.policy]
