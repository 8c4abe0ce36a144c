"""Where our files are unless the settings say otherwise."""

import os

import platformdirs

APP = "sigil-hook"
LEDGER_FILES = ("ledger.db", "ledger.db-wal", "ledger.db-shm")


def default_path() -> str:
    return os.path.join(platformdirs.user_config_dir(APP), "config.toml")


def default_state_dir() -> str:
    return platformdirs.user_state_dir(APP)


def script_folder(home: str) -> str:
    """Return the folder for the scripts that hosts start.

    It is not platformdirs' data folder: on macOS that has a space, which older hosts split at.
    """
    return f"{home}/.local/share/{APP}"
