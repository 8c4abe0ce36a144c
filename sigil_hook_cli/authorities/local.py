"""The built-in authority: the operator's Warrant, read anew and applied on this machine."""

import functools
from collections.abc import Mapping

from sigil_hook_cli.calls import mcp
from sigil_hook_cli.calls.classify import ToolSetting
from sigil_hook_cli.calls.envelope import local_intent
from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.messages import quoted
from sigil_hook_cli.paths import Resolver
from sigil_hook_cli.settings.file import read_file
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.verdicts import Denial
from sigil_hook_cli.warrant.evaluate import (
    EVERY_ARGUMENT,
    Evaluation,
    evaluate,
    mcp_arguments_named,
)
from sigil_hook_cli.warrant.model import Warrant, WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.warrant.rules.call import first_match


def load_warrant(settings: Settings) -> Warrant:
    return load_warrant_file(settings.warrant)


def load_warrant_file(path: str, public_key: str | None = None) -> Warrant:
    try:
        data = read_file(path)
    except OSError as error:
        message = f"The Warrant {path} cannot be read: {error.strerror}."
        raise Denial("SIGIL_CONFIG_MISSING", message) from None
    try:
        return _parse(data)
    except WarrantError as error:
        # The problem may quote the Warrant, so the agent gets only where it is.
        where = f" at line {error.line}" if error.line else ""
        message = f"The Warrant {path} is invalid{where}."
        raise Denial("SIGIL_WARRANTY_INVALID", message, rule=str(error)) from None


_parse = functools.lru_cache(maxsize=4)(parse_warrant)


def decide(
    warrant: Warrant, call: Call, manifest: Manifest, paths: Resolver, now: float
) -> Evaluation:
    evaluations = [
        evaluate(
            warrant,
            local_intent(call, part, manifest),
            chain_id=None,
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


def refuse_withheld_arguments(
    warrant: Warrant, call: Call, tools: Mapping[str, ToolSetting]
) -> None:
    """A rule on an argument that is withheld would never fire, so it must not look enforced."""
    exposed = {name for setting in tools.values() for name in setting.arguments}
    as_mcp = next((part for part in call.parts if part.effect == "mcp"), None)
    for argument, scope, rule in mcp_arguments_named(warrant):
        tool = _tool_in_scope(scope)
        is_withheld = argument not in exposed and not (argument == EVERY_ARGUMENT and exposed)
        if as_mcp and first_match([scope or "*"], as_mcp.intent["action"]):
            tool = call.tool
            is_given = argument in as_mcp.projection["argument_keys"]
            is_withheld |= is_given and argument not in tools.get(tool, ToolSetting()).arguments
        if is_withheld:
            line = f"{quoted(tool)} = {{ arguments = [{quoted(argument)}] }}"
            message = (
                "The Warrant reads an MCP argument whose value is withheld. To expose it, "
                f"add {line} under [tools] in the sigil-hook settings."
            )
            raise Denial("SIGIL_WARRANTY_INVALID", message, rule=rule)


def _tool_in_scope(scope: str | None) -> str:
    """The host's name for the tool that an action pattern names, as far as it names one."""
    server, _, tool = (scope or "").removeprefix("mcp").strip(".*").rpartition(".")
    if not server or (scope or "").endswith("*"):
        server, tool = server or tool or "SERVER", "TOOL"
    return f"mcp__{mcp.host_spelling(server)}__{tool}"
