"""Finds the flags that the hook is registered with here, so that a command sees what it sees."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sigil_hook_cli import wire
from sigil_hook_cli.core.flags import Invocation, read_flags
from sigil_hook_cli.core.locations import home_folder
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.doctor.as_hook import as_hook
from sigil_hook_cli.hosts.installers import INSTALLERS
from sigil_hook_cli.registration.installer import Installer, Registered
from sigil_hook_cli.settings.scopes import repository_of


class InForce(NamedTuple):
    """One way in which calls are judged here."""

    invocation: Invocation
    registered: Registered | None = None  # None if only the command's own flags count


def in_force(given: Invocation) -> list[InForce]:
    """Return each registration for this folder, narrowest first, under the command's own flags.

    With --config, or with nothing registered, there is just the command's own invocation.
    """
    flags = read_flags(given.arguments)
    if "--config" in flags:
        return [InForce(given._replace(follows_scopes=False))]
    for host in sorted(INSTALLERS.values(), key=lambda host: host.name != wire.DEFAULT_HOST):
        folder = _project_folder(host)
        found = [
            InForce(as_hook(host, each, given, folder, flags), each)
            for each in _registrations(host, folder)
            if flags.get("--host") in (None, _host_of(each))
        ]
        if found:
            return found
    return [InForce(given)]


def _host_of(registered: Registered) -> str:
    return wire.flag_value(registered.flags, "--host") or wire.DEFAULT_HOST


def _project_folder(host: Installer) -> Path:
    """Return the nearest folder in this repository that has an entry, else the present one."""
    here, home = Path(wire.working_folder()), home_folder()
    root = repository_of(str(here), home)
    for folder in (here, *here.parents):
        if folder == Path(home):
            break
        files = [host.file_in(folder, scope) for scope in host.scopes if scope != "user"]
        if any(_entries(host, files)):
            return folder
        if str(folder) == root:
            break
    return here


def _registrations(host: Installer, folder: Path) -> list[Registered]:
    is_here = str(folder) == wire.working_folder()  # which may be gone, or closed to us
    with contextlib.nullcontext() if is_here else contextlib.chdir(folder):
        scoped = host.project_files()
        files = dict.fromkeys([*reversed(scoped), *host.files_to_check()])
        found = list(_entries(host, list(files)))
        with contextlib.suppress(Denial):
            found += [each for each in host.other_registrations() if each.is_enabled]
    # An entry that a repository may have written comes last, so it cannot hide the ledger.
    return sorted(found, key=lambda each: not each.command)


def _entries(host: Installer, files: list[Path]) -> Iterator[Registered]:
    for path in filter(os.path.isfile, files):
        with contextlib.suppress(Denial):  # the host ignores a broken file too; `doctor` names it
            yield from host.registered_in(host.open(path))
