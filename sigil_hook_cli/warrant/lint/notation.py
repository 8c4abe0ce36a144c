"""Entries that the local authority reads as they are meant, and Sign only as they are written."""

import re
from collections.abc import Iterator
from typing import Any

from sigil_hook_cli.formats import wildcards
from sigil_hook_cli.formats.as_written import bare, is_windows_path, retyped
from sigil_hook_cli.warrant import readers
from sigil_hook_cli.warrant.js_text import shown, unquote
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.lint.unclear import actions_of
from sigil_hook_cli.warrant.meaning import addresses, names, texts
from sigil_hook_cli.warrant.model import Line, Warrant
from sigil_hook_cli.warrant.rules.judged_intent import first_match

# An entry, what it is read as here, and what to write for Sign.
Reading = tuple[str, str, str]

_AS_REGEX = "write `deny_if.{} matches <regex>` under ## custom"
# It may be a path, such as /bin/su, so it is not refused.
_REGEX_LITERAL = r"/.+/[gimsu]{1,2}"
_HOSTS_TOOLS = ("Bash", "Write", "Edit", "Read", "WebFetch", "WebSearch", "Task", "Agent")


def notation(warrant: Warrant, authority: str) -> Iterator[LintFinding]:
    rules = {rule["name"]: rule for rule in warrant.policy.get("custom", {}).get("rules", ())}
    for line in warrant.lines:
        rule = rules.get(line.key)
        yield from _doubts(line, rule)
        try:
            readings = list(_in_rule(warrant, rule) if rule else _in_key(warrant, line, authority))
        except ValueError:  # the line has an error of its own
            continue
        for entry, meant, fix in readings:
            if authority == "sign":
                cause = f"Sign reads {shown(entry)} as plain text, so it does not match {meant}"
                yield LintFinding("warning", "notation", cause, fix, line.number)
            else:
                cause = f"{shown(entry)} is read as {meant}; under Sign it would match nothing"
                yield LintFinding("note", "notation", cause, f"for Sign, {fix}", line.number)


def _doubts(line: Line, rule: dict[str, Any] | None) -> Iterator[LintFinding]:
    """Find what may be meant as it stands, though it seldom is."""
    doubts = []
    if rule and rule.get("operator") == "matches":
        for pattern in rule.get("values") or [rule["value"]]:
            if re.fullmatch(_REGEX_LITERAL, pattern):
                cause = f"the slashes and flags of {shown(pattern)} are part of what must match"
                doubts.append((cause, "write the regex alone"))
    for entry in readers.plain_list(line.value):
        if line.key == "blocked_tools" and entry in _HOSTS_TOOLS:
            cause = f"## mcp does not govern the host's own tool {entry}"
            doubts.append((cause, f"take {names.action_meant(entry)} out of `allowed`"))
        elif line.key == "file_write.blocked_paths" and is_windows_path(entry):
            doubts.append((f"{shown(entry)} is no path of this machine", "start it with /"))
    return (LintFinding("warning", "notation", *doubt, line.number) for doubt in doubts)


def _in_key(warrant: Warrant, line: Line, authority: str) -> Iterator[Reading]:
    entries = readers.plain_list(line.value)
    if line.key == "bash.blocked_commands":
        for entry in entries:
            yield from _text(entry, "command")
        return
    for entry in readers.with_braces_joined(entries):
        if line.key == "file_write.blocked_paths":
            yield from _path(entry, authority)
        elif line.key == "web_fetch.blocked_domains":
            meant = addresses.domains_meant(entry)
            # What Sign makes of `*`, `*.`, upper case and a final dot is not published.
            is_plain = not any(re.search(r".\*|\*[^.]|[?/]", name) for name in meant)
            if meant != [entry.lower().rstrip(".")] or not is_plain:
                fix = f"write {', '.join(meant)}" if is_plain else _AS_REGEX.format("url")
                yield entry, _listed(meant), fix
        elif line.key == "email.blocked_recipients":
            meant = addresses.recipients_meant(entry.lower())
            is_plain = not any(wildcards.is_glob(x.removeprefix("*@")) for x in meant)
            if meant != [entry.lower()] or not is_plain:
                fix = f"write {', '.join(meant)}" if is_plain else _AS_REGEX.format("to")
                yield entry, _listed(meant), fix
        elif line.block == "mcp" and line.key in ("blocked_tools", "require_approval"):
            yield from _tool(entry)
        elif line.key == "require_approval" and line.block not in ("git", "database"):
            yield from _action(warrant, entry, line.block)
        elif line.key.startswith("cap.") and line.key.endswith(".action"):
            yield from _action(warrant, unquote(line.value), line.block)


