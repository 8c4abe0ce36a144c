"""How OpenClaw is told to stop a call, through our bridge."""

from sigil_hook_cli.hosts.answer_format import WrappedReason

ANSWERS = WrappedReason(lambda reason: {"block": True, "blockReason": reason}, ("blockReason",))
