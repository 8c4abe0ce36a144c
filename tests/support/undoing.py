"""For the tests of `undo`: calls that really run once the hook allows them, and trees on disk."""

import os
import stat
import subprocess
import time

from sigil_hook_cli.backups.model import Cause, Label, Plan, Wanted
from sigil_hook_cli.backups.store import store_in
from sigil_hook_cli.settings.load import BackupSettings


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def call(user, command, *flags):
    denial = user.hook(user.bash(command), *flags)
    assert denial is None, (command, denial)
    subprocess.run(["bash", "-c", command], cwd=user.project, env=user.env, capture_output=True)


def undo(user, *arguments, status=0, **options):
    """Run `undo`, and return all that it printed."""
    result = user.run("undo", *arguments, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def save(user, *names, cause=Cause.BACKGROUND):
    """Save files as a background save does, with no worker to wait for."""
    label = Label(cause, time.time(), str(user.project))
    plan = Plan([Wanted(str(user.project / name)) for name in names])
    return store_in(str(user.ledger.parent)).save(label, plan, BackupSettings())


def tree(top, *, times=True):
    """By relative path: each thing's mode, its content or target, and its time."""
    found = {}
    for folder, folders, names in os.walk(top):
        for path in (os.path.join(folder, name) for name in folders + names):
            status, content = os.lstat(path), None
            if stat.S_ISLNK(status.st_mode):
                content = os.readlink(path)
            elif stat.S_ISREG(status.st_mode):
                with open(path, "rb") as file:
                    content = file.read()
            when = status.st_mtime_ns if times else None
            found[os.path.relpath(path, top)] = (status.st_mode, content, when)
    return found
