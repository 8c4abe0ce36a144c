"""The `undo` command: from its arguments to what is listed, shown, restored or forgotten."""

import os
import re
from collections.abc import Sequence

import click

from sigil_hook_cli.backups.model import Backup, Cause
from sigil_hook_cli.backups.restoring import choice
from sigil_hook_cli.backups.restoring.choice import Choice
from sigil_hook_cli.backups.restoring.comparison import Step
from sigil_hook_cli.commands.options import hook_flags, inert, json_option
from sigil_hook_cli.commands.undo import actions, diffs, listing, report
from sigil_hook_cli.commands.undo.catalogue import Catalogue

_ENTRY = re.compile(r"last|b?[0-9]{1,18}")


@click.command("undo")
@click.argument(
    "words", nargs=-1, metavar="[last | ENTRY] [PATH]...", type=click.Path(readable=False)
)
@click.option("--diff", is_flag=True, help="Show what would change, and change nothing.")
@click.option(
    "--to",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="Restore into this folder, and replace nothing.",
)
@click.option("--missing", is_flag=True, help="Put back only the files that are gone.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--forget", is_flag=True, help="Delete the backup, or all that hold a PATH.")
@click.option("--all", "is_everywhere", is_flag=True, help="Look at every project's backups.")
@click.option("-n", "--limit", metavar="N", type=click.IntRange(1), help="How many to list.")
@json_option
@hook_flags("--state-dir")
def command(
    words: tuple[str, ...],
    diff: bool,
    to: str | None,
    missing: bool,
    yes: bool,
    forget: bool,
    is_everywhere: bool,
    limit: int | None,
    as_json: bool,
) -> None:
    """Bring back what a call deleted or overwrote. With no argument, list the backups.

    `last` is the latest call here that is left to undo, and ENTRY is one from the list. A PATH
    gets its newest saved version that differs from the disk, or the one in ENTRY. Write ./12 for
    a file called 12. What undo replaces is saved first, so it can be undone too.

    \b
    Example:
      sigil-hook undo last
      sigil-hook undo 42 --diff
      sigil-hook undo src/app.py --to ../recovered
    """
    entries = [word for word in words if _ENTRY.fullmatch(word)]
    typed = [word for word in words if not _ENTRY.fullmatch(word)]
    if "" in (*words, to):
        raise click.UsageError("A path is empty.")
    if not words and (diff or to or missing or forget or yes):
        raise click.UsageError(
            "Say which backup: last, an entry from `sigil-hook undo`, or a path."
        )
    if forget and (diff or to or missing or as_json or (entries and typed)):
        raise click.UsageError("--forget deletes whole backups. Give it only entries, or paths.")
    if as_json and words and (diff or yes):
        raise click.UsageError("--json only lists, so it does not go with --diff or --yes.")
    if len(entries) > 1 and not forget:
        raise click.UsageError("Undo one entry at a time, newest first. A file 12 is given as ./12")

    catalogue = Catalogue(is_everywhere=is_everywhere)
    if not words:
        listing.echo_list(catalogue, limit, as_json)
        return
    paths = list(dict.fromkeys(map(catalogue.saved_path, typed)))
    if forget:
        actions.forget(catalogue, _to_forget(catalogue, entries, paths), asks=not yes)
        return
    entry = entries[0] if entries else None
    paths = list(dict.fromkeys(map(catalogue.behind_link, paths)))
    chosen = _choose(catalogue, entry, paths, is_copy=to is not None)
    is_last_call = entry == "last" and chosen.whole is not None
    if missing:
        chosen = choice.only_missing(chosen)
    if to is not None:
        why_nothing = chosen.why_nothing
        if any(step.is_gits() and step.matters() for step in chosen.steps):
            why_nothing = "there is no file to copy"
            report.note("--to takes only files. Stashes and branches go back without it.")
        folder = os.path.realpath(catalogue.absolute(to))
        chosen = Choice(
            choice.elsewhere(catalogue.disk, chosen.steps, folder), why_nothing=why_nothing
        )
    if as_json:
        listing.echo_items(catalogue, chosen.steps)
    elif diff:
        diffs.echo_diffs(catalogue, chosen)
    else:
        notes = report.older_versions(catalogue, chosen, paths) if entry is None else []
        if is_last_call:
            notes = report.unaccounted(catalogue)
        actions.restore(catalogue, chosen, notes, asks=not yes, is_copy=to is not None)


def _choose(
    catalogue: Catalogue, entry: str | None, paths: Sequence[str], *, is_copy: bool
) -> Choice:
    if entry is None:
        return _merged(catalogue, [_newest(catalogue, path, is_copy) for path in paths])
    if entry == "last":
        chosen = _last(catalogue)
    else:
        backup = catalogue.named(entry)
        is_save = backup.label.cause == Cause.BACKGROUND
        chosen = Choice(catalogue.disk.steps(backup), None if is_save else backup)
    return (
        _merged(catalogue, [_part(catalogue, chosen, path) for path in paths]) if paths else chosen
    )


def _last(catalogue: Catalogue) -> Choice:
    if chosen := choice.last(catalogue.disk, catalogue.here):
        return chosen
    if not catalogue.here:
        raise click.ClickException(inert(listing.why_empty(catalogue)))
    raise click.ClickException(
        "Nothing is left to undo here: each call is undone, or its backup matches the disk."
        + inert(f" For an earlier version of a file: {catalogue.command('PATH')}")
    )


def _newest(catalogue: Catalogue, path: str, is_copy: bool) -> list[Step]:
    backups = _holding(catalogue, path)
    steps = choice.newest_version(catalogue.disk, backups, path)
    if is_copy and not steps:  # the disk has it too, but a copy was asked for
        items = choice.within(catalogue.store.items(backups[0].id), path)
        return [catalogue.disk.step(backups[0], item) for item in items]
    return steps


def _part(catalogue: Catalogue, chosen: Choice, path: str) -> list[Step]:
    items = set(choice.within((step.item for step in chosen.steps), path))
    if not items:
        hint = catalogue.command(catalogue.as_argument(path))
        problem = f"That backup does not hold {catalogue.short(path)}. To search all: {hint}"
        raise click.ClickException(inert(problem))
    return [step for step in chosen.steps if step.item in items]


def _merged(catalogue: Catalogue, parts: Sequence[Sequence[Step]]) -> Choice:
    """Join the steps of several paths. Where they overlap, the newer version wins."""
    steps = sorted((step for part in parts for step in part), key=lambda step: step.backup.id)
    steps = list({(step.is_gits(), step.place): step for step in steps}.values())
    sources = {step.backup for step in steps}
    if len(sources) == 1 and (only := sources.pop()).label.cause == Cause.CALL:
        is_all_of_it = len(catalogue.store.items(only.id, len(steps) + 1)) == len(steps)
        return Choice(steps, only if is_all_of_it else None)
    return Choice(steps)


def _holding(catalogue: Catalogue, path: str) -> list[Backup]:
    if backups := catalogue.holding(path):
        return backups
    hint = f"To see what is saved: {catalogue.command()}"
    if not catalogue.here:
        hint = listing.why_empty(catalogue)
    raise click.ClickException(inert(f"No backup holds {catalogue.short(path)}. {hint}"))


def _to_forget(catalogue: Catalogue, entries: Sequence[str], paths: Sequence[str]) -> list[Backup]:
    found = [backup for path in paths for backup in _holding(catalogue, path)]
    for entry in entries:
        found.append(
            _last(catalogue).steps[0].backup if entry == "last" else catalogue.named(entry)
        )
    return sorted(set(found), key=lambda backup: -backup.id)
