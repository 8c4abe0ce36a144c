"""What the guard is told by the settings, and where its own files are."""

import os
import sys
from typing import NamedTuple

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


def installed_code() -> list[str]:
    return [PACKAGE, MANIFESTS, sys.executable, f"{os.path.dirname(sys.executable)}/sigil-hook"]
