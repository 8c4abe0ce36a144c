"""Rules that no call of a host can trigger, and rules that deny all that they govern."""

from collections.abc import Iterator

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.warrant.js_text import shown, suggestion
from sigil_hook_cli.warrant.lint.host_surface import ANY_MCP, HostSurface
from sigil_hook_cli.warrant.lint.lint_finding import Level, LintFinding
from sigil_hook_cli.warrant.lint.separators import PROFILES
from sigil_hook_cli.warrant.meaning.texts import field_meant
from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.rules import profiles
from sigil_hook_cli.warrant.rules.judged_intent import JudgedIntent

# A key's first word, and the actions that it governs.
_GOVERNED = {
    "bash": {"bash"},
    "file_write": {"file_write"},
    "web_fetch": {"web_fetch", "http"},
    "http": {"http"},
    "email": {"email.send"},
}
# One Warrant may serve several hosts, so it is no mistake to allow one that this host lacks.
_USUAL_ACTIONS = ("bash", "file_read", "file_write", "web_fetch", "http", "agent_spawn")
_NO_SHIM = "needs a trusted shim, which a hook is not"


def reach(warrant: Warrant, host: HostSurface) -> Iterator[LintFinding]:
    for check in (_allowed, _idle_keys, _approvals, _mcp_names, _custom, _caps, _unsent, _shims):
        yield from check(warrant, host)


def _never(cause: str, fix: str, line: int | None) -> LintFinding:
    return LintFinding("warning", "never-triggers", cause, fix, line)


def _always(cause: str, fix: str, line: int | None) -> LintFinding:
    return LintFinding("warning", "always-denies", cause, fix, line)


def _no_action(host: HostSurface, pattern: str, line: int | None) -> LintFinding:
    by_tool = [action for action, tools in host.tools.items() if pattern in tools]
    fix = f"write {by_tool[0]}" if by_tool else suggestion(pattern, list(host.tools))
    return _never(f"no {host.name} call has the action {shown(pattern)}", fix, line)


def _allowed(warrant: Warrant, host: HostSurface) -> Iterator[LintFinding]:
    allowed = warrant.policy.get("tool_calls", {}).get("allowed", ())
    line = warrant.line_of("tool_calls", "allowed")
    for action in allowed:
        if action.startswith(("mcp.", "mcp__")):
            yield _never("`allowed` plays no part in MCP calls", "list them under ## mcp", line)
        elif "*" in action:
            yield _never("`allowed` takes no wildcard", "name each action", line)
        elif action not in (*host.tools, *_USUAL_ACTIONS):
            yield _no_action(host, action, line)
    for action, tools in host.tools.items():
        if action not in (*allowed, ANY_MCP):
            # Fetch tools seldom name a method, and an agent seldom should change its host.
            level: Level = "note" if action in ("http", "host_settings") else "warning"
            cause = f"`allowed` omits {action}, so these are denied: {', '.join(tools)}"
            fix = f"add {action} to `allowed` under ## tool_calls, unless that is meant"
            yield LintFinding(level, "omitted-action", cause, fix, line)
    if "mcp" not in warrant.policy:
        cause = "there is no ## mcp block, so every MCP tool is denied"
        yield LintFinding("note", "omitted-action", cause, "add one, unless that is meant")


def _idle_keys(warrant: Warrant, host: HostSurface) -> Iterator[LintFinding]:
    allowed = warrant.policy.get("tool_calls", {}).get("allowed", ())
    for line in warrant.lines:
        actions = _GOVERNED.get(line.key.partition(".")[0]) if line.block == "tool_calls" else None
        if actions and actions.isdisjoint(host.tools):
            cause = f"no {host.name} call has the action {min(actions)}"
            yield _never(cause, "govern the tool under ## mcp or ## custom", line.number)
        elif actions and actions.isdisjoint(allowed):
            cause = f"`allowed` omits {max(actions)}, so no call gets as far as this rule"
            yield _never(cause, "allow the action, or remove the rule", line.number)
        elif line.key == "daily_evm_limit_eth" or (line.block, line.key) == ("evm", ""):
            cause = f"no {host.name} call carries a chain or an amount"
            yield _never(cause, "govern wallet tools under ## mcp or ## custom", line.number)


def _approvals(warrant: Warrant, host: HostSurface) -> Iterator[LintFinding]:
    for block in ("tool_calls", "custom", "soft_limits", "execution_limits"):
        line = warrant.line_of(block, "require_approval")
        for pattern in warrant.policy.get(block, {}).get("requireApproval", ()):
            actions = host.restricted(pattern)
            if not actions:
                yield _no_action(host, pattern, line)


def _mcp_names(warrant: Warrant, host: HostSurface) -> Iterator[LintFinding]:
    for line in warrant.lines:
        entries = (entry.strip("\"' ") for entry in line.value.split(","))
        is_allow_list = line.block == "mcp" and line.key.startswith("allowed_")
        if is_allow_list and any(name.startswith(("mcp__", "mcp.")) for name in entries):
            cause = "names under ## mcp have no mcp prefix, so this one matches nothing"
            yield _never(cause, "write `server`, `tool` or `server.tool`", line.number)


