"""The shell script that a host starts. It blocks the call when Python cannot.

A bare interpreter will not do as the command: a host too old for `args` would start it with none,
and it would read the payload as a program and exit 0.
"""

import hashlib
import os
import re
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path

from sigil_hook_cli import wire
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.isolated import isolated_python
from sigil_hook_cli.core.locations import home_folder, script_folder
from sigil_hook_cli.core.messages import reason
from sigil_hook_cli.core.verdicts import Denial

DenyOutput = Callable[[Denial], bytes]  # gives a denial in the host's own form

_NAME = re.compile(r"sigil-hook-[a-z-]+-[0-9a-f]{8}")
_CANNOT_START = Denial(
    Code.CONFIG_MISSING,
    "sigil-hook could not start: Python or the package is gone or broken. "
    "Install it again, then run `sigil-hook install`.",
)


def script_path(host: str, registered_in: Path | None, folder: Path | None = None) -> Path:
    """Return where a registration's script goes. Each has its own, and is removed with it."""
    digest = hashlib.sha256(os.fsencode(registered_in or "")).hexdigest()
    return (folder or Path(script_folder(home_folder()))) / f"sigil-hook-{host}-{digest[:8]}"


def is_our_script(path: str) -> bool:
    return os.path.isabs(path) and _NAME.fullmatch(os.path.basename(path)) is not None


def runs_with(script: Path, arguments: list[str]) -> bool:
    """Tell whether `install` wrote this script for just these arguments."""
    line = os.fsencode(f" set -- {shlex.join(arguments)}\n")
    return script.is_file() and line in script.read_bytes()


def pinned_in(script: str) -> dict[str, str]:
    """Return the folders that one of our scripts fixes, which may not be those of this shell."""
    try:
        text = os.fsdecode(Path(script).read_bytes()) if is_our_script(script) else ""
        line = re.search(r"(?m)^export (.*)$", text)
        pairs = [word.partition("=") for word in shlex.split(line[1])] if line else []
    except (OSError, ValueError):
        return {}
    return {name: value for name, _, value in pairs if name in wire.FOLDER_VARIABLES}


def installed_script(deny_output: DenyOutput, arguments: list[str], *, for_this_user: bool) -> str:
    # A repository can set a hook's environment, and these choose the ledger and the resident.
    env = os.environ | {"HOME": os.environ.get("HOME") or home_folder()}
    pinned = [f"{name}={shlex.quote(env.get(name, ''))}" for name in wire.FOLDER_VARIABLES]
    lines = [
        *opening_lines("install", shlex.join(arguments)),
        *([f"export {' '.join(pinned)}"] if for_this_user else []),
        f'{shlex.join(isolated_python("launcher", "-S"))} "$@" && exit 0',
        *denying_lines(deny_output, _CANNOT_START),
    ]
    return "\n".join(lines) + "\n"


def opening_lines(command: str, arguments: str, *, portable: bool = False) -> list[str]:
    # Where sh is bash, -p keeps it from taking options and functions from the environment.
    # A shell that lacks -p exits 2, which blocks; so a script for this machine asks first.
    probe = ["/bin/sh", "-p", "-c", ":"]
    takes_p = portable or subprocess.run(probe, capture_output=True).returncode == 0
    return [
        "#!/bin/sh -p" if takes_p else "#!/bin/sh",
        f"# Written by `sigil-hook {command}`. An older host passes no arguments.",
        f"[ $# -gt 0 ] || set -- {arguments}",
    ]


def denying_lines(deny_output: DenyOutput, denial: Denial) -> list[str]:
    """Return shell lines that deny in every way that a host may heed: stdout, stderr and status."""
    return [
        f"printf '%s' {shlex.quote(deny_output(denial).decode().strip())}",
        f"printf '%s\\n' {shlex.quote(reason(denial))} >&2",
        "exit 2",
    ]
