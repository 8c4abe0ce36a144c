"""Finds the hosts' folders, so that no list of hosts has to be kept.

A folder is named after its host, with underscores for hyphens. Each module in it is imported only
when it is asked for, so a call never loads another host's payload or any host's installer.
"""

import importlib
import os
from types import ModuleType

_HERE = os.path.dirname(__file__)


def names_with(module: str) -> list[str]:
    """Return the names of the hosts whose folders have this module, in alphabetical order."""
    folders = [name for name in os.listdir(_HERE) if "." not in name]
    found = [name for name in folders if os.path.isfile(f"{_HERE}/{name}/{module}.py")]
    return sorted(name.replace("_", "-") for name in found)


def import_from(host: str, module: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{host.replace('-', '_')}.{module}")
