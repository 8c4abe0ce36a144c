"""The `tool_calls` block. Its web and email keys have modules of their own."""

from collections.abc import Sequence

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.warrant.rules import recipients, web
from sigil_hook_cli.warrant.rules.blocked_paths import BlockedPaths, Spellings
from sigil_hook_cli.warrant.rules.judged_intent import JudgedIntent, occurs


def check(call: JudgedIntent, spellings: Spellings) -> str | None:
    """Deny the call, or return the rule that holds it, if any."""
    block = call.policy.get("tool_calls", {})
    if block:
        call.refuse_if_shim_required("tool_calls")
    if call.action not in block.get("allowed", ()):
        message = "The Warrant does not allow this kind of action."
        raise Denial(Code.TOOL_CALL_NOT_ALLOWED, message, rule=call.rule("tool_calls", "allowed"))
    if call.action == "bash":
        _check_command(call, block.get("bashBlockedCommands", ()))
    elif call.action == "file_write" and block.get("fileWriteBlockedPaths"):
        _check_path(call, spellings)
    elif call.action == "web_fetch":
        web.check_fetch(call)
    elif call.action == "http":
        web.check_http(call)
    elif call.action == "email.send":
        recipients.check(call)
        if block.get("emailRequireApproval"):
            return call.rule("tool_calls", "email.require_approval")
    return call.approval_rule("tool_calls")


def _check_command(call: JudgedIntent, entries: Sequence[str]) -> None:
    command = call.intent.get("command")
    for entry in entries:
        if command is None:
            message = "The call has no command to check against the Warrant."
            rule = call.rule("tool_calls", "bash.blocked_commands")
            raise Denial(Code.BLOCKED_COMMAND, message, rule=rule)
        if occurs(entry, command, "command"):
            rule = call.rule("tool_calls", "bash.blocked_commands", entry)
            raise Denial(Code.BLOCKED_COMMAND, "The Warrant blocks this command.", rule=rule)


def _check_path(call: JudgedIntent, spellings: Spellings) -> None:
    path = call.intent.get("path")
    if not path:
        message = "The call has no path to check against the Warrant."
        rule = call.rule("tool_calls", "file_write.blocked_paths")
        raise Denial(Code.BLOCKED_PATH, message, rule=rule)
    if blocked := BlockedPaths(call.warrant, spellings).rule_for(path, *spellings(path)):
        raise Denial(Code.BLOCKED_PATH, "The Warrant blocks writes to this path.", rule=blocked)
