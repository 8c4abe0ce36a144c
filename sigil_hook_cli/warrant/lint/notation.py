"""Values written in a notation that their key does not read: a glob, a regex, a link."""

import re
from collections.abc import Iterator

from sigil_hook_cli.warrant.js_text import shown, unquote
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.readers import entries

_MCP_NAME = (
    r"(?i)\A(?:true|yes)\Z|\A[\w-]++[/:][\w*-]++\Z|_\.\*\Z",
    "is read as a tool's name, or the start of one",
    "write `tool`, `server.tool` or `prefix*`; * alone is every tool",
)
# For each key: what gives the mistake away, how the entry is read, and the fix.
_MISTAKES = {
    ("tool_calls", "bash.blocked_commands"): (
        r"\A\^|\w\.?\*|\* ?\||\\[bs]",
        "is plain text: wildcards and regexes are not expanded",
        "write `deny_if.command matches <regex>` under ## custom, or put straight quotes around it",
    ),
    ("tool_calls", "web_fetch.blocked_domains"): (
        r"[<>()]|.\*|\A\*[^.]",
        "is not a domain",
        "write example.com, or *.example.com for its subdomains alone",
    ),
    ("mcp", "blocked_tools"): _MCP_NAME,
    ("mcp", "require_approval"): _MCP_NAME,
}
# With a flag or an escape, since /etc/ is a fair regex for a path.
_REGEX_LITERAL = r"/.+/[gimsu]{1,2}|/(?:\^|\\b).*/|/.*(?:\$|\\b)/"


def notation(warrant: Warrant) -> Iterator[LintFinding]:
    for line in warrant.lines:
        if mistake := _MISTAKES.get((line.block or "", line.key)):
            sign, reading, fix = mistake
            for entry in entries(line.value):
                if unquote(entry) == entry and re.search(sign, entry):
                    cause = f"{shown(entry)} {reading}"
                    yield LintFinding("warning", "notation", cause, fix, line.number)
    for rule in warrant.policy.get("custom", {}).get("rules", ()):
        if rule.get("operator") != "matches":
            continue
        for pattern in rule.get("values") or [rule["value"]]:
            if re.fullmatch(_REGEX_LITERAL, pattern):
                cause = f"the slashes and flags of {shown(pattern)} are part of what must match"
                number = warrant.line_of("custom", rule["name"])
                yield LintFinding("warning", "notation", cause, "write the regex alone", number)
