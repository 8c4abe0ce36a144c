"""The two things that `undo` does to the disk, each once the person has agreed."""

import contextlib
import fcntl
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence

import click

from sigil_hook_cli.backups.model import Backup, Cause, Label, TooLarge
from sigil_hook_cli.backups.repositories.git_items import NotRestored
from sigil_hook_cli.backups.restoring.choice import Choice
from sigil_hook_cli.backups.restoring.comparison import Difference, Step
from sigil_hook_cli.backups.restoring.restoration import Restoration
from sigil_hook_cli.commands.options import inert
from sigil_hook_cli.commands.undo import listing, report
from sigil_hook_cli.commands.undo.catalogue import Catalogue, counted
from sigil_hook_cli.core.ownership import hand_over
from sigil_hook_cli.core.verdicts import Denial

# Progress is counted in bytes, and making a file takes about as long as writing this many.
_BYTES_FOR_A_FILE = 50_000
_LONG = 20_000_000


def restore(
    catalogue: Catalogue, chosen: Choice, notes: Sequence[str], *, asks: bool, is_copy: bool
) -> None:
    """Show what will be put back, and do it. `notes` come before the question, or else last."""
    home = catalogue.settings.home
    restoration = Restoration(catalogue.store, home, chosen.steps, may_replace=not is_copy)
    changes, saved = restoration.changes(), None
    if changes:
        report.echo_changes(catalogue, changes)
        if asks:
            for line in notes:
                report.say(line)
            notes = ()
            if any(step.found or step.obstacle for step in changes):
                report.say("What is there now is saved first, so this can be undone too.")
            _confirm("Put this back?")
        saved = _carry_out(catalogue, chosen, restoration)
    elif not restoration.failures:
        report.say(f"Nothing to put back: {chosen.why_nothing}.")
        if not asks and any(step.difference == Difference.TIME for step in chosen.steps):
            restoration.put_back(lambda _: None)  # as after a run that was cut short at its end
    report.echo_outcome(catalogue, restoration.restored, restoration.failures)
    if saved is not None:
        report.say(
            f"What it replaced is saved. To undo this undo: {catalogue.command(f'b{saved}')}"
        )
    if catalogue.is_folder_gone and restoration.restored and os.path.isdir(catalogue.folder):
        report.say('Your shell is still in the deleted folder. To enter the new one: cd "$PWD"')
    for line in notes:
        report.say(line)
    if restoration.failures:
        failed = report.amount(catalogue, list(restoration.failures))
        advice = "The backup is kept, so you can try again, or use --to with an empty folder."
        raise click.ClickException(inert(f"Could not restore {failed}. {advice}"))
    if changes and chosen.whole:
        _mark_undone(catalogue, chosen.whole)


def forget(catalogue: Catalogue, backups: Sequence[Backup], *, asks: bool) -> None:
    listing.echo_rows(catalogue, backups, names_project=not set(backups) <= set(catalogue.here))
    if asks:
        _confirm(f"Delete {counted(len(backups), 'backup')} for good, with every file saved there?")
    for backup in backups:
        catalogue.store.forget(backup.id)
    report.say(f"Deleted {counted(len(backups), 'backup')}.")


def _confirm(question: str) -> None:
    if not sys.stdin.isatty():
        problem = "Nothing was changed, as there is no terminal to ask at. Add --yes to go ahead."
        raise click.ClickException(problem)
    click.confirm(question, abort=True)


def _carry_out(catalogue: Catalogue, chosen: Choice, restoration: Restoration) -> int | None:
    """Return the id of the backup of what was replaced."""
    changes = restoration.changes()
    with _alone(catalogue.store.folder), catalogue.store.in_use():
        with _progress("Checking ", changes) as advance:
            restoration.verify(advance)
        try:
            saved = restoration.save_replaced(_label(catalogue, chosen), catalogue.settings.backups)
        except (Denial, OSError, NotRestored, TooLarge) as error:
            raise click.ClickException(inert(_not_saved(error))) from error
        # These match the disk now and will differ afterwards, when `last` would turn back to them.
        places = {step.place for step in restoration.changes()}
        for backup in chosen.passed_over:
            if any(item.path in places for item in catalogue.store.items(backup.id)):
                catalogue.store.mark_undone(backup.id)
        with _progress("Restoring", restoration.changes()) as advance:
            restoration.put_back(advance)
    return saved


def _not_saved(error: Exception) -> str:
    cause = error.message if isinstance(error, Denial) else str(error)
    if isinstance(error, OSError):
        cause = ": ".join(str(part) for part in (error.filename, error.strerror) if part)
    return (
        "Nothing was changed, as what undo would replace could not be saved first:"
        f" {cause.rstrip('.')}. With --to DIR, or --missing, it replaces nothing."
    )


def _label(catalogue: Catalogue, chosen: Choice) -> Label:
    source = max((step.backup for step in chosen.steps), key=lambda backup: backup.id)
    call = f"undo {'' if chosen.whole else 'part of '}{catalogue.name(source)}"
    return Label(Cause.UNDO, time.time(), source.label.project, call=call)


def _mark_undone(catalogue: Catalogue, backup: Backup) -> None:
    try:
        is_undone = True
        catalogue.store.mark_undone(backup.id)
        # What an undo had undone stands again, and so on in turn down to the call.
        for earlier in catalogue.backups:
            is_undo = backup.label.cause == Cause.UNDO and earlier.id < backup.id
            if is_undo and backup.label.call == f"undo {catalogue.name(earlier)}":
                backup, is_undone = earlier, not is_undone
                catalogue.store.mark_undone(backup.id, is_undone)
    except Denial as denial:  # the work is back, which is what counts
        report.note(f"It could not be marked as undone. {denial.message}")


@contextlib.contextmanager
def _alone(folder: str) -> Iterator[None]:
    """Wait for any other undo, which would write under the same draft names."""
    descriptor = os.open(f"{folder}/undo.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        hand_over(descriptor, folder)  # or one undo as root would lock the owner out
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _progress(label: str, steps: Sequence[Step]) -> Iterator[Callable[[Step], None]]:
    def weight(step: Step) -> int:
        return 0 if step.is_gits() else step.item.size + _BYTES_FOR_A_FILE

    total = sum(map(weight, steps))
    is_hidden = total < _LONG or not sys.stderr.isatty()
    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=is_hidden) as bar:
        yield lambda step: bar.update(weight(step))
