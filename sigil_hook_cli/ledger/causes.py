"""What to say when the ledger's file cannot be used."""

from sigil_hook_cli.core import database_faults as faults

FULL = f"{faults.FULL}. Free some space, or run `sigil-hook log prune --before 30d`"
CORRUPT = f"{faults.CORRUPT}. Run `sigil-hook log reset` in a terminal to set it aside"
WITH_REMEDY = {faults.FULL: FULL, faults.CORRUPT: CORRUPT}
