"""What `undo` says before and after it restores."""

import stat
from collections import Counter
from collections.abc import Sequence

import click

from sigil_hook_cli.backups.model import Backup, ItemKind
from sigil_hook_cli.backups.repositories import git_items
from sigil_hook_cli.backups.restoring import choice
from sigil_hook_cli.backups.restoring.choice import Choice
from sigil_hook_cli.backups.restoring.comparison import Difference, Step
from sigil_hook_cli.commands.display import local_time
from sigil_hook_cli.commands.options import inert
from sigil_hook_cli.commands.undo.catalogue import Catalogue, call_of, counted

_LINES, _FEW = 20, 3
_WORDS = {
    Difference.MISSING: "bring back",
    Difference.CONTENT: "replace",
    Difference.KIND: "replace",
    Difference.MODE: "reset mode",
}


def say(line: str) -> None:
    click.echo(inert(line))


def note(line: str) -> None:
    click.echo(inert(line), err=True)


def heading(catalogue: Catalogue, backup: Backup) -> str:
    return f"From {catalogue.name(backup)}, {local_time(backup.label.time)}: {call_of(backup)}"


def echo_changes(catalogue: Catalogue, changes: Sequence[Step]) -> None:
    """Show what will happen. In a long list, what replaces something comes first."""
    later = choice.changed_later(catalogue.disk, catalogue.backups, changes)
    steps = _worth_naming(changes)
    steps.sort(key=lambda step: (not step.is_gits(), step.place not in later, _only_adds(step)))
    shown = steps[:_LINES]
    for backup in sorted({step.backup for step in shown}, key=lambda each: -each.id):
        say(heading(catalogue, backup))
        for step in (each for each in shown if each.backup == backup):
            word = "put back" if step.is_gits() else _WORDS[step.difference]
            remarks = _remarks(catalogue, step, later.get(step.place, []))
            say(f"  {word:<10}  {catalogue.describe(step.item, step.place)}{remarks}")
    if rest := steps[_LINES:]:
        replaced = sum(not _only_adds(step) for step in rest)
        changed = sum(step.place in later for step in rest)
        line = f"  and {len(rest):,} more"
        line += f", of which {replaced:,} replace something" if replaced else ""
        line += f"; later calls changed {changed:,} of them too" if changed else ""
        say(f"{line}. --json lists them all.")


def echo_outcome(catalogue: Catalogue, restored: Sequence[Step], failures: dict[Step, str]) -> None:
    if restored:
        say(f"Put back {amount(catalogue, restored)}.")
    for step, cause in list(failures.items())[:_LINES]:
        note(f"Not restored: {catalogue.describe(step.item, step.place)}: {cause}.")
    for cause, number in Counter(list(failures.values())[_LINES:]).most_common():
        note(f"Not restored: {number:,} more: {cause}.")


def amount(catalogue: Catalogue, steps: Sequence[Step]) -> str:
    """Return a phrase such as "3 files and 1 folder"."""
    kinds = [step.item.kind for step in steps]
    parts = [
        counted(kinds.count(kind), kind)
        for kind in (ItemKind.FILE, ItemKind.LINK, ItemKind.FOLDER)
        if kind in kinds
    ]
    parts += [catalogue.describe(step.item) for step in steps if step.is_gits()]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def unaccounted(catalogue: Catalogue) -> list[str]:
    """Return the lines that point to lost files which only a background save has."""
    lost = choice.unaccounted(catalogue.disk, catalogue.here)
    if not lost:
        return []
    save, paths = lost[0].backup, [step.place for step in lost]
    names = ", ".join(map(catalogue.short, paths[:_FEW])) + (", ..." if paths[_FEW:] else "")
    can_be_typed = len(paths) <= _FEW and all(map(str.isprintable, paths))
    words = map(catalogue.as_argument, paths) if can_be_typed else ["--missing"]
    return [
        f"A background save of {local_time(save.label.time)} has {counted(len(lost), 'file')}"
        f" now missing, which no call accounts for: {names}",
        f"To get that back: {catalogue.command(catalogue.name(save), *words)}",
    ]


def older_versions(catalogue: Catalogue, chosen: Choice, paths: Sequence[str]) -> list[str]:
    """Return the line that points to earlier backups of one file."""
    if len(paths) != 1 or [step.item.path for step in chosen.steps] != list(paths):
        return []
    older = [each for each in catalogue.holding(paths[0]) if each.id < chosen.steps[0].backup.id]
    if not older:
        return []
    names = ", ".join(map(catalogue.name, older[:_FEW])) + (" and more" if older[_FEW:] else "")
    example = catalogue.command(catalogue.name(older[0]), catalogue.as_argument(paths[0]), "--diff")
    return [f"It is also in {names}. To look at one: {example}"]


def _worth_naming(changes: Sequence[Step]) -> list[Step]:
    """Leave out the folders that simply come back with their contents."""
    filled = {step.place.rpartition("/")[0] for step in changes if not step.is_gits()}
    return [
        step
        for step in changes
        if not (step.is_folder() and step.place in filled and step.difference == Difference.MISSING)
    ]


def _only_adds(step: Step) -> bool:
    return step.difference == Difference.MISSING and not step.obstacle


def _remarks(catalogue: Catalogue, step: Step, later: Sequence[Backup]) -> str:
    if step.is_gits():
        remark = git_items.remark(step.item, catalogue.settings.home)
        return f"  ({remark})" if remark else ""
    remarks = []
    if step.obstacle:
        remarks.append(f"removes {catalogue.short(step.obstacle)}, which is no longer a folder")
    elif step.difference == Difference.KIND and step.found:
        kinds = {stat.S_IFDIR: "folder, with all in it,", stat.S_IFLNK: "link"}
        kind = kinds.get(stat.S_IFMT(step.found.st_mode), "file")
        remarks.append(f"removes the {kind} that is there now")
    if later:
        names = ", ".join(map(catalogue.name, later[:_FEW])) + (", ..." if later[_FEW:] else "")
        remarks.append(f"changed later too, by {'entries' if later[1:] else 'entry'} {names}")
    return f"  ({'; '.join(remarks)})" if remarks else ""
