"""What `install --scope project` and `--scope local` chose, for each project.

A scoped entry carries its own flags. But a host runs all of its entries, so the one for all
projects would go on denying what a project's entry allows. It finds that project's flags here.
The file is beside our scripts, which the guard protects, and never in a project.
"""

import functools
import json
import os
from typing import NamedTuple

from sigil_hook_cli.core.locations import script_folder
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.settings.file import invalid, read_file


class Scope(NamedTuple):
    """One scoped install that was given flags."""

    host: str
    name: str  # "project" or "local"
    folder: str
    is_inherited: bool  # if the folder is a repository's root, sessions below it get the entry too
    file: str  # the host's file that has the entry
    script: str  # what that entry starts
    flags: tuple[str, ...]  # with absolute paths


def scopes_path(home: str) -> str:
    return f"{script_folder(home)}/scopes.json"


def stored_scopes(home: str) -> tuple[Scope, ...]:
    path = scopes_path(home)
    if not os.access(path, os.F_OK):  # also in a container whose home folder is closed to us
        return ()
    try:
        return _parse(read_file(path))
    except FileNotFoundError:  # the last scope was uninstalled just now
        return ()
    except OSError as error:
        raise invalid(path, f"it cannot be read ({error.strerror})") from None
    except (ValueError, TypeError, KeyError):
        raise invalid(path, "it is damaged. Delete it, and repeat each scoped `install`") from None


@functools.lru_cache(maxsize=2)
def _parse(data: bytes) -> tuple[Scope, ...]:
    return tuple(Scope(**row | {"flags": tuple(row["flags"])}) for row in json.loads(data))


def flags_for(scopes: tuple[Scope, ...], host: str, project: str, home: str) -> tuple[str, ...]:
    """Return the flags for a session that was started in `project`. Later ones beat earlier."""
    folder = os.path.realpath(project)
    root = repository_of(folder, home)
    found = [
        scope
        for scope in scopes
        if scope.host == host
        and (scope.folder == folder or (scope.folder == root and scope.is_inherited))
        and _is_registered(scope)
    ]
    found.sort(key=lambda scope: (scope.name == "local", scope.folder == folder))
    return tuple(flag for scope in found for flag in scope.flags)


def repository_of(folder: str, home: str) -> str | None:
    return Resolver(folder, home, folder).repository_around(folder)


def _is_registered(scope: Scope) -> bool:
    """Tell whether the entry is still there: another project may have taken that folder since."""
    try:
        return os.path.basename(scope.script).encode() in read_file(scope.file)
    except OSError:
        return False
