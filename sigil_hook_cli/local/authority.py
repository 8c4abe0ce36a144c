"""Decides a whole call by the operator's Warrant."""

from collections.abc import Mapping

from sigil_hook_cli.calls.classify import ToolSetting
from sigil_hook_cli.calls.envelope import local_intent
from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, as_denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.local.warrant_file import load_warrant
from sigil_hook_cli.ruling import Evidence, Ruling
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.warrant.evaluate import (
    evaluate,
    mcp_arguments_named,
)
from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.rules.judged_intent import first_match
from sigil_hook_cli.warrant.withheld import exposing_line, is_never_exposed, tool_in_scope


def decide(call: Call, paths: Resolver, settings: Settings, now: float) -> Ruling:
    """Rule on a call by the Warrant that the settings name. Any error comes back as a denial."""
    try:
        warrant = load_warrant(settings)
        _refuse_withheld_arguments(warrant, call, settings.tools)
        _refuse_by_whole_urls(warrant, call, settings.manifest, paths, now)
    except Exception as error:
        # These refusals rest on what is never recorded. With no evidence, replay skips them.
        return Ruling(as_denial(error))
    return decide_by(warrant, call, settings.manifest, paths, now)


def decide_by(
    warrant: Warrant, call: Call, manifest: Manifest, paths: Resolver, now: float
) -> Ruling:
    """Rule on a call by this Warrant. Every part of the call must pass."""
    evidence = Evidence(warrant.hash, warrant)
    try:
        evaluations = [
            evaluate(
                warrant,
                local_intent(call, part, manifest),
                chain_id=part.chain_id,
                now=now,
                spellings=paths.spellings,
            )
            for part in call.parts
        ]
    except Exception as error:
        return Ruling(as_denial(error), evidence)
    hold = None
    if rule := next(filter(None, (each.hold_rule for each in evaluations)), None):
        message = "The Warrant needs the operator's approval for this call."
        hold = Denial(Code.HOLD_REQUIRED, message, rule=rule)
    charges = tuple(charge for each in evaluations for charge in each.charges)
    return Ruling(evaluations[0].permit, evidence, hold, charges)


def _refuse_by_whole_urls(
    warrant: Warrant, call: Call, manifest: Manifest, paths: Resolver, now: float
) -> None:
    """Apply the Warrant to URLs as written, or `?key=SECRET` would slip past a rule against it."""
    fetches = [part for part in call.parts if "url" in part.intent]
    if call.whole_urls and fetches and "custom" in warrant.policy:
        intents = [fetches[0].intent | {"url": url} for url in call.whole_urls]
        parts = tuple(fetches[0]._replace(intent=intent) for intent in intents)
        ruling = decide_by(warrant, call._replace(parts=parts), manifest, paths, now)
        if isinstance(ruling.answer, Denial):
            raise ruling.answer


def _refuse_withheld_arguments(
    warrant: Warrant, call: Call, tools: Mapping[str, ToolSetting]
) -> None:
    """Refuse a Warrant with a rule on a withheld argument, since that rule could never fire."""
    if call.sender.is_intent:  # its metadata is its own, and nothing of it is withheld
        return
    as_mcp = next((part for part in call.parts if part.effect == ToolEffect.MCP), None)
    for argument, scope, rule in mcp_arguments_named(warrant):
        tool = tool_in_scope(scope)
        is_withheld = is_never_exposed(argument, tools)
        if as_mcp and first_match([scope or "*"], as_mcp.intent["action"]):
            tool = call.tool
            is_given = argument in as_mcp.projection["argument_keys"]
            is_withheld |= is_given and argument not in tools.get(tool, ToolSetting()).arguments
        if is_withheld:
            line = exposing_line(tool, argument)
            message = (
                "The Warrant reads an MCP argument whose value is withheld. To expose it, "
                f"add {line} under [tools] in the sigil-hook settings."
            )
            raise Denial(Code.WARRANTY_INVALID, message, rule=rule)
