"""The one way through, for every interface.

bytes > strict JSON > classify > project, digest > mask > authority > guard > backup > ledger
"""

import contextlib
import functools
import time
from collections.abc import Callable
from typing import NamedTuple

from sigil_hook_cli import secrecy, stages, wire
from sigil_hook_cli.calls import mcp
from sigil_hook_cli.calls.classify import classify
from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.calls.model import Call, ToolUse
from sigil_hook_cli.calls.project import project
from sigil_hook_cli.calls.wire_format import WireFormat
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial, Excluded, Outcome, Permit, Waiver, as_denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.formats.credentials.masking import mask
from sigil_hook_cli.guard.judge import Assessment
from sigil_hook_cli.hosts.payload import payload_format_of, read_payload
from sigil_hook_cli.ledger import handoff, sessions
from sigil_hook_cli.ledger.record import record
from sigil_hook_cli.ledger.settle import settle
from sigil_hook_cli.local import authority as local
from sigil_hook_cli.ruling import Evidence, Ruling
from sigil_hook_cli.settings.load import Settings, load_settings
from sigil_hook_cli.stages import Judgement, Occasion, Stage, Submission


class Decision(NamedTuple):
    """The gate's outcome, and as much as it learned on the way there."""

    outcome: Outcome
    settings: Settings | None = None  # None if they are broken
    clock: float = 0.0
    session: str | None = None
    call: Call | None = None  # masked; None if the tool is excluded, or the payload was refused
    paths: Resolver | None = None  # likewise
    evidence: Evidence = Evidence()  # the authority's
    assessment: Assessment | None = None  # the guard's; None if it is off, or was not reached


def gate(payload: bytes, invocation: Invocation, *, dry_run: bool = False) -> Decision:
    """Judge one call. Every error comes back as a denial.

    A dry run records, spends and sends nothing, so it knows no counters and no approvals.
    """
    try:
        occasion = Occasion(invocation, load_settings(invocation), time.time(), dry_run)
    except Exception as error:
        return Decision(Excluded() if _is_excluded(payload, invocation) else as_denial(error))
    submission, judgement = _judge_payload(payload, occasion)
    if isinstance(judgement, Excluded):
        return Decision(judgement, occasion.settings, occasion.clock, submission.session)
    return Decision(
        outcome=_conclude(occasion, submission, judgement),
        settings=occasion.settings,
        clock=occasion.clock,
        session=submission.session,
        call=submission.call,
        paths=submission.paths,
        evidence=judgement.ruling.evidence,
        assessment=judgement.assessment,
    )


def _judge_payload(payload: bytes, occasion: Occasion) -> tuple[Submission, Judgement | Excluded]:
    """Run every stage before the ledger. A refusal comes back with what was read until then."""
    settings, submission = occasion.settings, Submission()
    try:
        use = stages.read_use(payload, occasion)
        submission = Submission(mask(use.name), use.session)
        classes = classify(use, settings.manifest, settings.tools)
        if not classes:
            return submission, Excluded()
        paths = stages.resolver_for(use, _session_project(use.session, occasion), occasion)
        if settings.authority == "sign":
            from sigil_hook_cli.sign.tool_names import with_real_names

            use = with_real_names(use, settings)
        written = project(use, classes, settings.manifest, paths)
        masked = secrecy.mask_call(use, written, paths, occasion)
        call = masked.call
        submission = submission._replace(call=call, paths=masked.paths(paths), use=use)
        stages.refuse_canary(call)
        earlier = _claim(use, call, occasion) if occasion.invocation.is_proxy else None
    except Exception as error:
        return submission, Judgement(Ruling(as_denial(error)), Stage.INPUT)

    if earlier:  # the call belongs to the hook's task, not the proxy's own
        task_id = earlier.call.task_id or call.task_id
        call, written = call._replace(task_id=task_id), written._replace(task_id=task_id)
        submission = submission._replace(session=earlier.call.task_id, follows=earlier.seq)
    ask = functools.partial(_ask_authority, call, written, paths, occasion, earlier)
    judgement = stages.judge(written, paths, settings.guard, ask)
    call = call._replace(task_id=judgement.ruling.evidence.task_id or call.task_id)

    try:
        submission = submission._replace(call=call, paths=masked.paths(paths))
        ruling = masked.ruling(judgement.ruling)
        ruling = earlier.discounted(ruling) if earlier else ruling
        if settings.backups.enabled and not isinstance(ruling.answer, Denial):
            losses = stages.losses_of(written, paths, judgement.assessment)
            judgement = judgement._replace(losses=losses)
    except Exception as error:
        ruling = judgement.ruling.denied(as_denial(error))
    return submission, judgement._replace(ruling=ruling)