def _custom(warrant: Warrant, host: HostSurface) -> Iterator[LintFinding]:
    lines = {line.key: line.number for line in reversed(warrant.lines)}
    for rule in warrant.policy.get("custom", {}).get("rules", ()):
        line = lines[rule["name"]]
        if rule.get("value") == "" and rule.get("operator") not in ("equals", "not_equals"):
            yield _always("an empty value is found in every text", "fill it in", line)
        if "fieldPath" not in rule:
            continue
        path, scope = rule["fieldPath"], rule.get("actionScope", "*")
        if host.is_local and rule["type"] == "field" and rule["operator"] != "not_equals":
            path = field_meant(path)
            path = "url" if path == "host" else path  # it is taken from any call's URL
        actions = host.restricted(scope)
        without = [action for action in actions if not host.carries(action, path)]
        is_required = rule["type"] == "allow_field" or rule["operator"] == "not_equals"
        if not actions:
            yield _no_action(host, scope, line)
        elif rule.get("attested"):
            cause = f"`attested` {_NO_SHIM}, so every call in its scope is denied"
            yield _always(cause, "remove `attested`", line)
        elif without == actions:
            cause = f"no {host.name} call in this rule's scope has the field {shown(path)}"
            fix = suggestion(path, _plain_fields(host, actions))
            if is_required:
                yield _always(f"{cause}, so every one is denied", fix, line)
            else:
                yield _never(cause, fix, line)
        elif without and is_required:
            cause = f"every {', '.join(without)} call lacks {shown(path)} and is denied"
            yield _always(cause, "write it as allow_only[action=<action>].<field>", line)
        elif (path, rule.get("operator")) == ("action", "equals") and not host.restricted(
            rule["value"]
        ):
            yield _no_action(host, rule["value"], line)


def _plain_fields(host: HostSurface, actions: list[str]) -> list[str]:
    fields = set().union(*(host.fields[action] for action in actions))
    return sorted(field for field in fields if field.count(".") < 2)


def _caps(warrant: Warrant, host: HostSurface) -> Iterator[LintFinding]:
    for name, cap in warrant.policy.get("soft_limits", {}).get("caps", {}).items():
        actions = host.restricted(cap["action"])
        if not actions:
            line = warrant.line_of("soft_limits", f"cap.{name}.action")
            yield _no_action(host, cap["action"], line)
        for key, field in (("group_by", "groupBy"), ("amount_field", "amountField")):
            path = cap.get(field, "").removeprefix("intent.")
            without = [action for action in actions if path and not host.carries(action, path)]
            if without:
                cause = f"every {', '.join(without)} call lacks {shown(path)} and is denied"
                line = warrant.line_of("soft_limits", f"cap.{name}.{key}")
                yield _always(cause, "name a field that the capped calls have", line)


def _unsent(warrant: Warrant, host: HostSurface) -> Iterator[LintFinding]:
    rules = warrant.policy.get("custom", {}).get("rules", ())
    reads = [("custom", rule["name"], rule["fieldPath"]) for rule in rules if "fieldPath" in rule]
    for name, cap in warrant.policy.get("soft_limits", {}).get("caps", {}).items():
        if "groupBy" in cap:
            path = cap["groupBy"].removeprefix("intent.")
            reads.append(("soft_limits", f"cap.{name}.group_by", path))
    for block, key, path in reads:
        for field, role in host.unsent.items():
            # The field itself, an item of it, or an object around it.
            if f"{path}.".startswith(f"{field}.") or field.startswith(f"{path}."):
                cause = f"Sign is not sent {field}, so only the local authority can read it"
                fix = f"write the rule on `{role}`, which has the same value under both"
                yield LintFinding("warning", "not-sent", cause, fix, warrant.line_of(block, key))
                break


def _shims(warrant: Warrant, host: HostSurface) -> Iterator[LintFinding]:
    for block, fields in warrant.policy.items():
        if block in PROFILES:
            alone = warrant._replace(policy={block: fields})
            denied = [action for action in host.tools if _profile_denies(alone, action)]
            effect = f"every {', '.join(denied)} call is denied" if denied else "it has no effect"
            found = _always if denied else _never
            cause = f"## {block} {_NO_SHIM}, so {effect}"
            yield found(cause, "remove the block", warrant.line_of(block, ""))
        elif block != "version" and fields.get("requireShim"):
            cause = f"require_shim {_NO_SHIM}, so every call that ## {block} governs is denied"
            yield _always(cause, "remove the line", warrant.line_of(block, "require_shim"))


def _profile_denies(warrant: Warrant, action: str) -> bool:
    try:
        profiles.check(JudgedIntent(warrant, {"action": action}))
    except Denial:
        return True
    return False
