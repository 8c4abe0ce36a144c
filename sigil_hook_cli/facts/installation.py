"""The Python environment that runs this program, and whether it serves any other."""

import os
import re
import sys

# pipx and uv keep one environment for each tool, and leave these files in it.
_RECEIPTS = ("pipx_metadata.json", "uv-receipt.toml")
_NOT_OTHER_PROGRAMS = {"sigil-hook-cli", "pip", "setuptools", "wheel"}


def virtual_environment() -> str | None:
    return sys.prefix if sys.prefix != sys.base_prefix else None


def serves_only_us() -> bool:
    """Return whether each installed package is ours, an installer, or needed by another."""
    if any(os.path.exists(f"{sys.prefix}/{name}") for name in _RECEIPTS):
        return True
    from importlib import metadata  # slow, and only a change to that environment gets here

    installed, needed = set(), set()
    for package in metadata.distributions():
        installed.add(_name_in(package.name or ""))
        needed |= {_name_in(line) for line in package.requires or () if "extra" not in line}
    return installed <= needed | _NOT_OTHER_PROGRAMS


def _name_in(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()
