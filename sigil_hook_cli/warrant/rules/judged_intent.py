"""The call under judgement, and the ways of reading it that all blocks share."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.warrant.model import Warrant

NO_SHIM = "The local authority sees only what the agent sends, so it cannot provide that."

REGEX_SECONDS = 1.0
_MAX_INDEX_DIGITS = 9


class JudgedIntent:
    """One intent under one Warrant, for the length of one evaluation."""

    def __init__(self, warrant: Warrant, intent: JsonObject) -> None:
        self.warrant = warrant
        self.policy: JsonObject = warrant.policy
        self.intent = intent
        self.action: str = intent["action"]
        self._regex_seconds = REGEX_SECONDS

    def rule(self, block: str, key: str, entry: object = None) -> str:
        return rule_text(self.warrant, block, key, entry)

    def field(self, path: str) -> Any:
        """Return the value at a dotted path, or None. A number in the path indexes an array."""
        value: Any = self.intent
        for step in path.split("."):
            if isinstance(value, dict):
                value = value.get(step)
            elif isinstance(value, list) and _is_index(step) and int(step) < len(value):
                value = value[int(step)]
            else:
                return None
        return value

    def matches(self, patterns: Iterable[str], text: str, *, code: Code, rule: str) -> bool:
        """Tell whether any regex is found in `text`. One that cannot give an answer denies."""
        from sigil_hook_cli.warrant.rules import js_regex

        try:
            found, self._regex_seconds = js_regex.search(patterns, text, self._regex_seconds)
        except js_regex.PatternError as error:
            message = "A regular expression in the Warrant is invalid, so the call was not checked."
            raise Denial(code, message, rule=f"{rule} ({error})") from None
        except TimeoutError:
            message = "A regular expression in the Warrant ran out of time on this call."
            raise Denial(code, message, rule=rule) from None
        return found

    def refuse_if_shim_required(self, block: str) -> None:
        if self.policy[block].get("requireShim"):
            message = f"The Warrant requires this call to come through a trusted shim. {NO_SHIM}"
            raise Denial(Code.PROVENANCE_REQUIRED, message, rule=self.rule(block, "require_shim"))

    def approval_rule(self, block: str) -> str | None:
        """Return the block's `require_approval` rule, if it covers the action."""
        entry = self.entry_for_action(self.policy[block].get("requireApproval", ()))
        return None if entry is None else self.rule(block, "require_approval", entry)

    def entry_for_action(self, patterns: Sequence[str]) -> str | None:
        """Return the first of some restricting patterns that names the action, or means it."""
        entry = first_match(patterns, self.action)
        # An action that the Warrant allows by that very name means nothing else.
        allowed = self.policy.get("tool_calls", {}).get("allowed", ())
        patterns = [pattern for pattern in patterns if pattern not in allowed]
        if entry or not patterns:
            return entry
        from sigil_hook_cli.warrant.meaning.names import action_entry

        tool = self.field("metadata.serverId"), self.field("metadata.toolName")
        is_mcp = self.action.startswith("mcp.") and all(isinstance(name, str) for name in tool)
        return action_entry(patterns, self.action, tool if is_mcp else None)


def rule_text(warrant: Warrant, block: str, key: str, entry: object = None) -> str:
    """Write a rule as the operator sees it: "line 7: bash.blocked_commands: mkfs"."""
    if line := warrant.line_of(block, key):
        place = f"line {line}"
    elif heading := warrant.line_of(block, ""):  # the key is left at its default
        place = f"line {heading}: ## {block}"
    else:
        place = f"no ## {block} block"
    return f"{place}: {key}" if entry is None else f"{place}: {key}: {entry}"


def first_match(patterns: Iterable[str], *names: str) -> str | None:
    """Return the first pattern that equals a name or, if it ends in `*`, starts one."""
    for pattern in patterns:
        for name in names:
            if name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern:
                return pattern
    return None


def composed(text: str) -> str:
    """Normalise text to NFC, since editors and file systems differ in how they store an accent."""
    return unicodedata.normalize("NFC", text)


def occurs(entry: str, text: str, field: str = "") -> bool:
    """Tell whether a forbidden entry is in a text, as it is written or as it is meant."""
    if entry in text or (not entry.isascii() and composed(entry) in composed(text)):
        return True
    if entry.isascii() and _is_plain_phrase(entry):
        return False
    from sigil_hook_cli.warrant.meaning.texts import is_found

    return is_found(entry, text, field)


def _is_plain_phrase(entry: str) -> bool:
    is_spaced = entry[:1].isalnum() and "  " not in entry and entry.isprintable()
    return is_spaced and "*" not in entry and not entry.endswith((";", ")"))


def as_text(value: Any) -> str:
    """Return a string as it is, and any other value as canonical JSON, in which 1.0 is 1."""
    if isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    from sigil_hook_cli.formats import canon, commit

    try:
        return commit.encode(value).decode()
    except canon.CanonError as error:
        raise Denial(Code.SCHEMA, f"A field of the call cannot be compared: {error}.") from None


def _is_index(step: str) -> bool:
    return step.isascii() and step.isdigit() and len(step) <= _MAX_INDEX_DIGITS
