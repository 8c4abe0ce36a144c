"""Restricting entries that can match nothing, and whose meaning is not plain enough to apply."""

import os
import re
from collections.abc import Iterator
from typing import Any

from sigil_hook_cli.formats.as_written import Unclear, paths_meant, retyped, user_named
from sigil_hook_cli.warrant import readers
from sigil_hook_cli.warrant.js_text import unquote
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.meaning import names, texts
from sigil_hook_cli.warrant.model import Line, Warrant
from sigil_hook_cli.warrant.plain import is_plain_path

_OTHER_COMMAS = "\uff0c\u3001\uff1b\u060c"
_REGEX_SIGNS = (
    r"\A\^\w|\A\\b\w|\w\\b(?!\w)|\\[sdw][+*]|\A\(\?i\)|\w\.\+|\(\w++(?:\|\w++)++\)|\]\{[0-9]"
)
# With flags that no path ends in, or with an anchor or an escape. /etc/ is a fair regex for a path.
_REGEX_LITERAL = r"/.+/(?:i|g|gi|ig|im|gm)|/(?:\^.*|.*\$|.*\\[bs].*)/[gimsu]*"
_LIKENESS = 0.8


def in_line(warrant: Warrant, line: Line, rule: dict[str, Any] | None) -> LintFinding | None:
    """Find such an entry in a line, which may be a custom rule."""
    try:
        if rule:
            _check_rule(warrant, line, rule)
        else:
            _check_key(warrant, line)
    except Unclear as error:
        return LintFinding("error", "matches-nothing", error.cause, error.fix)
    return None


def actions_of(warrant: Warrant) -> list[str]:
    """Return every action, but those of MCP tools, that a call can have and be allowed."""
    evm = warrant.policy.get("evm", {})
    lists = (
        warrant.policy.get("tool_calls", {}).get("allowed", ()),
        (*names.USUAL_ACTIONS, "model.inference", "host_settings"),
        evm.get("allowedActions", ()),
        *evm.get("chainActions", {}).values(),
    )
    return [action for actions in lists for action in actions]


def nearest(name: str, known: list[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name[:80].lower(), known, n=1, cutoff=_LIKENESS)), None)


def _check_key(warrant: Warrant, line: Line) -> None:
    is_restricting = "blocked_" in line.key or line.key == "require_approval"
    if is_restricting and any(comma in line.value for comma in _OTHER_COMMAS):
        raise Unclear("only a plain comma separates entries", "retype the commas")
    if line.key == "bash.blocked_commands":
        for entry in readers.entries(line.value):
            _check_text(entry, "deny_if.command matches REGEX")
    elif line.key == "file_write.blocked_paths":
        for entry in _listed(line):
            _check_path(entry)
    elif line.key in ("web_fetch.blocked_domains", "email.blocked_recipients"):
        from sigil_hook_cli.warrant.meaning import addresses

        is_email = line.key.startswith("email")
        for entry in _listed(line):
            (addresses.recipients_meant if is_email else addresses.domains_meant)(entry)
    elif line.block == "mcp" and line.key in ("blocked_tools", "require_approval"):
        for entry in _listed(line):
            _check_tool(entry)
    elif line.key == "require_approval" and line.block not in ("git", "database"):
        for entry in _listed(line):
            _check_action(warrant, entry, may_be_tool=line.block not in ("tool_calls", "evm"))
    elif line.key.startswith("cap.") and line.key.endswith(".action"):
        _check_action(warrant, unquote(line.value), may_be_tool=True)
    elif line.key.endswith(".addresses") and retyped(line.value).split() != line.value.split():
        raise Unclear("an address holds an invisible character", "retype it")


def _listed(line: Line) -> Iterator[str]:
    for entry in readers.with_braces_joined(readers.plain_list(line.value)):
        if entry.startswith(("# ", "// ")):  # a comment, and the entries before it are whole
            return
        yield entry


def _check_rule(warrant: Warrant, line: Line, rule: dict[str, Any]) -> None:
    operator = rule.get("operator")
    if "actionScope" in rule:
        _check_action(warrant, rule["actionScope"], may_be_tool=True, only_if_misspelt=True)
    if rule["type"] == "deny_string":
        _check_text(line.value, "deny_if.FIELD matches REGEX")
    if rule["type"] != "field" or operator == "not_equals":  # the others fail closed
        return
    field = texts.field_meant(rule["fieldPath"])
    if field.partition(".")[0] not in texts.FIELDS:
        raise Unclear("no call has this field", "name one such as action, command, path or url")
    if operator != "matches":
        _check_text(line.value, "deny_if.FIELD matches REGEX")
    elif re.fullmatch(_REGEX_LITERAL, rule["value"]):
        cause = "the slashes and flags around the regex are part of what must match"
        raise Unclear(cause, "write the regex alone, with [Aa] for a letter in either case")
    elif field == "path" and rule["value"].startswith(("^~/", "^$HOME", r"^\$HOME")):
        raise Unclear("a call's path is absolute", "write the home folder out, or use starts_with")
    if (field, operator) == ("action", "equals"):
        _check_action(warrant, rule["value"], may_be_tool=True, only_if_misspelt=True)


def _check_text(written: str, rule: str) -> None:
    if unquote(written) != written:
        return
    if_meant = "if it is meant as it stands, put straight quotes around it"
    if not set(written).isdisjoint("^\\(+{") and re.search(_REGEX_SIGNS, written):
        raise Unclear("a regex is read as plain text", f"use `{rule}` under ## custom; {if_meant}")
    if len(written) > len("``") and written[0] == written[-1] == "`":
        raise Unclear("Markdown's backticks become part of the entry", f"remove them; {if_meant}")


def _check_path(entry: str) -> None:
    for path in () if is_plain_path(entry) else paths_meant(entry):
        if (user := user_named(path)) and os.path.expanduser(user) == user:
            raise Unclear("there is no such user", "start with ~/ for your own home folder")


def _check_tool(entry: str) -> None:
    try:
        names.tools_meant(entry)
    except ValueError as error:
        raise Unclear(str(error), "use * or several entries") from None
    if re.search(r"\||\([^*)]|\.\+", entry):
        fix = "write `tool`, `server.tool` or `prefix*`, with commas between"
        raise Unclear("a tool is named without a regex or arguments", fix)


def _check_action(
    warrant: Warrant, entry: str, *, may_be_tool: bool, only_if_misspelt: bool = False
) -> None:
    _check_tool(entry.partition("(")[0])
    known, meant = actions_of(warrant), names.action_meant(entry)
    if meant.startswith("mcp") or any(names.action_entry([entry], action) for action in known):
        return
    if "(" in meant or (" " in meant and "." not in meant):
        fix = "name an action such as bash; to stop one command, use bash.blocked_commands"
        raise Unclear("this takes an action, not a command or a tool's arguments", fix)
    # Which tools the servers have is not known, so any other name may be one's.
    is_open = only_if_misspelt or (may_be_tool and "mcp" in warrant.policy)
    if not is_open or nearest(meant, known):
        fix = "name one from `allowed`, such as bash or file_write, or mcp.SERVER.TOOL"
        raise Unclear("no call that the Warrant allows has this action", fix)
