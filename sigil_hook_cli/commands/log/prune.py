import click

from sigil_hook_cli.commands.display import moment
from sigil_hook_cli.commands.log import shared
from sigil_hook_cli.commands.options import inert
from sigil_hook_cli.ledger import prune


@click.command("prune")
@click.option("--before", type=moment, required=True, help="Such as 90d or 2027-01-31.")
@shared.ledger_flags
def command(before: float) -> None:
    """Remove old entries. What remains still verifies; counters and open holds stay.

    \b
    Example:
      sigil-hook log prune --before 90d
    """
    ledger = shared.the_ledger()
    try:
        pruned = prune.prune(ledger, before) if ledger.exists() else prune.Pruned(0, True)
    except prune.BrokenChain as fault:
        raise click.ClickException(
            f"{inert(str(fault))} Pruning would hide that, so nothing was removed. "
            "`sigil-hook log reset` sets the file aside."
        ) from None
    click.echo(f"Entries removed: {pruned.entries}")
    if not pruned.is_erased:
        raise click.ClickException(
            "Their text is still in the files, because another program is reading the ledger or "
            "the disk is full. Close that program or free some space, and prune again."
        )
