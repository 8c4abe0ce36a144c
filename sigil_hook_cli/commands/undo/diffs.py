"""`undo --diff`: from what is on the disk (-) to what undo would put there (+)."""

import difflib
import os
import re
import stat
from collections.abc import Iterator

import click

from sigil_hook_cli.backups.model import ItemKind
from sigil_hook_cli.backups.restoring import choice
from sigil_hook_cli.backups.restoring.comparison import Difference, Step
from sigil_hook_cli.backups.store import Damaged
from sigil_hook_cli.commands.options import inert
from sigil_hook_cli.commands.undo import report
from sigil_hook_cli.commands.undo.catalogue import Catalogue, size_of

_MAX_BYTES = 2_000_000
_MAX_PAIRS = 4000 * 4000  # of lines: difflib's time grows with their product
_CONTEXT = 3
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def echo_diffs(catalogue: Catalogue, chosen: choice.Choice) -> None:
    changes = sorted(filter(Step.matters, chosen.steps), key=lambda x: (-x.backup.id, x.place))
    if not changes:
        report.say(f"No difference: {chosen.why_nothing}.")
    later = choice.changed_later(catalogue.disk, catalogue.backups, changes)
    colour = False if os.environ.get("NO_COLOR") else None  # None leaves it to the terminal
    backup, has_failed = None, False
    for step in changes:
        if step.backup != backup:
            backup = step.backup
            report.say(report.heading(catalogue, backup))
        name = catalogue.describe(step.item, step.place)
        if step.place in later and not step.is_gits():
            entries = ", ".join(map(catalogue.name, later[step.place]))
            report.say(f"Changed later too, by {entries}: {name}")
        try:
            click.echo("\n".join(_lines(catalogue, step, inert(name))), color=colour)
        except (Damaged, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            cause = error.strerror if isinstance(error, OSError) else "its saved copy is damaged"
            report.note(f"Cannot be shown: {name}: {cause}.")
            has_failed = True
    if has_failed:
        raise click.exceptions.Exit(1)


def _lines(catalogue: Catalogue, step: Step, name: str) -> Iterator[str]:
    item, found = step.item, step.found
    if step.is_gits():
        yield click.style(f"Puts back {name}", bold=True)
        return
    yield click.style(f"--- {name} (now: {_now(step)})", bold=True)
    saved = _summary(item.kind, item.mode, item.size, item.text)
    yield click.style(f"+++ {name} (saved: {saved})", bold=True)
    if item.kind != ItemKind.FILE or step.difference == Difference.MODE:
        return
    is_file = found is not None and stat.S_ISREG(found.st_mode)
    if max(item.size, found.st_size if found and is_file else 0) > _MAX_BYTES:
        yield "Too large to show. --to DIR gives a copy to compare."
        return
    old, new = _read(step.place) if is_file else b"", b"".join(catalogue.store.chunks(item))
    if b"\0" in old or b"\0" in new:
        yield "Binary, so not shown. --to DIR gives a copy to compare."
        return
    for line in _hunks(_split(old), _split(new)):
        text = "\t".join(map(inert, line.removesuffix("\n").split("\t")))
        yield click.style(text, fg=_COLOURS[line[0]]) if line[0] in _COLOURS else text
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"


def _now(step: Step) -> str:
    if step.found is None:
        return "missing"
    mode = step.found.st_mode
    if stat.S_ISLNK(mode):
        return _summary(ItemKind.LINK, mode, 0, os.readlink(step.place))
    if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
        return "a special file"
    kind = ItemKind.FOLDER if stat.S_ISDIR(mode) else ItemKind.FILE
    return _summary(kind, stat.S_IMODE(mode), step.found.st_size, "")


def _summary(kind: ItemKind, mode: int, size: int, target: str) -> str:
    if kind == ItemKind.LINK:
        return f"a link to {inert(target)}"
    return f"{'a folder' if kind == ItemKind.FOLDER else size_of(size)}, mode {mode:03o}"


def _read(path: str) -> bytes:
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        return file.read(_MAX_BYTES)


def _split(data: bytes) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", data.decode(errors="backslashreplace"))


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    """Yield a unified diff. Only the part between the common start and end is compared."""
    start = _common(old, new)
    end = _common(old[start:][::-1], new[start:][::-1])
    start, end = max(start - _CONTEXT, 0), max(end - _CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) > _MAX_PAIRS:
        yield f"@@ -{start + 1},{len(old)} +{start + 1},{len(new)} @@\n"
        yield from (f"-{line}" for line in old)
        yield from (f"+{line}" for line in new)
        return
    for line in list(difflib.unified_diff(old, new, n=_CONTEXT))[2:]:
        if line.startswith("@"):
            yield re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + start), line)
        else:
            yield line


def _common(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(old), len(new)))
