"""Decides a whole call by the operator's Warrant."""

from collections.abc import Mapping
from functools import partial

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

_WRITTEN_ANSWER = "warrant as written"  # the name of the fact


def decide(
    call: Call, paths: Resolver, settings: Settings, now: float, written: Call | None = None
) -> Ruling:
    """Rule on a call by the Warrant that the settings name. Any error comes back as a denial.

    `call` is the form that is recorded. `written` is the same call with its secrets, if that
    differs. It decides, and what replay needs to agree is kept among the facts of `paths`.
    """
    try:
        warrant = load_warrant(settings)
    except Exception as error:
        return Ruling(as_denial(error))  # with no policy hash, replay skips it
    manifest = settings.manifest
    refusal = _withheld_argument(warrant, call, settings.tools)
    if (written or call).whole_urls and "custom" in warrant.policy:
        written = _with_whole_urls(written or call)
    if not (refusal or written):
        return _judge(call, manifest, paths, now, warrant)
    from sigil_hook_cli.local.as_written import WrittenAnswer, compare  # few calls need it

    answer: WrittenAnswer | None
    if refusal:
        ruling = Ruling(refusal, Evidence(warrant.hash, warrant))
        answer = WrittenAnswer.of(warrant, refusal)
    else:
        ruling, answer = compare(
            warrant,
            written=partial(_judge, written or call, manifest, paths, now),
            recorded=partial(_judge, call, manifest, paths, now),
        )
    if answer:
        paths.keep(_WRITTEN_ANSWER, answer._asdict())
    return ruling


def decide_by(
    warrant: Warrant, call: Call, manifest: Manifest, paths: Resolver, now: float
) -> Ruling:
    """Rule on a recorded call by this Warrant, and by what its facts say of the call as written."""
    recorded = partial(_judge, call, manifest, paths, now)
    if answer := paths.facts.get(_WRITTEN_ANSWER):
        from sigil_hook_cli.local.as_written import WrittenAnswer

        return WrittenAnswer(**answer).ruling(warrant, recorded)
    return recorded(warrant)


def _judge(call: Call, manifest: Manifest, paths: Resolver, now: float, warrant: Warrant) -> Ruling:
    """Rule on one form of a call. Every part of it must pass."""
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
    charges = [charge for each in evaluations for charge in each.charges]
    # A call counts once against a limit, however many of its parts touch it. Amounts add up.
    counts = {charge.counter: charge for charge in charges if charge.is_count}
    amounts = [charge for charge in charges if not charge.is_count]
    return Ruling(evaluations[0].permit, evidence, hold, (*counts.values(), *amounts))


def _with_whole_urls(call: Call) -> Call:
    """Add a part for each URL as written, or `?key=SECRET` would slip past a rule against it.

    The URL that is sent must pass too: `https://good.example@evil.example` only starts well.
    """
    fetch = next((part for part in call.parts if "url" in part.intent), None)
    if fetch is None:
        return call
    more = (fetch._replace(intent=fetch.intent | {"url": url}) for url in call.whole_urls)
    return call._replace(parts=(*call.parts, *more))


def _withheld_argument(
    warrant: Warrant, call: Call, tools: Mapping[str, ToolSetting]
) -> Denial | None:
    """Refuse a Warrant with a rule on a withheld argument, since that rule could never fire."""
    if call.sender.is_intent:  # its metadata is its own, and nothing of it is withheld
        return None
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
            return Denial(Code.WARRANTY_INVALID, message, rule=rule)
    return None
