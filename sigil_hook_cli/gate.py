"""The one way through.

bytes > strict JSON > classify > project, digest > intents > authority > guard > ledger > decision
"""

import contextlib
import functools
import time
from typing import NamedTuple

from sigil_hook_cli import wire
from sigil_hook_cli.authorities import local
from sigil_hook_cli.calls.classify import classify
from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.calls.model import Call, ToolUse
from sigil_hook_cli.calls.project import approval_binding, project
from sigil_hook_cli.case import Case
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial, Excluded, Outcome, Permit, Waiver, as_denial
from sigil_hook_cli.facts.paths import MAX_PATH, Resolver, normalize
from sigil_hook_cli.guard import judge as guard
from sigil_hook_cli.hosts.payload import read_payload
from sigil_hook_cli.ledger import handoff
from sigil_hook_cli.ledger.record import record
from sigil_hook_cli.ledger.settle import Ruling, settle
from sigil_hook_cli.settings.load import load_settings
from sigil_hook_cli.wire import DEFAULT_HOST

# Harmless if it runs, and denied under any policy: it shows whether a host heeds its hooks.
CANARY = "echo sigil-hook-canary"


class Decision(NamedTuple):
    outcome: Outcome
    case: Case | None = None  # None when the settings are broken


def gate(payload: bytes, invocation: Invocation, *, dry_run: bool = False) -> Decision:
    """Judge one call. Every error comes back as a denial.

    A dry run records, spends and sends nothing, so it knows no counters and no approvals.
    """
    try:
        case = Case(invocation, load_settings(invocation), time.time(), dry_run)
    except Exception as error:
        return Decision(Excluded() if _is_excluded(payload, invocation) else as_denial(error))
    ruling: Ruling | Excluded | Denial
    try:
        ruling = _judge(payload, case)
    except Exception as error:
        ruling = as_denial(error)
    if isinstance(ruling, Excluded):
        return Decision(ruling, case)
    try:
        return Decision(_preview(ruling) if dry_run else record(case, ruling), case)
    except Exception as error:
        return Decision(ruling if isinstance(ruling, Denial) else as_denial(error), case)


def _judge(payload: bytes, case: Case) -> Ruling | Excluded:
    settings = case.settings
    use = read_payload(payload, settings.manifest.name)
    use = use._replace(session=use.session or case.invocation.env.get("SIGIL_TASK_ID") or None)
    case.tool, case.session = use.name, use.session
    classes = classify(use, settings.manifest, settings.tools)
    if not classes:
        return Excluded()
    case.paths = paths = _resolver(use, case)
    case.call = call = project(use, classes, settings.manifest, paths)
    if any(part.intent.get("command") == CANARY for part in call.parts):
        raise Denial(Code.CANARY, "sigil-hook saw this call and stopped it.")

    case.stage = "authority"
    earlier = handoff.claim(call, case) if case.invocation.is_proxy else None
    if earlier:
        case.follows, case.session = earlier.seq, earlier.details["call"]["task_id"]
        case.call = call = call._replace(task_id=case.session or call.task_id)
    if settings.authority == "sign":
        ruling = _ask_sign(call, paths, case, earlier)
    else:
        ruling = _ask_warrant(call, paths, case)

    case.stage = "guard"
    ruling = ruling.held_by(_ask_guard(call, paths, case))

    case.stage = "ledger"
    if earlier:
        ruling = earlier.discounted(ruling)
    if ruling.hold:
        case.binding = approval_binding(use, call, paths.cwd, ruling.hold)
    return ruling


def _ask_sign(call: Call, paths: Resolver, case: Case, earlier: handoff.Earlier | None) -> Ruling:
    if case.dry_run:
        raise Denial(Code.DRY_RUN, "A dry run does not ask Sign.")
    from sigil_hook_cli.authorities import sign  # httpx is slow to import

    permit = earlier and sign.reuse(earlier.details, call, case)
    meanwhile = functools.partial(_ask_guard, call, paths, case)
    return Ruling(permit or sign.decide(call, case, meanwhile))


def _ask_warrant(call: Call, paths: Resolver, case: Case) -> Ruling:
    warrant = local.load_warrant(case.settings)
    local.refuse_withheld_arguments(warrant, call, case.settings.tools)
    local.refuse_by_whole_urls(warrant, call, case.settings.manifest, paths, case.clock)
    case.warrant, case.policy_hash = warrant, warrant.hash
    return Ruling.of(local.decide(warrant, call, case.settings.manifest, paths, case.clock))


def _ask_guard(call: Call, paths: Resolver, case: Case) -> Denial | None:
    """It looks only once, which may be while Sign's answer is on its way."""
    if case.settings.guard and case.finding is None:
        case.finding = guard.judge(call, paths, case.settings.guard, case.warrant)
    return case.finding.denial if case.finding else None


def _preview(ruling: Ruling | Denial) -> Permit | Waiver:
    if isinstance(ruling, Denial):
        raise ruling
    settle(ruling, totals={}, is_approved=False)
    return ruling.permit


def _resolver(use: ToolUse, case: Case) -> Resolver:
    cwd = use.context.get("cwd", "")
    if "\0" in cwd or len(cwd) > MAX_PATH:
        raise Denial(Code.INPUT_MALFORMED, "The payload's cwd is not a possible path.")
    cwd = normalize(cwd if cwd.startswith("/") else f"{case.invocation.cwd}/{cwd}")
    return Resolver(cwd, case.settings.home, case.invocation.env.get("CLAUDE_PROJECT_DIR"))


def _is_excluded(payload: bytes, invocation: Invocation) -> bool:
    """Excluded tools pass on broken settings, so that the agent can say what is wrong."""
    with contextlib.suppress(Exception):
        host = wire.flag_value(invocation.arguments, "--host") or DEFAULT_HOST
        return load_manifest(host).tools.get(read_payload(payload, host).name) == ()
    return False