def _claim(use: ToolUse, call: Call, occasion: Occasion) -> handoff.Earlier | None:
    """Find the hook's allow of a proxied call, however the host spelt the tool's name."""
    names = mcp.hook_names(*mcp.identity(use))
    claims = (handoff.claim(call._replace(tool=name), occasion) for name in names)
    return next(filter(None, claims), None)


def _session_project(session: str | None, occasion: Occasion) -> str | None:
    """Return the project that is fixed for a session: the host's, else that of its first call.

    The call's own working folder is chosen by the model, so it counts only if there is neither.
    """
    variable = payload_format_of(occasion.settings.manifest.name).project_variable
    if variable and (folder := occasion.invocation.env.get(variable, "")).startswith("/"):
        return folder
    return sessions.first_project(occasion.settings.state_dir, session) if session else None


def _ask_authority(
    call: Call,
    written: Call,
    paths: Resolver,
    occasion: Occasion,
    earlier: handoff.Earlier | None,
    meanwhile: Callable[[], object],
) -> Ruling:
    settings = occasion.settings
    if settings.authority == "local":
        return local.decide(
            call, paths, settings, occasion.clock, None if written == call else written
        )
    if occasion.dry_run:
        return Ruling(Denial(Code.DRY_RUN, "A dry run does not ask Sign."))
    from sigil_hook_cli.sign import authority as sign  # httpcore is slow to import

    if earlier:
        from sigil_hook_cli.sign.recorded import reuse

        _, policy_hash = sign.credentials(settings.sign)
        manifest = load_manifest(earlier.entry.manifest.name)
        if ruling := reuse(call, policy_hash, earlier.call, manifest, earlier.entry.evidence()):
            return ruling
    # In the frozen format not a byte may change, so there a credential goes as it was written.
    is_frozen = settings.manifest.wire == WireFormat.FROZEN
    return sign.decide(written if is_frozen else call, settings, occasion.invocation, meanwhile)


def _conclude(
    occasion: Occasion, submission: Submission, judgement: Judgement
) -> Permit | Waiver | Denial:
    """Settle a judgement, on the record unless this is a dry run, and return the outcome."""
    answer = judgement.ruling.answer
    try:
        if losses := judgement.losses:
            from sigil_hook_cli import undoable  # most calls destroy nothing

            if not occasion.dry_run:
                return undoable.back_up_and_record(occasion, submission, judgement, losses)
            judgement = undoable.foreseen(occasion, submission, judgement, losses)
        if not occasion.dry_run:
            return record(occasion, submission, judgement)[0]
        settle(judgement.ruling, totals={}, is_approved=False)
    except Exception as error:
        # A denial that cannot be recorded still stands, with its own reason.
        return answer if isinstance(answer, Denial) else as_denial(error)
    return answer


def _is_excluded(payload: bytes, invocation: Invocation) -> bool:
    """Tell whether the manifest alone excludes the tool.

    Such a tool passes on broken settings too, so that the agent can say what is wrong.
    """
    with contextlib.suppress(Exception):
        host = wire.flag_value(invocation.arguments, "--host") or wire.DEFAULT_HOST
        return not classify(read_payload(payload, host), load_manifest(host), {})
    return False
