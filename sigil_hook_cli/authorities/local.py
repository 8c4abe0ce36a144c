"""The built-in authority: the operator's Warrant, read anew and applied on this machine."""

import functools
from collections.abc import Mapping

from sigil_hook_cli.calls.classify import ToolSetting
from sigil_hook_cli.calls.envelope import local_intent
from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.settings.file import read_file
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.warrant.evaluate import (
    Evaluation,
    evaluate,
    mcp_arguments_named,
)
from sigil_hook_cli.warrant.js_text import without_quotations
from sigil_hook_cli.warrant.lint.traps import first_lost_rule
from sigil_hook_cli.warrant.model import Warrant, WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.warrant.rules.judged_intent import first_match
from sigil_hook_cli.warrant.withheld import exposing_line, is_never_exposed, tool_in_scope

_MAX_RULE_CHARACTERS = 500


def load_warrant(settings: Settings) -> Warrant:
    return load_warrant_file(settings.warrant, settings.public_key)


def load_warrant_file(path: str, public_key: str | None = None) -> Warrant:
    try:
        data = read_file(path)
    except OSError as error:
        message = f"The Warrant {path} cannot be read: {error.strerror}."
        raise Denial(Code.CONFIG_MISSING, message) from None
    return read_warrant(data, path, public_key)


@functools.lru_cache(maxsize=4)
def read_warrant(data: bytes, path: str, public_key: str | None = None) -> Warrant:
    """Refuses a Warrant that would run without one of its rules. Only `rule` quotes the file."""
    if public_key is not None:
        data = _verified(data, path, public_key)
    try:
        warrant = parse_warrant(data)
    except WarrantError as error:
        problem = without_quotations(error.problem)
        raise _invalid(path, error.line, problem, rule=str(error)) from None
    if lost := first_lost_rule(warrant):
        text = data.decode().split("\n")[(lost.line or 1) - 1]
        rule = f"line {lost.line}: {text.strip()[:_MAX_RULE_CHARACTERS]}"
        raise _invalid(path, lost.line, f"{lost.cause}; {lost.fix}", rule=rule)
    return warrant


def _verified(data: bytes, path: str, public_key: str) -> bytes:
    from sigil_hook_cli.warrant.signature import verified_payload  # cryptography is slow to import
    from sigil_hook_cli.warrant.signed_bytes import SignatureError

    try:
        return verified_payload(data, public_key)
    except SignatureError as error:
        message = f"The Warrant {path} needs the operator's signature, but {error}."
        raise Denial(Code.WARRANTY_SIGNATURE_INVALID, message) from None


def _invalid(path: str, line: int | None, problem: str, *, rule: str) -> Denial:
    where = f" at line {line}" if line else ""
    stop = "" if problem.endswith("?") else "."
    message = f"The Warrant {path} is invalid{where}: {problem}{stop}"
    return Denial(Code.WARRANTY_INVALID, message, rule=rule)


def decide(
    warrant: Warrant, call: Call, manifest: Manifest, paths: Resolver, now: float
) -> Evaluation:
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
    return Evaluation(
        permit=evaluations[0].permit,
        hold_rule=next(filter(None, (each.hold_rule for each in evaluations)), None),
        charges=tuple(charge for each in evaluations for charge in each.charges),
    )


def refuse_by_whole_urls(
    warrant: Warrant, call: Call, manifest: Manifest, paths: Resolver, now: float
) -> None:
    """Otherwise `?key=SECRET` would carry a secret past a rule that forbids sending it."""
    fetches = [part for part in call.parts if "url" in part.intent]
    if call.whole_urls and fetches and "custom" in warrant.policy:
        intents = [fetches[0].intent | {"url": url} for url in call.whole_urls]
        parts = tuple(fetches[0]._replace(intent=intent) for intent in intents)
        decide(warrant, call._replace(parts=parts), manifest, paths, now)


def refuse_withheld_arguments(
    warrant: Warrant, call: Call, tools: Mapping[str, ToolSetting]
) -> None:
    """A rule on an argument that is withheld would never fire, so it must not look enforced."""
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
