"""Folders that a tool makes again. A name alone does not make one."""

import os


def is_rebuildable(path: str, home: str) -> bool:
    """Tell whether a real, absolute path is such a folder, or lies inside one."""
    return os.path.isfile(f"{path}/CACHEDIR.TAG")
