"""Where our files are unless the settings say otherwise.

The folders are chosen here and not by a library, so that no upgrade of one moves them. On macOS,
some installs have their files under the XDG folders, so a file that is there is used there.
"""

import os
import sys
from collections.abc import Mapping

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial

APP = "sigil-hook"
LEDGER_FILE = "ledger.db"
RESERVE_FILE = "ledger.reserve"
KEY_FILE = "digest.key"
TOOL_NAMES_FOLDER = "mcp-tools"
BACKUP_FOLDER = "backups"
STAMP_FOLDER = "background-saves"
# All that we keep in a state folder. The operator's choice of folder may hold other things too.
STATE_FILES = (
    *(LEDGER_FILE, f"{LEDGER_FILE}-wal", f"{LEDGER_FILE}-shm"),
    *(RESERVE_FILE, KEY_FILE, TOOL_NAMES_FOLDER, BACKUP_FOLDER, STAMP_FOLDER),
)
_SETTINGS_FILE = "config.toml"

Env = Mapping[str, str]


def home_folder(env: Env | None = None) -> str:
    """Return HOME, or the account's home folder if that is not set at all."""
    home = (os.environ if env is None else env).get("HOME")
    if home is None:
        home, problem = os.path.expanduser("~"), "HOME is not set, and this user has no home folder"
    else:
        problem = "HOME is a relative path" if home else "HOME is empty"
    if not home.startswith("/"):
        fix = "Set HOME to the absolute path of a folder that you can write to."
        raise Denial(Code.CONFIG_MISSING, f"{problem}. {fix}")
    return os.path.normpath(home)


def config_folders(env: Env | None = None) -> list[str]:
    """Return each folder in which the default settings are looked for."""
    return _folders(env, "XDG_CONFIG_HOME", ".config")


def state_folders(env: Env | None = None) -> list[str]:
    """Return each folder in which the default ledger is looked for."""
    return _folders(env, "XDG_STATE_HOME", ".local/state")


def default_path(env: Env | None = None) -> str:
    return f"{_holding(_SETTINGS_FILE, config_folders(env), env)}/{_SETTINGS_FILE}"


def default_state_dir(env: Env | None = None) -> str:
    return _holding(LEDGER_FILE, state_folders(env), env)


def script_folder(home: str) -> str:
    """Return the folder for the scripts that hosts start.

    It is the same on macOS, whose own folder has a space, which older hosts split at.
    """
    return f"{home}/.local/share/{APP}"


def _folders(env: Env | None, variable: str, usual: str) -> list[str]:
    by_default = os.path.join(home_folder(env), usual, APP)
    named = (os.environ if env is None else env).get(variable, "")
    # XDG's specification says to ignore a relative path, which here would lead into the project.
    by_variable = [os.path.normpath(f"{named}/{APP}")] if named.startswith("/") else []
    if sys.platform == "darwin":
        # The last is for a host that is started from the Dock, without the shell's variables.
        return [*by_variable, _in_library(env), by_default]
    return by_variable or [by_default]


def _holding(name: str, folders: list[str], env: Env | None) -> str:
    """Return the first folder that has this file, or else the one in which to make it."""
    if len(folders) == 1:
        return folders[0]
    found = (folder for folder in folders if os.path.lexists(f"{folder}/{name}"))
    return next(found, _in_library(env))


def _in_library(env: Env | None) -> str:
    return os.path.join(home_folder(env), "Library/Application Support", APP)
