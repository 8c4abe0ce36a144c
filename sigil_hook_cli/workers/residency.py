"""Starting, finding and stopping residents. Each holds a lock file beside its socket."""

import contextlib
import fcntl
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from typing import NamedTuple

from sigil_hook_cli import wire
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.isolated import isolated_python

_STOP_SECONDS = 2


class Running(NamedTuple):
    pid: int
    socket: str
    settings: str
    program: str


def start(invocation: Invocation, settings_path: str) -> None:
    """Start the resident for this install and settings file, unless there is one."""
    env = dict(invocation.env)
    folder = wire.socket_folder(env)
    if folder is None or not wire.is_trusted(os.geteuid()):
        return
    os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.stat(folder).st_uid != os.geteuid():
        return
    os.chmod(folder, 0o700)
    socket = f"{folder}/{wire.socket_name(invocation.arguments, env, invocation.cwd)}"
    lock = os.open(socket + ".lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        # The resident inherits the lock, so a crowd of first calls starts only one.
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.ftruncate(lock, 0)
        # It serves other projects later, so nothing of this one's environment may reach it.
        clean = {name: env[name] for name in wire.FOLDER_VARIABLES if name in env}
        command = [*isolated_python("workers.resident"), socket]
        quiet = subprocess.DEVNULL
        resident = subprocess.Popen(
            command, stdin=lock, stdout=quiet, stderr=quiet, env=clean, start_new_session=True
        )
        os.write(lock, os.fsencode("\0".join([str(resident.pid), settings_path, wire.PACKAGE])))
    finally:
        os.close(lock)


def running(env: dict[str, str]) -> Iterator[Running]:
    folder = wire.socket_folder(env)
    names = os.listdir(folder) if folder and os.path.isdir(folder) else []
    for lock in sorted(f"{folder}/{name}" for name in names if name.endswith(".lock")):
        if record := _holder(lock):
            pid, settings, program = record.split("\0")
            yield Running(int(pid), lock.removesuffix(".lock"), settings, program)


def stop(resident: Running) -> None:
    """Ask it to finish its calls and go; kill it if it does not."""
    for request in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.kill(resident.pid, request)
        patience = time.monotonic() + _STOP_SECONDS
        while time.monotonic() < patience:
            if not (_holder(resident.socket + ".lock") or "").startswith(f"{resident.pid}\0"):
                return
            time.sleep(0.01)


def _holder(lock: str) -> str | None:
    """Return what the lock file says of its resident, if that one is alive."""
    with open(lock, "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return os.fsdecode(file.read())
    return None
