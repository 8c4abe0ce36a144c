"""Notices that the installed program is no longer the one that is running."""

import os

from sigil_hook_cli import wire


class Program:
    def __init__(self) -> None:
        checkout_manifests = f"{os.path.dirname(wire.PACKAGE)}/manifests"
        self._files = [
            os.fsencode(f"{folder}/{name}")
            for root in (wire.PACKAGE, checkout_manifests)
            for folder, _, names in os.walk(root)
            for name in names
            if name.endswith((".py", ".toml"))
        ]
        self._stamps = self._read_stamps()

    def has_changed(self) -> bool:
        try:
            return self._read_stamps() != self._stamps
        except OSError:
            return True

    def _read_stamps(self) -> list[int]:
        # Unlike the time of modification, this one cannot be set back by an installer.
        return [os.stat(file).st_ctime_ns for file in self._files]
