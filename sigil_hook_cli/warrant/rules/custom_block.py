"""The `custom` block: `deny_string` and `deny_if` in file order, then `allow_only`."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.warrant.rules.judged_intent import (
    NO_SHIM,
    JudgedIntent,
    as_text,
    first_match,
    occurs,
)

_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "contains": operator.contains,
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "equals": operator.eq,
    "not_equals": operator.ne,
}


def check(call: JudgedIntent) -> None:
    rules = call.policy["custom"]["rules"]
    searched = any(rule["type"] == "deny_string" for rule in rules)
    texts = list(_texts(call.intent)) if searched else []
    for rule in rules:
        if rule["type"] == "deny_string" and any(occurs(rule["value"], text) for text in texts):
            message = "The call holds text that the Warrant forbids."
            raise Denial(Code.CUSTOM_RULE, message, rule=_named(call, rule))
        if rule["type"] == "field" and _fires(call, rule):
            message = "A custom rule of the Warrant forbids this call."
            raise Denial(Code.CUSTOM_RULE, message, rule=_named(call, rule))
    for rule in rules:
        if rule["type"] == "allow_field" and first_match(
            [rule.get("actionScope", "*")], call.action
        ):
            _check_allow_only(call, rule)
    call.refuse_if_shim_required("custom")


def _fires(call: JudgedIntent, rule: JsonObject) -> bool:
    value = call.field(rule["fieldPath"])
    if value is None:
        return bool(rule["operator"] == "not_equals")
    return _compare(call, rule, as_text(value), [rule["value"]], Code.CUSTOM_RULE)


def _check_allow_only(call: JudgedIntent, rule: JsonObject) -> None:
    if rule.get("attested"):
        message = f"The Warrant requires a field that a trusted shim has attested. {NO_SHIM}"
        raise Denial(Code.PROVENANCE_REQUIRED, message, rule=_named(call, rule))
    value = call.field(rule["fieldPath"])
    if not isinstance(value, str):
        message = "The Warrant requires a text field that this call does not have."
        raise Denial(Code.NOT_ON_ALLOWLIST, message, rule=_named(call, rule))
    if not _compare(call, rule, value, rule["values"], Code.NOT_ON_ALLOWLIST):
        message = "A field of the call has a value that the Warrant does not allow."
        raise Denial(Code.NOT_ON_ALLOWLIST, message, rule=_named(call, rule))


def _compare(
    call: JudgedIntent, rule: JsonObject, text: str, values: list[str], code: Code
) -> bool:
    name = rule.get("operator", "equals")
    if name == "matches":
        return call.matches(values, text, code=code, rule=_named(call, rule))
    return any(_COMPARISONS[name](text, value) for value in values)


def _named(call: JudgedIntent, rule: JsonObject) -> str:
    return call.rule("custom", rule["name"])


def _texts(intent: JsonObject) -> Iterator[str]:
    """List every string and number in the intent, at any depth. Key names are left out."""
    pending: list[Any] = [intent]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list):
            pending += value
        elif value is not None and not isinstance(value, bool):
            yield as_text(value)
