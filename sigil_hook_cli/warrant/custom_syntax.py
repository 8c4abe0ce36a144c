"""The rules of the custom block, each of which has a syntax of its own."""

import re
from typing import Any

from sigil_hook_cli.warrant import readers
from sigil_hook_cli.warrant.js_text import trim, unquote, with_plain_spaces
from sigil_hook_cli.warrant.keys import V2_0, V2_2, require_version
from sigil_hook_cli.warrant.lines import with_key
from sigil_hook_cli.warrant.model import Line, Version, WarrantError

Rule = dict[str, Any]

RULE_STARTS = ("deny_string:", "response.deny_string:", "deny_if", "allow_only")

_DENY_OPERATORS = "contains|starts_with|ends_with|equals|not_equals|matches"
_ALLOW_OPERATORS = "equals|contains|starts_with|prefix|ends_with|matches"
_DENY_IF = rf"deny_if\.(?P<path>[^ ]++) ++(?P<operator>{_DENY_OPERATORS}) ++(?=.)"
_ALLOW_ONLY = (
    r"allow_only(?:\[action=(?P<scope>[^\]]*+)\])?\.(?P<path>[^ :]++)"
    rf"(?P<attested> ++attested)?(?: ++(?P<operator>{_ALLOW_OPERATORS}))? *+: *+"
)


def is_field_rule(text: str) -> bool:
    """Tell whether a line, its spaces plain, is a well-formed deny_if or allow_only rule."""
    if not text.startswith(RULE_STARTS):
        return False
    return bool(re.match(_DENY_IF, text) or re.match(_ALLOW_ONLY, text))


class CustomRules:
    """Collects a block's rules in file order."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._rules: list[Rule] = []
        self._allow_lists: dict[tuple[str | None, str], Rule] = {}
        self._merged: set[tuple[str | None, str]] = set()
        self._response_strings: set[str] = set()

    def add(self, line: Line) -> Line:
        """Read a line that has one of RULE_STARTS. Returns it with the rule's name as its key."""
        parsers = (self._deny_string, self._response_string, self._deny_if, self._allow_only)
        text = trim(line.text)
        by_start = zip(RULE_STARTS, parsers, strict=True)
        read = next(reader for start, reader in by_start if text.startswith(start))
        try:
            rule, written = read(line)
        except readers.BadValue as error:
            raise WarrantError(line.number, f"incomplete rule: {error}") from None
        return line._replace(key=rule["name"], value=written)

    def finish(self) -> list[Rule]:
        # A list keeps its repeats unless a second line was merged into it.
        for subject in self._merged:
            rule = self._allow_lists[subject]
            rule["values"] = readers.dedupe(rule["values"])
        return self._rules

    def _append(self, name: str, kind: str, **fields: Any) -> Rule:
        self._rules.append({"name": name, "type": kind, **fields})
        return self._rules[-1]

    def _deny_string(self, line: Line) -> tuple[Rule, str]:
        written = readers.verbatim(with_key(line).value)
        value = unquote(written)
        return self._append(f"deny_string:{value}", "deny_string", value=value), written

    def _response_string(self, line: Line) -> tuple[Rule, str]:
        require_version(V2_2, self._version, line.number, "response.deny_string")
        written = with_key(line).value
        value = _json_string(written)
        if not value:
            problem = 'response.deny_string takes a non-empty JSON string, such as "some text"'
            raise WarrantError(line.number, problem)
        if value in self._response_strings:
            raise WarrantError(line.number, "this response.deny_string is a repeat; remove it")
        self._response_strings.add(value)
        name = f"response.deny_string:{value}"
        return self._append(name, "response_deny_string", value=value), written

    def _deny_if(self, line: Line) -> tuple[Rule, str]:
        usage = f"`deny_if.<field> <{_DENY_OPERATORS}> <value>`, with no colon"
        parts, path, written = _cut(line, _DENY_IF, usage)
        operator, value = parts["operator"], unquote(written)
        name = f"deny_if.{path}.{operator}:{value}"
        return self._append(name, "field", fieldPath=path, operator=operator, value=value), written

    def _allow_only(self, line: Line) -> tuple[Rule, str]:
        usage = f"`allow_only.<field>: <values>`, with any of {_ALLOW_OPERATORS} before the colon"
        parts, path, written = _cut(line, _ALLOW_ONLY, usage)
        if parts["scope"] is not None or parts["attested"] or parts["operator"]:
            feature = "a scope, an operator or `attested` on allow_only"
            require_version(V2_0, self._version, line.number, feature)
        options = _allow_options(line, parts)
        scope = options.get("actionScope")
        subject = scope, path
        rule = self._allow_lists.get(subject)
        if rule is None:
            name = f"allow_only[action={scope}].{path}" if scope else f"allow_only.{path}"
            rule = self._append(name, "allow_field", fieldPath=path, values=[], **options)
            self._allow_lists[subject] = rule
        elif all(rule.get(option) == options.get(option) for option in ("operator", "attested")):
            self._merged.add(subject)
        else:
            raise WarrantError(
                line.number,
                "an earlier allow_only rule for this field differs in its operator or `attested`; "
                "make the two agree",
            )
        rule["values"] += readers.filled_list(written)
        return rule, written


def _cut(line: Line, regex: str, usage: str) -> tuple[re.Match[str], str, str]:
    """Cut a field rule into its parts, its field path and its value as written."""
    text = trim(line.text)
    parts = re.match(regex, with_plain_spaces(text))
    path = parts["path"].removeprefix("intent.") if parts else ""
    if not parts or not path:
        raise WarrantError(line.number, f"malformed rule; write it as {usage}")
    return parts, path, text[parts.end() :]


def _allow_options(line: Line, parts: re.Match[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if parts["scope"] is not None:
        # From the line itself, as the match was made on a copy with its whitespace changed.
        scope = trim(trim(line.text)[slice(*parts.span("scope"))])
        if not scope:
            raise WarrantError(line.number, "the scope is empty; name one, as in [action=bash]")
        options["actionScope"] = scope
    if parts["attested"]:
        options["attested"] = True
    if parts["operator"] not in (None, "equals"):
        options["operator"] = parts["operator"].replace("prefix", "starts_with")
    return options


def _json_string(written: str) -> str | None:
    # Not the strict reader: the format admits an escaped lone surrogate here.
    import json

    try:
        return str(json.loads(written)) if written.startswith('"') else None
    except ValueError:
        return None
