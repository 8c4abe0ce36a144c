"""Times the backup store alone, in a process that stays: python -m benchmarks.store"""

import os
import resource
import statistics
import tempfile
import time
from pathlib import Path

from sigil_hook_cli.backups.model import Cause, Item, ItemKind, Label, Plan, Ready, Wanted
from sigil_hook_cli.backups.store import Store
from sigil_hook_cli.settings.load import BackupSettings


def timed(store, paths):
    plan = Plan([Wanted(str(path)) for path in paths])
    began = time.perf_counter()
    backup = store.save(Label(Cause.CALL, time.time(), "/p", "s", "rm"), plan, BackupSettings())
    store.set_entry(backup, 1)
    return (time.perf_counter() - began) * 1000


def files(folder, count, size):
    paths = [folder / f"file-{number}" for number in range(count)]
    for path in paths:
        with path.open("wb") as file:
            for done in range(0, size, 2**20):
                file.write(os.urandom(min(2**20, size - done)))
    return paths


def report(store, folder, name, count, size, rounds):
    times = sorted(timed(store, files(folder, count, size)) for _ in range(rounds))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    figures = f"median {statistics.median(times):.2f}, mean {statistics.mean(times):.2f}"
    print(f"{name}: {figures}, worst {times[-1]:.2f} ms; peak memory {peak} MB", flush=True)


def small_saves(store, folder, suffix=""):
    report(store, folder, f"One file of 20 kB{suffix}", 1, 20_000, 500)
    report(store, folder, f"1,000 files of 1 kB{suffix}", 1000, 1000, 7)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store = Store(name)
        small_saves(store, folder)
        report(store, folder, "One file of 500 MB", 1, 500_000_000, 1)
        report(store, folder, "1,800 files of 280 kB", 1800, 280_000, 1)
        report(store, folder, "20,000 files of 25 kB", 20_000, 25_000, 1)
        store = Store(f"{name}/many")
        for number in range(100_000):
            ready = Ready(Item(ItemKind.FILE, f"/p/{number % 997}"), b"%d" % number)
            label = Label(Cause.CALL, time.time(), "/p")
            store.save(label, Plan(ready=[ready]), BackupSettings())
        small_saves(store, folder, ", among 100,000 backups")


if __name__ == "__main__":
    main()
