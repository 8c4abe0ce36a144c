"""The backups as a person sees them from their working folder, and the names that they go by."""

import contextlib
import os
import posixpath
import shlex
import sys
from functools import cached_property

import click

from sigil_hook_cli import wire
from sigil_hook_cli.backups.model import ON_DISK, Backup, Cause, Item, ItemKind
from sigil_hook_cli.backups.repositories import git_items
from sigil_hook_cli.backups.restoring import choice
from sigil_hook_cli.backups.restoring.comparison import Comparison
from sigil_hook_cli.backups.store import store_in
from sigil_hook_cli.commands.options import invocation
from sigil_hook_cli.facts.paths import is_within, normalize
from sigil_hook_cli.settings.load import load_settings


class Catalogue:
    def __init__(self, *, is_everywhere: bool) -> None:
        self.is_everywhere = is_everywhere
        self.folder, self.is_folder_gone = _working_folder()
        self.settings = load_settings(invocation())
        self.store = store_in(self.settings.state_dir)
        self.disk = Comparison(self.store, self.settings.home)
        self.backups = self.store.backups() if self.store.exists() else []
        self._home = os.path.realpath(self.settings.home)
        self._by_id = {backup.id: backup for backup in self.backups}
        # `log reset` starts the numbers again, and then a number means its newest backup.
        self._by_entry = {backup.entry: backup for backup in reversed(self.backups)}

    @cached_property
    def here(self) -> list[Backup]:
        if self.is_everywhere or not self.backups:
            return self.backups
        return choice.backups_here(self.store, self.backups, self.folder, self.settings.home)

    def name(self, backup: Backup) -> str:
        has_number = backup.entry is not None and self._by_entry[backup.entry].id == backup.id
        return str(backup.entry) if has_number else f"b{backup.id}"

    def named(self, name: str) -> Backup:
        is_id = name.startswith("b")
        backup = self._by_id.get(int(name[1:])) if is_id else self._by_entry.get(int(name))
        if backup:
            return backup
        problem = f"There is no backup {name}." if is_id else f"Entry {name} has no backup."
        raise click.ClickException(
            f"{problem} `{self.command()}` lists those that are kept."
            f" If you mean a file of that name, give it as ./{name}"
        )

    def holding(self, path: str) -> list[Backup]:
        found = self.store.holding(path) if self.backups else []
        return [self._by_id[each] for each in found if each in self._by_id]

    def absolute(self, typed: str) -> str:
        return posixpath.join(self.folder, os.path.expanduser(typed))

    def saved_path(self, typed: str) -> str:
        """Return the path under which a file is saved. A link on the way may be old or new."""
        path = self.absolute(typed)
        above, name = posixpath.split(path.rstrip("/") or "/")
        forms = [normalize(f"{os.path.realpath(above)}/{name}"), os.path.realpath(path)]
        return next((form for form in [*forms, normalize(path)] if self.holding(form)), forms[0])

    def behind_link(self, path: str) -> str:
        """Return a link's target if the link is as it was saved: then the loss lies behind it."""
        target = os.path.realpath(path)
        if not os.path.islink(path) or not self.holding(target):
            return path
        return path if choice.newest_version(self.disk, self.holding(path), path) else target

    def short(self, path: str) -> str:
        """Return a path as one would type it here."""
        if is_within(path, self.folder) and self.folder != "/":
            return path[len(self.folder) + 1 :] or "."
        if is_within(path, self._home) and self._home != "/":
            return "~" + path[len(self._home) :]
        return path

    def describe(self, item: Item, place: str = "") -> str:
        if item.kind not in ON_DISK:
            return git_items.describe(item)
        return self.short(place or item.path) + ("/" if item.kind == ItemKind.FOLDER else "")

    def as_argument(self, path: str) -> str:
        """Return a path in a form that cannot be taken for an entry, an option or a home."""
        short = self.short(path)
        is_plain = "." in short and not short.startswith(("-", "~"))
        if not is_within(path, self.folder) or self.folder == "/":
            return path
        return short if is_plain else f"./{short}"

    def command(self, *words: str) -> str:
        """Return a command to type next, with the flags that chose this store."""
        flags = []
        for flag in ("--config", "--state-dir"):
            if value := wire.flag_value(sys.argv, flag):
                flags += [flag, value]
        return shlex.join(["sigil-hook", "undo", *words, *flags])


def call_of(backup: Backup) -> str:
    return "(background save)" if backup.label.cause == Cause.BACKGROUND else backup.label.call


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size_of(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 999.5:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:,.1f} GB"


def _working_folder() -> tuple[str, bool]:
    """Return the real working folder, and whether it was deleted: then only the shell knows it."""
    with contextlib.suppress(FileNotFoundError):
        return os.getcwd(), False
    remembered = os.environ.get("PWD", "")
    folder = nearest = os.path.realpath(remembered) if remembered.startswith("/") else "/"
    while not os.path.isdir(nearest):
        nearest = posixpath.dirname(nearest)
    os.chdir(nearest)  # where the project's registration of the hook is found
    return folder, True
