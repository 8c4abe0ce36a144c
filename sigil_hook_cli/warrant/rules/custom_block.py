"""The `custom` block: `deny_string` and `deny_if` in file order, then `allow_only`."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.warrant.rules import web
from sigil_hook_cli.warrant.rules.blocked_paths import Spellings
from sigil_hook_cli.warrant.rules.judged_intent import NO_SHIM, JudgedIntent, as_text, occurs

_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "contains": operator.contains,
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "equals": operator.eq,
    "not_equals": operator.ne,
}


def check(call: JudgedIntent, spellings: Spellings) -> None:
    rules = call.policy["custom"]["rules"]
    searched = any(rule["type"] == "deny_string" for rule in rules)
    texts = list(_texts(call.intent)) if searched else []
    for rule in rules:
        if rule["type"] == "deny_string" and _holds(call, rule["value"], texts, spellings):
            message = "The call holds text that the Warrant forbids."
            raise Denial(Code.CUSTOM_RULE, message, rule=_named(call, rule))
        if rule["type"] == "field" and (_fires(call, rule) or _is_meant(call, rule, spellings)):
            message = "A custom rule of the Warrant forbids this call."
            raise Denial(Code.CUSTOM_RULE, message, rule=_named(call, rule))
    for rule in rules:
        if rule["type"] == "allow_field" and call.entry_for_action([rule.get("actionScope", "*")]):
            _check_allow_only(call, rule)
    call.refuse_if_shim_required("custom")


def _fires(call: JudgedIntent, rule: JsonObject) -> bool:
    value = call.field(rule["fieldPath"])
    if value is None:
        return bool(rule["operator"] == "not_equals")
    return _compare(call, rule, as_text(value), [rule["value"]], Code.CUSTOM_RULE)


def _holds(call: JudgedIntent, value: str, texts: list[str], spellings: Spellings) -> bool:
    if any(occurs(value, text) for text in texts):
        return True
    if not value.startswith(("~/", "$HOME/")) or not call.intent.get("path"):
        return False
    from sigil_hook_cli.warrant.meaning.texts import is_in_path

    return is_in_path(value, call.intent["path"], "contains", spellings)


def _is_meant(call: JudgedIntent, rule: JsonObject, spellings: Spellings) -> bool:
    """Tell whether a `deny_if` that does not fire as it is written fires as it is meant."""
    from sigil_hook_cli.formats.as_written import retyped
    from sigil_hook_cli.warrant.meaning import texts

    field, name, wanted = texts.field_meant(rule["fieldPath"]), rule["operator"], rule["value"]
    if name == "not_equals":  # a mistake in it denies more, not less
        return False
    value = (
        web.host_of(call) if (field, call.action) == ("host", "web_fetch") else call.field(field)
    )
    if value is None:
        return False
    text = as_text(value)
    is_new = value is not call.field(rule["fieldPath"]) or retyped(wanted) != wanted
    if is_new and _compare(call, rule, text, [retyped(wanted) or wanted], Code.CUSTOM_RULE):
        return True
    if name == "matches":
        return False
    if field == "action" and (name == "equals" or wanted.startswith("mcp__")):
        return bool(call.entry_for_action([wanted if name == "equals" else f"{wanted}*"]))
    is_file = field == "path" and call.action != "http"
    if is_file and texts.is_in_path(wanted, text, name, spellings):
        return True
    return texts.is_found(wanted, text, field, name)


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
