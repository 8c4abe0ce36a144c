"""Recognises a Warrant in which no rule can be lost, so that loading it needs no linter."""

from sigil_hook_cli.warrant.model import Line, Warrant
from sigil_hook_cli.warrant.readers import entries

# None of these takes another as its argument, so two in a row are two entries.
PROGRAMS = frozenset(
    {"mkfs", "halt", "shutdown", "reboot", "poweroff", "dd", "fdisk", "shred", "rm"}
    | {"curl", "wget", "nc", "ssh", "scp", "chmod", "chown"}
)
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_NAME = _LETTERS + "._-"
_NAME_LISTS = ("allowed", "allowed_servers", "allowed_tools", "blocked_tools", "http.allowed_hosts")
_COUNTS = ("daily_tool_calls", "max_tool_calls_per_task", "max_tool_calls_per_hour")


def is_plain(warrant: Warrant) -> bool:
    """Return whether every line is of a kind that the linter has no error for."""
    return b"<!--" not in warrant.source and all(map(_is_plain_line, warrant.lines))


def is_plain_path(entry: str) -> bool:
    return not entry.removeprefix("~/").strip(_NAME + "/")


def is_plain_domain(entry: str) -> bool:
    return entry[:1] != "." and not entry.removeprefix("*.").strip(_NAME)


def _is_plain_line(line: Line) -> bool:
    if line.block is None:
        return bool(line.key)  # the version, and no prose
    if not line.key or line.block == "signature":
        return True
    parts = entries(line.value)
    if line.key in _NAME_LISTS or (line.block, line.key) == ("mcp", "require_approval"):
        return not any(part.strip(_NAME + "*") for part in parts)
    if line.key == "file_write.blocked_paths":
        return all(map(is_plain_path, parts))
    if line.key == "web_fetch.blocked_domains":
        return all(is_plain_domain(part) and part[-1:].isalnum() for part in parts)
    if line.key == "bash.blocked_commands" or line.key.startswith("deny_string:"):
        return all(map(_is_plain_text, parts))
    return line.key in _COUNTS and line.value.isdigit()


def _is_plain_text(text: str) -> bool:
    runs_together = " " in text and PROGRAMS.issuperset(text.split())
    return not (text.strip(_NAME + " /=") or "//" in text or runs_together)