def _in_rule(warrant: Warrant, rule: dict[str, Any]) -> Iterator[Reading]:
    if "actionScope" in rule:
        yield from _action(warrant, rule["actionScope"], "custom")
    if rule["type"] == "deny_string":
        yield from _text(rule["value"], "")
    if rule["type"] != "field" or rule["operator"] == "not_equals":
        return
    field, value = texts.field_meant(rule["fieldPath"]), rule["value"]
    if field != rule["fieldPath"]:
        yield rule["fieldPath"], f"the field {field}", f"write deny_if.{field}"
    if rule["operator"] == "matches":
        if retyped(value) != value:
            yield value, shown(retyped(value)), "retype it"
    elif (field, rule["operator"]) == ("action", "equals"):
        yield from _action(warrant, value, "custom")
    elif field == "path" and value.startswith(("~", "$")):
        yield value, "a path in the home folder", "write the folder out, from /"
    else:
        yield from _text(value, field)


def _text(entry: str, field: str) -> Iterator[Reading]:
    if glob := texts.text_meant(entry, field):
        core = glob.strip("*")
        fix = _AS_REGEX.format(field or "<field>") if "*" in core else f"write {shown(core)}"
        yield entry, shown(glob), fix


def _path(entry: str, authority: str) -> Iterator[Reading]:
    meant = texts.paths_or_none(entry)
    globs = [wildcards.split(path) for path in meant if wildcards.is_glob(path)]
    if any(not folder or glob not in ("*", "**", "**/*") for folder, glob in globs):
        yield entry, f"the glob {_listed(meant)}", _AS_REGEX.format("path")
    elif meant and (globs or meant != [entry] or (authority == "sign" and entry[0] != "/")):
        prefixes = [re.sub(r"(?<=/)[*/]+\Z", "", path) for path in meant]
        is_absolute = all(path.startswith("/") for path in prefixes)
        fix = f"write {', '.join(prefixes)}" if is_absolute else "write the folder out, from /"
        yield entry, f"the paths that start with {_listed(prefixes)}", fix


def _tool(entry: str) -> Iterator[Reading]:
    is_spelt_otherwise = re.search(r"\Amcp[._]|__|[/:\\?{(]|_\.\*\Z", entry) or bare(entry) != entry
    pairs = names.tools_meant(entry)
    if is_spelt_otherwise or (pairs == [("*", "*")] and entry != "*"):
        name = re.sub(r"\Amcp(?:__|[./:])", "", bare(entry)).replace("\\", "").replace("_.*", "_*")
        name = re.sub(r"__|[/:]", ".", name, count=1)
        if pairs == [("*", "*")]:
            yield entry, "every tool", "write *"
        else:
            is_server = entry.startswith("mcp") and "." not in name and "*" not in name
            name += ".*" * is_server
            yield entry, f"the tool {shown(name)}", f"write {name}, as server.tool"


def _action(warrant: Warrant, entry: str, block: str | None) -> Iterator[Reading]:
    known = actions_of(warrant)
    if names.action_meant(entry).startswith("mcp"):
        name = re.sub("__", ".", bare(entry), count=2)
        if block == "tool_calls":
            yield entry, "an MCP tool", "hold the tool with require_approval under ## mcp"
        elif name != entry:
            yield entry, f"the action {shown(name)}", f"write {name}"
        return
    meant = [action for action in known if names.action_entry([entry], action)]
    if meant and not first_match([entry], *known):
        actions = "*" if len(meant) == len(known) else ", ".join(dict.fromkeys(meant))
        yield entry, f"the action {actions}", f"write {actions}"


def _listed(texts: list[str]) -> str:
    return ", ".join(map(shown, texts[:4])) + ", ..." * (len(texts) > 4)
