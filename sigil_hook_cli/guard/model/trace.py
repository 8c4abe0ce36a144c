"""What all the processes of one call share, and the variables that the first one is given."""

import functools
import posixpath
from collections.abc import Hashable, Mapping

from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.changed_files import ChangedFiles
from sigil_hook_cli.guard.model.effects import (
    Effect,
)
from sigil_hook_cli.guard.model.environment import Environment
from sigil_hook_cli.guard.model.text import (
    UNKNOWN,
    Assumed,
)

_HOME_FOLDERS = {
    "XDG_CACHE_HOME": "/.cache",
    "XDG_CONFIG_HOME": "/.config",
    "XDG_DATA_HOME": "/.local/share",
    "XDG_STATE_HOME": "/.local/state",
}


class Trace:
    """What all the processes of one call share."""

    def __init__(self, paths: Resolver, budget: Budget) -> None:
        self.paths = paths
        self.budget = budget
        self.environment = Environment(budget)
        self.files = ChangedFiles(budget)
        self.effects: list[Effect] = []
        self.problems: list[str] = []  # why some part could not be read
        # How the state differs if the program that ran last has failed.
        self.if_failed: dict[Hashable, Hashable] = {}


@functools.lru_cache(maxsize=8)
def first_variables(home: str, project: str, temp_folder: str) -> Mapping[str, str]:
    usual = {name: home + below for name, below in _HOME_FOLDERS.items()}
    usual |= dict.fromkeys(("USER", "LOGNAME"), posixpath.basename(home))
    usual |= {"SHELL": "/bin/sh", "TMPDIR": temp_folder, "CLAUDE_PROJECT_DIR": project}
    return {"HOME": home, "PATH": UNKNOWN} | {name: Assumed(text) for name, text in usual.items()}
