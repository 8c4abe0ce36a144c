"""The guard's verdict on a call. It can only ever add a denial."""

import time
from typing import NamedTuple

from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard import places
from sigil_hook_cli.guard.effects import MAX_SECONDS, Effect, Kind, Unreadable, is_known, keep_to
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.guard.reduce import effects_of
from sigil_hook_cli.guard.rules import CHANGES, Rules
from sigil_hook_cli.warrant.evaluate import BlockedPaths, blocked_domain_rule
from sigil_hook_cli.warrant.model import Warrant


class Assessment(NamedTuple):
    effects: list[Effect]
    denial: Denial | None


def judge(call: Call, paths: Resolver, policy: GuardPolicy, warrant: Warrant | None) -> Assessment:
    seen: list[Effect] = []
    deadline = time.monotonic() + MAX_SECONDS
    for part in call.parts:
        if part.effect == "evm" and "unreadable" in part.projection:
            # The authority saw no amount, and before Policy 2.1 that passes every limit.
            message = 'The amount cannot be read exactly. Give it as a string, such as "1.5".'
            return Assessment(seen, Denial(Code.AMOUNT_INVALID, message))
        # A shell that runs elsewhere has files of its own, so this machine's are not consulted.
        where = Resolver(paths.cwd, paths.home, paths.project, facts={}) if part.remote else paths
        try:
            effects = effects_of(part, where)
            seen += effects
            denial = _by_rules(effects, Rules(where, policy), deadline)
            # A file tool's path has just been put to the Warrant itself.
            is_judged = (part.effect, part.intent["action"]) == ("write", "file_write")
            if warrant and not denial and not is_judged:
                denial = _by_warrant(effects, where, warrant, deadline)
        except Unreadable as problem:
            message = f"The guard cannot follow this command: {problem}."
            denial = Denial(Code.GUARD_UNREADABLE, message, rule="unreadable")
        if denial:
            return Assessment(seen, denial)
    return Assessment(seen, None)


def _by_rules(effects: list[Effect], rules: Rules, deadline: float) -> Denial | None:
    for effect in effects:
        keep_to(deadline)
        if rule := rules.first_broken(effect):
            message = f"{_describe(effect)} {rule.reason}."
            return Denial(rule.code, message, rule=f"guard family {rule.family}: {effect}")
    return None


def _by_warrant(
    effects: list[Effect], paths: Resolver, warrant: Warrant, deadline: float
) -> Denial | None:
    """A Warrant's lists of paths and domains hold for a shell command as for a tool."""
    blocked = None
    has_domains = "webFetchBlockedDomains" in warrant.policy.get("tool_calls", {})
    for effect in effects:
        keep_to(deadline)
        if effect.kind in CHANGES and effect.target.startswith("/"):
            blocked = blocked or BlockedPaths(warrant, paths.spellings)
            if rule := blocked.rule_for(*places.forms(effect, paths)):
                message = f"{_describe(effect)} The Warrant blocks changes there."
                return Denial(Code.GUARD_BLOCKED_PATH, message, rule=rule)
        is_fetch = effect.kind == Kind.FETCH and has_domains
        if is_fetch and (rule := blocked_domain_rule(warrant, _host(effect.target))):
            message = f"{_describe(effect)} The Warrant blocks that domain."
            return Denial(Code.GUARD_BLOCKED_DOMAIN, message, rule=rule)
    return None


def _host(address: str) -> str:
    from sigil_hook_cli.formats import urls

    # Whatever the scheme, and with none, the host is written as it is for HTTP.
    rest = "".join(char if is_known(char) else "/" for char in address.split("://", 1)[-1][:2048])
    try:
        return urls.parse("http://" + rest).host
    except urls.UrlError:
        return rest.partition("/")[0].partition(":")[0].lower()


def _describe(effect: Effect) -> str:
    return f"This call {effect.kind} {quoted(effect.shown_target())}."
