"""Lines that parse, but not as their author meant. An error here means that a rule is lost."""

import re
from collections.abc import Iterator
from typing import Any

from sigil_hook_cli.warrant import readers
from sigil_hook_cli.warrant.js_text import trim, unquote, with_plain_spaces
from sigil_hook_cli.warrant.keys import field_path, table_form
from sigil_hook_cli.warrant.lint import punctuation, separators, unclear
from sigil_hook_cli.warrant.lint.lint_finding import Level, LintFinding
from sigil_hook_cli.warrant.model import Line, Warrant

_LAX_BOOLEANS = ("email.require_approval", "consensus_require_hold")
_MEANT_FALSE = ("false", "no", "off", "0", "")
_PREFIX_NUMBERS = ("max_transaction_eth", "consensus_threshold_eth", "daily_evm_limit_eth")
_TOKEN_AMOUNTS = ("token.*.max_transaction", "token.*.consensus_threshold")
_DECIMAL = r"\+?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?+"
_INTEGER = r"\+?[0-9]++(?:\.0++)?+"
_HARMLESS_TAIL = r" *+(?:eth|ether|calls)?+ *+(?:(?:#|//|\().*)?"

_IN_COMMENT = LintFinding(
    "error",
    "html-comment",
    "<!-- inside quotes still opens a comment, so part of the value is blanked",
    r"match other text, or write it in a regex as <[!]--",
)


def first_lost_rule(warrant: Warrant) -> LintFinding | None:
    return next((found for found in traps(warrant) if found.level == "error"), None)


def traps(warrant: Warrant) -> Iterator[LintFinding]:
    """Find a Warrant's traps: at most one for each line, in file order."""
    rows = warrant.source.split(b"\n") if b"<!--" in warrant.source else []
    rules = {rule["name"]: rule for rule in warrant.policy.get("custom", {}).get("rules", ())}
    keys = {line.key for line in warrant.lines}
    for line in warrant.lines:
        if line.block is None and not line.key:
            from sigil_hook_cli.warrant.lint import stray  # most Warrants have no prose

            found = stray.rule_in_prose(line.text, keys)
        elif line.block in (None, "signature") or not line.key:
            continue
        elif rows and _opens_comment_in_quotes(rows[line.number - 1]):
            found = _IN_COMMENT
        elif line.key in rules:
            found = _in_rule(with_plain_spaces(line.value), rules[line.key])
        else:
            found = _in_key(warrant, line._replace(value=with_plain_spaces(line.value)))
        if line.block and not (found and found.level == "error"):
            found = unclear.in_line(warrant, line, rules.get(line.key)) or found
        if found:
            yield found._replace(line=line.number)


def _opens_comment_in_quotes(row: bytes) -> bool:
    before, opener, _ = row.partition(b"<!--")
    return bool(opener) and any(
        before.count(quote) % 2 and b" " + quote in before for quote in (b'"', b"'")
    )


def _in_rule(value: str, rule: dict[str, Any]) -> LintFinding | None:
    is_regex = rule.get("operator") == "matches"
    if rule["type"] == "response_deny_string":  # JSON, so the parser has been strict
        return None
    if rule.get("fieldPath", "").endswith(":"):
        cause = "deny_if takes no colon, so this one becomes part of the field's name"
        return LintFinding("error", "colon", cause, "remove the colon")
    if rule["type"] == "allow_field":
        is_fragment = "operator" in rule
        return punctuation.in_list(value, is_regex=is_regex, is_fragment=is_fragment)
    return punctuation.in_text(value, is_regex=is_regex)


def _in_key(warrant: Warrant, line: Line) -> LintFinding | None:
    form, value = table_form(line.key)[0], line.value
    if form in _LAX_BOOLEANS:
        return _in_boolean(value)
    if form in _PREFIX_NUMBERS or form == "daily_tool_calls":
        return _in_number(value, _DECIMAL if form in _PREFIX_NUMBERS else _INTEGER)
    if form in _TOKEN_AMOUNTS:
        return _in_token_amount(value)
    if form == "allowed_chains":
        return _in_chains(value)
    path = field_path(line.block or "", line.key)
    if path is None:  # one chain's actions, which may end in a comment
        value = readers.without_comment(value)
        return punctuation.in_list(value) or separators.in_list(line._replace(value=value))
    stored = warrant.policy.get(line.block or "")
    for name in path:
        stored = stored.get(name) if stored else None
    if isinstance(stored, list):
        found = punctuation.in_list(value), separators.in_list(line)
        return min(filter(None, found), key=lambda each: each.level != "error", default=None)
    if isinstance(stored, str) and form != "calldata_unknown_selector":
        if form.endswith("require_query_matches") and unquote(value) != value:
            return separators.KEPT_QUOTES
        return punctuation.in_text(value, is_regex=form.endswith("require_query_matches"))
    return None


def _in_boolean(value: str) -> LintFinding | None:
    if value.lower() in ("true", "false"):
        return None
    is_meant = unquote(readers.without_comment(value)).lower() in _MEANT_FALSE
    cause = "anything but a bare `true` is read as false, so nothing is held"
    return LintFinding(_level(is_meant), "boolean", cause, "write true or false, and nothing else")


def _in_number(value: str, number: str) -> LintFinding | None:
    if value.isdigit() or re.fullmatch(number, value):
        return None
    is_meant = bool(re.fullmatch(f"(?:{number})(?i:{_HARMLESS_TAIL})", value))
    cause = "the number is cut short: everything after its leading digits is ignored"
    fix = "write the number alone, with no separator, unit or comment, and . for a decimal point"
    return LintFinding(_level(is_meant), "number", cause, fix)


def _in_token_amount(value: str) -> LintFinding | None:
    if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", value):
        return None
    fix = "write digits and at most one decimal point, with no quotes, unit or comment"
    return LintFinding("error", "number", "the amount is kept as text that is not a number", fix)


def _in_chains(value: str) -> LintFinding | None:
    def is_plain(text: str) -> bool:
        return all(trim(entry).lstrip("0").isdigit() for entry in readers.plain_list(text))

    if is_plain(value):
        return None
    listed, _, comment = value.partition("#")
    is_meant = is_plain(listed) and not re.search(", *[0-9]", comment)
    cause = "only each entry's leading decimal digits are read, and an entry with none is dropped"
    fix = "write decimal chain ids with commas between them, and nothing else"
    return LintFinding(_level(is_meant), "chain-id", cause, fix)


def _level(is_read_as_meant: bool) -> Level:
    return "warning" if is_read_as_meant else "error"
