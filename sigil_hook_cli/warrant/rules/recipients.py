"""The `email.*` recipient lists of `tool_calls`."""

import re
from typing import Any

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.warrant.rules.judged_intent import JudgedIntent

_PART = r'[^\x00-\x1f\s@<>()\[\]:"\\]++'
_MAILBOX = rf"(?:[^@<>\r\n]*+(<))?({_PART}@{_PART})(?(1)>)"


def check(call: JudgedIntent) -> None:
    block = call.policy["tool_calls"]
    blocked, allowed = block.get("emailBlockedRecipients"), block.get("emailAllowedRecipients")
    if blocked is None and allowed is None:
        return
    addresses = _addresses(call.intent.get("to"))
    if not addresses:
        key = "email.blocked_recipients" if allowed is None else "email.allowed_recipients"
        message = "The recipients are missing or unreadable. Give each as name@domain."
        raise Denial(Code.RECIPIENT_NOT_ALLOWED, message, rule=call.rule("tool_calls", key))
    for address in addresses:
        if entry := _blocking_entry(address, blocked or []):
            rule = call.rule("tool_calls", "email.blocked_recipients", entry)
            raise Denial(Code.BLOCKED_RECIPIENT, "The Warrant blocks a recipient.", rule=rule)
    if allowed is not None and not all(_entry_for(address, allowed) for address in addresses):
        rule = call.rule("tool_calls", "email.allowed_recipients")
        raise Denial(
            Code.RECIPIENT_NOT_ALLOWED, "The Warrant does not allow a recipient.", rule=rule
        )


def _addresses(to: Any) -> list[str]:
    """Return every address that a mailer would find in `to`, or none if any part is unclear."""
    items = to if isinstance(to, list) else [to]
    if not all(isinstance(item, str) for item in items):
        return []
    addresses = []
    for part in filter(None, map(str.strip, re.split("[,;]", ",".join(items)))):
        mailbox = re.fullmatch(_MAILBOX, part)
        if mailbox is None:
            return []
        addresses.append(mailbox[2].lower().rstrip("."))
    return addresses


def _entry_for(address: str, entries: list[str]) -> str | None:
    forms = (address, "*@" + address.partition("@")[2])
    return next((entry for entry in entries if entry in forms), None)


def _blocking_entry(address: str, entries: list[str]) -> str | None:
    from sigil_hook_cli.warrant.meaning.addresses import recipient_entry

    return _entry_for(address, entries) or recipient_entry(entries, address)
