"""How Hermes is told to stop a call."""

from sigil_hook_cli.hosts.answer_format import WrappedReason

ANSWERS = WrappedReason(lambda reason: {"decision": "block", "reason": reason}, ("reason",))
