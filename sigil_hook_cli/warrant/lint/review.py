"""What is wrong with a Warrant's meaning whichever host it is used with."""

from collections.abc import Iterator

from sigil_hook_cli.warrant.evaluate import regex_problem
from sigil_hook_cli.warrant.js_text import shown
from sigil_hook_cli.warrant.keys import V2_0
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.lint.separators import PROFILES
from sigil_hook_cli.warrant.model import Warrant

_MODEL_BUDGETS = ("max_model_tokens_per_task", "max_model_spend_usd_per_task")
_RECIPIENT_LISTS = {
    "email.allowed_recipients": "emailAllowedRecipients",
    "email.blocked_recipients": "emailBlockedRecipients",
}


def review(warrant: Warrant) -> Iterator[LintFinding]:
    yield from _unenforced(warrant)
    yield from _regexes(warrant)
    yield from _odd_entries(warrant)
    for line, what, fix in _refused_by_sign(warrant):
        yield LintFinding("warning", "sign-refuses", f"Sign refuses {what}", fix, line)


def _unenforced(warrant: Warrant) -> Iterator[LintFinding]:
    if warrant.policy.keys() == {"version"}:
        cause = "the Warrant has no rules, so every call is denied"
        yield LintFinding("warning", "empty", cause, "add ## tool_calls with an `allowed` list")
    if "soft_limits" in warrant.policy and warrant.version < V2_0:
        cause = "## soft_limits is not enforced below version 2.0"
        fix = "write `version: 2.0.0` above the first heading"
        yield LintFinding(
            "warning", "never-triggers", cause, fix, warrant.line_of("soft_limits", "")
        )
    for line in warrant.lines:
        is_threshold = line.block == "evm" and "consensus_threshold" in line.key
        if is_threshold and "requireHold" not in warrant.policy["evm"]:
            cause = "a threshold holds nothing without consensus_require_hold"
            fix = "add `consensus_require_hold: true`"
            yield LintFinding("warning", "never-triggers", cause, fix, line.number)
        elif line.key in _MODEL_BUDGETS:
            cause = (
                f"a command hook does not enforce {line.key}: only a program that calls the "
                "model knows its usage"
            )
            fix = "bound a hook's work with max_tool_calls_per_task"
            yield LintFinding("note", "model-budget", cause, fix, line.number)
        elif line.key.startswith(("response.deterministic_ruleset", "response.deny_string")):
            cause = "response rules apply only to a server that runs under `sigil-hook mcp-proxy`"
            fix = "wrap the server, since no hook can withhold a result"
            yield LintFinding("note", "response", cause, fix, line.number)


def _regexes(warrant: Warrant) -> Iterator[LintFinding]:
    patterns = [
        ("custom", rule["name"], pattern)
        for rule in warrant.policy.get("custom", {}).get("rules", ())
        if rule.get("operator") == "matches"
        for pattern in rule.get("values") or [rule["value"]]
    ]
    for method, rule in warrant.policy.get("tool_calls", {}).get("httpMethodRules", {}).items():
        key = f"http.method_rules.{method}.require_query_matches"
        patterns.append(("tool_calls", key, rule.get("requireQueryMatches", "")))
    for block, key, pattern in patterns:
        if problem := regex_problem(pattern):
            cause = f"the regex {shown(pattern)} denies every call that it is tried on ({problem})"
            fix = "correct it; the syntax is JavaScript's, without flags"
            yield LintFinding("error", "regex", cause, fix, warrant.line_of(block, key))


def _odd_entries(warrant: Warrant) -> Iterator[LintFinding]:
    for written in warrant.lines:
        # A restricting entry is read retyped, and `notation` says so.
        is_retyped = (
            written.key.startswith(("deny_", "require_approval")) or "blocked" in written.key
        )
        if not is_retyped and not written.value.replace("\t", " ").isprintable():
            cause = "the value holds an invisible character, which a call must have too to match"
            yield LintFinding("warning", "invisible", cause, "retype the value", written.number)


def _refused_by_sign(warrant: Warrant) -> Iterator[tuple[int | None, str, str]]:
    policy, line_of = warrant.policy, warrant.line_of
    tools = policy.get("tool_calls", {})
    if policy.keys() <= {"version", *(["soft_limits"] if warrant.version < V2_0 else [])}:
        yield None, "a Warrant with nothing to enforce", "add a rule"
    if tools and "allowed" not in tools and warrant.version >= V2_0:
        yield line_of("tool_calls", ""), "## tool_calls without `allowed`", "list the actions"
    for key, field in _RECIPIENT_LISTS.items():
        if tools.get(field) == []:
            yield line_of("tool_calls", key), "an empty recipient list", "fill or remove it"
    for symbol, token in policy.get("evm", {}).get("tokenRules", {}).items():
        if "decimals" not in token:
            start = f"TOKEN.{symbol}."
            line = next(at.number for at in warrant.lines if at.key.upper().startswith(start))
            yield line, "a token rule without decimals", f"add token.{symbol}.decimals"
    for rule in policy.get("custom", {}).get("rules", ()):
        if rule.get("attested") and not rule["fieldPath"].startswith("metadata."):
            yield line_of("custom", rule["name"]), "`attested` outside metadata.*", "remove it"
    if not policy.keys().isdisjoint(PROFILES):
        for block in (*PROFILES, "execution_limits"):
            if block in policy and not policy[block].get("requireShim"):
                what = f"resource profiles unless ## {block} has `require_shim: true`"
                yield line_of(block, ""), what, "add it, or remove the profiles"
