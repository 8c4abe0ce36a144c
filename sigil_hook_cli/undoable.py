"""The gate's last stage for a call that destroys something: save that, and only then allow.

Saving can take seconds, so it happens before the ledger is locked. A held call is saved only once
it is approved. A call that destroys more than can be saved is held, and its approval says so.
"""

import contextlib
import time

from sigil_hook_cli import stages
from sigil_hook_cli.backups.model import MAX_SECONDS, Cause, Label, Plan, TooLarge
from sigil_hook_cli.backups.plan import plan_for
from sigil_hook_cli.backups.store import store_in
from sigil_hook_cli.calls.model import Call, gist
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver, as_denial
from sigil_hook_cli.guard.judge import still_guarded
from sigil_hook_cli.ledger.record import is_approved, record
from sigil_hook_cli.stages import Judgement, Losses, Occasion, Submission

_LABEL_LENGTH = 300


def back_up_and_record(
    occasion: Occasion, submission: Submission, judgement: Judgement, losses: Losses
) -> Permit | Waiver | Denial:
    """Save what a call would destroy, commit its entry, and return the outcome."""
    backup, may_allow = None, True
    deadline = min(time.monotonic() + MAX_SECONDS, occasion.invocation.work_deadline())
    try:
        if judgement.ruling.hold and not is_approved(occasion, submission, judgement):
            may_allow = False  # or an approval that comes just now would release it unsaved
            with contextlib.suppress(Denial):  # the operator is told now only if it is too large
                _plan(losses, occasion, deadline)
        else:
            plan = _plan(losses, occasion, deadline)
            backup = _save(plan, occasion, submission, deadline)
    except TooLarge:
        if judgement.assessment:  # with the guard off, nothing but the authority holds a call
            judgement, may_allow = _held_as_too_large(submission, judgement), True
    except Exception as error:
        judgement = judgement._replace(ruling=judgement.ruling.denied(_as_failure(error)))
    outcome, entry = record(occasion, submission, judgement, backup=backup, may_allow=may_allow)
    if backup is not None:
        store = store_in(occasion.settings.state_dir)
        if isinstance(outcome, Denial):  # as by a limit: the call will not run
            store.forget(backup)
        else:
            with contextlib.suppress(Denial):  # the backup is safe, and `undo last` finds it
                store.set_entry(backup, entry)
    return outcome


def foreseen(
    occasion: Occasion, submission: Submission, judgement: Judgement, losses: Losses
) -> Judgement:
    """Return a dry run's judgement, held if the call destroys too much. Nothing is saved."""
    try:
        if judgement.assessment and not judgement.ruling.hold:
            _plan(losses, occasion, time.monotonic() + MAX_SECONDS)
    except TooLarge:
        return _held_as_too_large(submission, judgement)
    return judgement


def _plan(losses: Losses, occasion: Occasion, deadline: float) -> Plan:
    """Return what to save. If that is too much, leave out the places that the settings permit."""
    settings = occasion.settings
    try:
        return plan_for(losses.effects, losses.paths, deadline, settings.state_dir)
    except TooLarge:
        guarded = still_guarded(losses.effects, losses.paths, settings.guard)
        if len(guarded) == len(losses.effects):
            raise
        return plan_for(guarded, losses.paths, deadline, settings.state_dir)


def _save(plan: Plan, occasion: Occasion, submission: Submission, deadline: float) -> int | None:
    if plan.is_empty():
        return None
    assert submission.call and submission.paths  # as it was not refused
    project, call = submission.paths.project, _one_line(submission.call)
    label = Label(Cause.CALL, occasion.clock, project, submission.session, call)
    settings = occasion.settings
    return store_in(settings.state_dir).save(label, plan, settings.backups, deadline)


def _one_line(call: Call) -> str:
    text = ", ".join(gist(part.projection | part.intent) for part in call.parts)
    is_command = all("command" in part.intent for part in call.parts)
    return (text if is_command else f"{call.tool} {text}")[:_LABEL_LENGTH]


def _held_as_too_large(submission: Submission, judgement: Judgement) -> Judgement:
    assert submission.paths
    submission.paths.keep(stages.TOO_LARGE, True)
    return judgement._replace(ruling=stages.without_backup(judgement.ruling))


def _as_failure(error: Exception) -> Denial:
    if not isinstance(error, OSError):
        return as_denial(error)
    reason = error.strerror or type(error).__name__  # its text may hold a path, unmasked
    cause = f"What this call would destroy cannot be backed up: {reason}."
    return Denial(Code.BACKUP_FAILED, f"{cause} Fix that, or set enabled = false under [backups].")
