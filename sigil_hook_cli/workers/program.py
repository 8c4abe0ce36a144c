"""The program as a process that stays: it must notice when the installed one is no longer it."""

import gc
import os
import sys

from sigil_hook_cli import wire
from sigil_hook_cli.calls.manifest import FOLDER as MANIFESTS


def settle_in() -> None:
    gc.freeze()  # spares every later collection the imported modules
    gc.set_threshold(50_000, 20, 20)  # a large input makes many objects, and no cycles


class Program:
    """Only what is loaded can be stale, so only that is looked at on each call."""

    def __init__(self) -> None:
        self._stamps = {
            f"{folder}/{name}": _stamp(f"{folder}/{name}")
            for root in (wire.PACKAGE, MANIFESTS)
            for folder, _, names in os.walk(root)
            for name in names
            if name.endswith((".py", ".toml"))
        }
        self._module_count = 0
        self._watched: list[tuple[bytes, int]] = []

    def has_changed(self) -> bool:
        if (count := len(sys.modules)) != self._module_count:
            loaded = {getattr(module, "__file__", None) for module in sys.modules.copy().values()}
            files = [file for file in self._stamps if file in loaded or file.endswith(".toml")]
            self._watched = [(os.fsencode(file), self._stamps[file]) for file in files]
            self._module_count = count
        try:
            return any(_stamp(file) != stamp for file, stamp in self._watched)
        except OSError:
            return True


def _stamp(file: str | bytes) -> int:
    # Unlike the time of modification, this one cannot be set back by an installer.
    return os.stat(file).st_ctime_ns
