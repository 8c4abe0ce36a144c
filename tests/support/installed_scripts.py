"""The shell scripts that are installed on this machine. They are read, and never run."""

import os
import re
import subprocess
from pathlib import Path

from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.reading import read_code
from tests.support.guarded import HOME, PROJECT

FOLDERS = ("/etc", "/usr", "/var/lib/dpkg/info")
SCRIPT_SUFFIXES = ("", ".sh", ".bash", ".preinst", ".postinst", ".prerm", ".postrm", ".sample")


def installed_scripts():
    """The text of each different script that `bash -n` accepts, by its path."""
    found = {}
    for top in FOLDERS:
        for folder, _, names in os.walk(top):
            for path in (Path(folder, name) for name in names):
                if path.suffix in SCRIPT_SUFFIXES and (text := _script_in(path)):
                    found.setdefault(text, path)
    return {path: text for text, path in found.items() if _is_valid(path)}


def problems_in(text):
    """Why the guard could not read all of `text`, given as a call with unknown arguments."""
    paths = Resolver(PROJECT, HOME, PROJECT, facts={})
    return read_code("shell", text, paths, Budget(len(text)), PROJECT).problems


def _script_in(path):
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        start = file.read(80)
        is_script = re.match(rb"#! ?\S*(/env +|/)(ba|da)?sh\b", start) or path.suffix == ".sh"
        data = start + file.read() if is_script else b""
    return None if b"\0" in data else data.decode(errors="replace")


def _is_valid(path):
    return subprocess.run(["bash", "-n", path], capture_output=True).returncode == 0
