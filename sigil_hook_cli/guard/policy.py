"""What the guard is told by the settings, and where its own files are."""

import os
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from sigil_hook_cli.calls.manifest import FOLDER as MANIFESTS
from sigil_hook_cli.wire import PACKAGE


class GuardPolicy(NamedTuple):
    """It goes into each ledger entry, so that a replay guards the same places."""

    off: list[str]
    protect: list[str]  # may be read but not changed
    secret: list[str]  # neither
    permit: list[str]  # only self-protection and the Warrant apply there
    private: list[str]  # our settings, Warrant, keys, ledger and socket
    installed: list[str]  # our code, and the host's settings where they are not in the usual place
    # The globs of "protect", "secret", "permit" and "installed", each as a folder and a glob below
    # it. With no folder, a glob holds everywhere if it floats, and otherwise starts at the project.
    globs: Mapping[str, list[list[str]]] = {}

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value or key != "globs"}


def installed_code() -> list[str]:
    return [PACKAGE, MANIFESTS, sys.executable, f"{os.path.dirname(sys.executable)}/sigil-hook"]
