"""The list of backups."""

import datetime
from collections.abc import Sequence
from typing import Any

import click

from sigil_hook_cli.backups.model import ON_DISK, Backup, Cause, ItemKind
from sigil_hook_cli.backups.restoring.comparison import Step
from sigil_hook_cli.commands.display import echo_row, local_time
from sigil_hook_cli.commands.options import echo_json, inert
from sigil_hook_cli.commands.undo.catalogue import Catalogue, call_of, counted, size_of

_WIDTHS = (7, 19)
_ROWS, _BACKGROUND_ROWS = 20, 3  # a save a minute would crowd out the calls
_SAMPLE, _NAMES = 20, 4


def echo_list(catalogue: Catalogue, limit: int | None, as_json: bool) -> None:
    backups = catalogue.here
    if as_json:
        echo_json([_as_json(catalogue, backup) for backup in backups[:limit]])
        return
    if not backups:
        click.echo(inert(why_empty(catalogue)))
        return
    shown = backups[:limit] if limit else _latest(backups)
    echo_rows(catalogue, shown, names_project=catalogue.is_everywhere)
    click.echo()
    if more := len(backups) - len(shown):
        flags = [*["--all"] * catalogue.is_everywhere, "-n", str(len(backups))]
        click.echo(inert(f"{more:,} more: {catalogue.command(*flags)}"))
    if not catalogue.settings.backups.enabled:
        click.echo(inert(_switched_off(catalogue)))
    calls = (each for each in shown if each.label.cause == Cause.CALL and not each.is_undone)
    example = catalogue.name(next(calls, shown[0]))
    first = example if catalogue.is_everywhere else "last"
    click.echo(inert(f"To get the latest back:  {catalogue.command(first)}"))
    click.echo(inert(f"To look at one first:    {catalogue.command(example, '--diff')}"))
    click.echo(inert(f"For one file or folder:  {catalogue.command('PATH')}"))


def echo_rows(catalogue: Catalogue, backups: Sequence[Backup], *, names_project: bool) -> None:
    """Two lines for each backup: its call, and below that what it holds."""
    echo_row(("Entry", "Time", "Call, and what was saved"), _WIDTHS)
    for backup in backups:
        echo_row((catalogue.name(backup), local_time(backup.label.time), call_of(backup)), _WIDTHS)
        mark = "(undone)" if backup.is_undone else ""
        echo_row(("", mark, f"  {_contents(catalogue, backup)}"), _WIDTHS)
        if names_project:
            echo_row(("", "", f"  in {backup.label.project}"), _WIDTHS)


def echo_items(catalogue: Catalogue, steps: Sequence[Step]) -> None:
    """All that was chosen, as JSON."""
    echo_json(
        [
            {
                "id": catalogue.name(step.backup),
                "kind": step.item.kind,
                "path": step.place,
                "name": catalogue.describe(step.item, step.place),
                "size": step.item.size,
                "difference": step.difference,
            }
            for step in steps
        ]
    )


def why_empty(catalogue: Catalogue) -> str:
    place = "" if catalogue.is_everywhere else f" for {catalogue.folder}"
    reasons = [f"There are no backups{place}."]
    if not catalogue.settings.backups.enabled:
        reasons.append(_switched_off(catalogue))
    if catalogue.backups:
        number = f"{len(catalogue.backups):,}"
        reasons.append(f"Other projects have {number}: {catalogue.command('--all')}")
    elif catalogue.settings.backups.enabled:
        reasons.append(
            "One is made when a call deletes or overwrites something, and is kept for"
            f" {catalogue.settings.backups.days:g} days. `sigil-hook doctor` checks that the hook"
            " sees the calls."
        )
    return " ".join(reasons)


def _switched_off(catalogue: Catalogue) -> str:
    return f"Backups are off: enabled = false under [backups] in {catalogue.settings.path}."


def _latest(backups: Sequence[Backup]) -> list[Backup]:
    saves = [each for each in backups if each.label.cause == Cause.BACKGROUND]
    others = [each for each in backups if each.label.cause != Cause.BACKGROUND]
    return sorted([*saves[:_BACKGROUND_ROWS], *others[:_ROWS]], key=lambda each: -each.id)


def _contents(catalogue: Catalogue, backup: Backup) -> str:
    items = catalogue.store.items(backup.id, _SAMPLE)
    gits = [catalogue.describe(item) for item in items if item.kind not in ON_DISK]
    on_disk = [item for item in items if item.kind in ON_DISK]
    named = [item for item in on_disk if item.kind != ItemKind.FOLDER] or on_disk
    names = [catalogue.describe(item) for item in named[:_NAMES]]
    if len(named) > _NAMES or len(items) == _SAMPLE:
        names.append("...")
    files = backup.files - len(gits)
    amount = f"{counted(files, 'file')}, {size_of(backup.size)}: " if files > 0 else ""
    return "; ".join([amount + ", ".join(names), *gits] if on_disk else gits)


def _as_json(catalogue: Catalogue, backup: Backup) -> dict[str, Any]:
    items, label = catalogue.store.items(backup.id, _SAMPLE), backup.label
    return {
        "id": catalogue.name(backup),
        "entry": backup.entry,
        "time": datetime.datetime.fromtimestamp(label.time, datetime.UTC).isoformat(),
        "cause": label.cause,
        "project": label.project,
        "session": label.session,
        "call": label.call,
        "files": backup.files,
        "size": backup.size,
        "undone": backup.is_undone,
        "paths": [item.path for item in items if item.kind in ON_DISK],
        "git": [catalogue.describe(item) for item in items if item.kind not in ON_DISK],
    }
