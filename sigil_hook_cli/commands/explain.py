import json
import os
import shlex
import sys

import click

from sigil_hook_cli.calls.masked import is_masked
from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.commands.display import echo_fields
from sigil_hook_cli.commands.in_force import InForce
from sigil_hook_cli.commands.options import (
    echo_json,
    hook_flags,
    invocation,
    json_option,
    ways_in_force,
)
from sigil_hook_cli.core import messages
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import FLAGS
from sigil_hook_cli.core.verdicts import Denial, Excluded, Permit, Waiver
from sigil_hook_cli.formats.credentials.masking import mask
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.gate import Decision, gate
from sigil_hook_cli.hosts.payload import read_payload, shell_payload
from sigil_hook_cli.ledger.record import verdict_of
from sigil_hook_cli.settings.load import Settings, load_settings
from sigil_hook_cli.sign.request import request_for
from sigil_hook_cli.stages import assess
from sigil_hook_cli.wire import MAX_PAYLOAD_BYTES

_STRICTEST_FIRST = ("DENIED", "PENDING", "UNDECIDED", "ALLOWED", "EXCLUDED")


@click.command("explain", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="[-- COMMAND]", nargs=-1)
@json_option
@hook_flags(*FLAGS)
def command(words: tuple[str, ...], as_json: bool) -> None:
    """Show how a shell command, or a payload on stdin, would be judged.

    Nothing is run, recorded or sent, so counters and approvals play no part.

    \b
    Example:
      sigil-hook explain -- 'cd ~ && rm -rf *'
      sigil-hook explain --json < payload.json
    """
    load_settings(invocation())  # broken settings are an error here, and not a verdict
    if not words and sys.stdin.isatty():
        raise click.UsageError("Give a command after --, or a payload on stdin.")
    asked = (words[0] if len(words) == 1 else shlex.join(words)) if words else None
    piped = b"" if words else sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    reports = [_judged(asked, piped, way) for way in ways_in_force()]
    report = min(reports, key=lambda report: _STRICTEST_FIRST.index(report["verdict"]))
    if as_json:
        echo_json(report, indent=2)
    else:
        for part in report.get("parts", []):
            part["request"] = json.dumps(part["request"], ensure_ascii=False)
        echo_fields(report | {"effects": "\n".join(report.get("effects", [])) or None})


def _judged(asked: str | None, piped: bytes, way: InForce) -> JsonObject:
    """Report on a shell command, or else a payload, under one registration."""
    settings = load_settings(way.invocation)
    payload = piped if asked is None else shell_payload(settings.manifest, asked, os.getcwd())
    return _report(payload, gate(payload, way.invocation, dry_run=True)) | {
        "settings": settings.path if os.path.exists(settings.path) else None,
        "warrant": settings.warrant if settings.authority == "local" else None,
        "registeredIn": str(way.registered.source) if way.registered else None,
    }


def _report(payload: bytes, decision: Decision) -> JsonObject:
    outcome, settings, call = decision.outcome, decision.settings, decision.call
    if isinstance(outcome, Excluded):
        return {"verdict": "EXCLUDED", "message": "The tool only changes the host's own state."}
    if settings is None or call is None or decision.paths is None:
        return _verdict(outcome)
    assessment = decision.assessment
    # The gate stops short of the guard at an authority's denial, and shows it the credentials.
    if assessment is None or is_masked(call):
        assessment = assess(call, decision.paths, settings.guard, decision.evidence.warrant)
    if assessment and isinstance(outcome, Denial) and outcome.code == Code.DRY_RUN:
        outcome = assessment.denial or outcome
    effects = [str(effect) for effect in assessment.effects] if assessment else []
    return _verdict(outcome) | {"effects": effects} | _describe(payload, call, settings)


def _verdict(outcome: Permit | Waiver | Denial) -> JsonObject:
    if not isinstance(outcome, Denial):
        return {"verdict": verdict_of(outcome)}
    if outcome.code == Code.DRY_RUN:
        return {"verdict": "UNDECIDED", "message": "It is up to Sign, which was not asked."}
    return {
        "verdict": verdict_of(outcome),
        "code": outcome.code,
        "message": outcome.message,
        "rule": outcome.rule,
        "remedy": messages.next_steps(outcome),
    }


def _describe(payload: bytes, call: Call, settings: Settings) -> JsonObject:
    manifest = settings.manifest
    shown = set()
    parts = []
    for part in call.parts:
        shown |= {*part.intent.get("metadata", {}).get("arguments", ())}
        shown |= {
            name.partition(".")[0] for name in part.projection if part.effect != ToolEffect.MCP
        }
        parts.append(
            {
                "class": part.tool_class,
                "projection": part.projection,
                "policyProjectionDigest": part.projection_digest,
                "request": request_for(call, part, manifest, settings.sign.agent_id),
            }
        )
    return {
        "authority": settings.authority,
        "tool": call.tool,
        "withheld": sorted({*map(mask, read_payload(payload, manifest.name).input)} - shown),
        "executionBindingDigest": call.binding_digest,
        "executionBindingProfile": call.binding_profile,
        "parts": parts,
    }
