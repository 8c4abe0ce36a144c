"""What the guard is told by the settings, and where its own files are."""

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

from sigil_hook_cli.calls.manifest import FOLDER as MANIFESTS
from sigil_hook_cli.wire import PACKAGE

FAMILIES = ("deletion", "git", "secrets", "downloads", "persistence", "infrastructure")
# By the variable that moves it: a host's usual folder, and what in it can switch hooks off.
_HOST_FOLDERS = {
    "CLAUDE_CONFIG_DIR": (
        ".claude",
        "settings.json .claude.json plugins/cache plugins/marketplaces "
        "plugins/installed_plugins.json plugins/known_marketplaces.json",
    ),
    "CODEX_HOME": (".codex", "config.toml hooks.json"),
    "HERMES_HOME": (".hermes", "config.yaml .env active_profile shell-hooks-allowlist.json"),
    "OPENCLAW_STATE_DIR": (".openclaw", "openclaw.json .env"),
}


class GuardPolicy(NamedTuple):
    """It goes into each ledger entry, so that a replay guards the same places."""

    off: list[str]
    protect: list[str]  # may be read but not changed
    secret: list[str]  # neither
    permit: list[str]  # only self-protection and the Warrant apply there
    private: list[str]  # our settings, Warrant, keys, ledger and socket
    installed: list[str]  # our code, and the host's settings where they are not in the usual place


def in_home_folder(home: str) -> list[str]:
    usual = [
        f"{folder}/{name}" for folder, names in _HOST_FOLDERS.values() for name in names.split()
    ]
    return [f"{home}/{name}" for name in (".claude.json", *usual)]


def in_moved_folders(env: Mapping[str, str]) -> list[str]:
    return [
        f"{env[variable]}/{name}"
        for variable, (_, names) in _HOST_FOLDERS.items()
        if env.get(variable)
        for name in names.split()
    ]


def installed_code() -> list[str]:
    return [PACKAGE, MANIFESTS, sys.executable, f"{os.path.dirname(sys.executable)}/sigil-hook"]
