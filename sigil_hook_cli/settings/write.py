"""Creating a settings file, or setting some of its keys. Comments and other keys stay."""

import fcntl
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from sigil_hook_cli.core.atomic_write import replace_file
from sigil_hook_cli.settings.load import STARTER_WARRANT
from sigil_hook_cli.settings.scopes import Scope, scopes_path, stored_scopes

WARRANT_NAME = "warranty.md"
_NEW_FILE = """\
# Settings for sigil-hook. An edit applies to the next call; `sigil-hook doctor` checks it.

# Who decides: "local" (the Warrant on this machine) or "sign" (Sigil Sign).
authority = "local"
"""


def set_keys(path: Path, values: Mapping[str, Any]) -> bool:
    """Store values, given by dotted key, in a settings file. Return whether anything changed."""
    before = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    document: Any = tomlkit.parse(before or _NEW_FILE)
    for key, value in values.items():
        table_name, _, name = key.rpartition(".")
        table = document.setdefault(table_name, tomlkit.table()) if table_name else document
        if table.get(name) != value:
            table[name] = value
    after = tomlkit.dumps(document)
    if after != before:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(path, after.encode(), mode=0o600 if "sign.api_key" in values else None)
    elif "sign.api_key" in values:
        path.chmod(0o600)
    return after != before


def copy_starter(beside: Path) -> Path:
    """Make an editable copy of the starter Warrant. One that is already there is kept."""
    warrant = beside.with_name(WARRANT_NAME)
    if not warrant.exists():
        warrant.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(warrant, Path(STARTER_WARRANT).read_bytes())
    return warrant


def store_scope(home: str, script: Path, scope: Scope | None) -> bool:
    """Replace or remove the scope whose entry starts this script. Return whether it changed."""
    path = Path(scopes_path(home))
    if not path.parent.is_dir():  # without a script there is no entry
        return False
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # installs in several projects may run at once
        before = stored_scopes(home)
        after = [each for each in before if each.script != str(script)] + ([scope] if scope else [])
        if not after:
            path.unlink(missing_ok=True)
        elif set(after) != set(before):
            replace_file(path, json.dumps([each._asdict() for each in after], indent=2).encode())
        return set(after) != set(before)
    finally:
        os.close(folder)
