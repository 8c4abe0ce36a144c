"""Lets a process that stays notice when the installed code is no longer the code that it runs."""

import gc
import importlib
import os
import threading
import time

from sigil_hook_cli import wire
from sigil_hook_cli.calls.manifest import FOLDER as MANIFESTS
from sigil_hook_cli.guard.programs.table import MODULES
from sigil_hook_cli.workers.watch import Watch

FOR_THE_HOOK = (
    *("guard.languages.known", "guard.languages.shell.reader", "guard.languages.python.reader"),
    *(f"guard.programs.{module}" for module in MODULES.split()),
    *("formats.urls", "formats.commit", "undoable", "backups.repositories.git_plan"),
)


def settle_in(*modules: str) -> None:
    """Prepare a process that stays: import `modules` now, so that no call has to wait for them."""
    for name in modules:
        importlib.import_module(f"sigil_hook_cli.{name}")
    gc.freeze()  # spares every later collection the imported modules
    gc.set_threshold(50_000, 20, 20)  # a large input makes many objects, and no cycles


class InstalledCode:
    def __init__(self) -> None:
        files = [
            f"{folder}/{name}"
            for root in (wire.PACKAGE, MANIFESTS)
            for folder, _, names in os.walk(root)
            for name in names
            if name.endswith((".py", ".toml"))
        ]
        self._watch = Watch({os.path.dirname(file) for file in files})
        self._stamps = {file: _stamp(file) for file in files}
        # What changed while we were starting may have been imported before it did.
        start_up = range(wire.IMPORTED_AT, time.time_ns())
        self._has_changed = any((stamp or 0) in start_up for stamp in self._stamps.values())
        self._lock = threading.Lock()

    def has_changed(self) -> bool:
        with self._lock:
            # One file is always looked at: the watch cannot see a folder above ours replaced.
            files = self._stamps if self._watch.has_seen_something() else [wire.__file__]
            self._has_changed |= any(_stamp(file) != self._stamps[file] for file in files)
            return self._has_changed


def _stamp(file: str) -> int | None:
    try:
        # Unlike the time of modification, this one cannot be set back by an installer.
        return os.stat(file).st_ctime_ns
    except OSError:
        return None
