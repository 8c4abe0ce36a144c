"""The `tool_calls` block. Its web and email keys have modules of their own."""

from collections.abc import Callable, Sequence

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.rules import recipients, web
from sigil_hook_cli.warrant.rules.judged_intent import JudgedIntent, composed, occurs, rule_text

Spellings = Callable[[str], Sequence[str]]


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


class BlockedPaths:
    """`file_write.blocked_paths`, with each entry spelt out once however many paths are tried."""

    def __init__(self, warrant: Warrant, spellings: Spellings) -> None:
        self._warrant = warrant
        self._entries: dict[str, str] = {}
        for entry in warrant.policy.get("tool_calls", {}).get("fileWriteBlockedPaths", ()):
            for prefix in (entry, *spellings(entry)):
                slash = "/" if entry[-1] == "/" and prefix[-1:] != "/" else ""
                self._entries.setdefault(composed(prefix) + slash, entry)
        self._prefixes = tuple(self._entries)

    def rule_for(self, *forms: str) -> str | None:
        """Return the rule that covers any of these spellings of a path, if one does."""
        for form in forms:
            folder = composed(form) + "/"  # so that a folder matches its own entry
            if folder.startswith(self._prefixes):
                entry = self._entries[next(filter(folder.startswith, self._prefixes))]
                return rule_text(self._warrant, "tool_calls", "file_write.blocked_paths", entry)
        return None


def _check_command(call: JudgedIntent, entries: Sequence[str]) -> None:
    command = call.intent.get("command")
    for entry in entries:
        if command is None:
            message = "The call has no command to check against the Warrant."
            rule = call.rule("tool_calls", "bash.blocked_commands")
            raise Denial(Code.BLOCKED_COMMAND, message, rule=rule)
        if occurs(entry, command):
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
