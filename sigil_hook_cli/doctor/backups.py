"""Checks that what a call destroys can be saved."""

from collections.abc import Iterator

from sigil_hook_cli.backups.store import Store
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.settings.load import Settings


def check_backups(settings: Settings) -> Iterator[Finding]:
    if not settings.backups.enabled:
        fix = f"Remove `enabled = false` under [backups] in {settings.path}."
        yield Finding.warning("Backups are off, so `sigil-hook undo` can bring nothing back.", fix)
        return
    store = Store(settings.state_dir)
    try:
        count, size = (len(store.backups()), store.size()) if store.exists() else (0, 0)
    except Denial as denial:
        problem = "The backups cannot be used, so a call that destroys anything is denied."
        yield Finding.failure(problem, denial.message)
        return
    limits = f"of {settings.backups.max_gb:g} GB, kept for {settings.backups.days:g} days"
    yield Finding.ok(f"Backups: {count:,} in {store.folder}, {size / 1e6:,.1f} MB {limits}.")
