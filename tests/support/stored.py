"""Saves files in a store, and reads them back."""

import os
import random
import sys
import time

from sigil_hook_cli.backups.model import Cause, Label, Plan, Wanted
from sigil_hook_cli.backups.store import Store
from sigil_hook_cli.settings.load import BackupSettings

LARGE = 300_000  # bytes that get a file of their own


def save(store, *paths, hours=0, cause=Cause.CALL, required=True, deadline=1e99, **settings):
    """Save as if that many hours ago."""
    label = Label(cause, time.time() - hours * 3600, "/project", "session", "rm")
    plan = Plan([Wanted(str(path), required) for path in paths])
    return store.save(label, plan, BackupSettings(**settings), deadline)


def contents(store, backup):
    files = (item for item in store.items(backup) if item.kind == "file")
    return {os.path.basename(item.path): b"".join(store.chunks(item)) for item in files}


def ids(store):
    return [backup.id for backup in store.backups()]


def seeded_files(seed):
    chance = random.Random(seed)
    sizes = [chance.choice([10, 20_000, 200_000, LARGE]) for _ in range(5)]
    return {"seed": b"%d" % seed} | {f"{n}": chance.randbytes(x) for n, x in enumerate(sizes)}


def save_for_ever(state, folder, seed, report):
    """Save old backups, which the next ones evict, and report the recent ones, which must stay."""
    store = Store(state)
    for number in range(seed, sys.maxsize):
        files = seeded_files(number // 2)  # so that backups share contents
        for name, data in files.items():
            (folder / name).write_bytes(data)
        is_recent = number % 7 == 0
        paths = [folder / name for name in files]
        backup = save(store, *paths, hours=0 if is_recent else 2, max_gb=0.002)
        if is_recent:
            os.write(report, b"%d\n" % backup)
