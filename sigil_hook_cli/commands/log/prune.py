import click

from sigil_hook_cli.commands.display import moment
from sigil_hook_cli.commands.log import shared
from sigil_hook_cli.commands.options import inert
from sigil_hook_cli.ledger import audit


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
        removed = audit.prune(ledger, before) if ledger.exists() else 0
    except audit.BrokenChain as fault:
        raise click.ClickException(
            f"{inert(str(fault))} Pruning would hide that, so nothing was removed. "
            "`sigil-hook log reset` sets the file aside."
        ) from None
    click.echo(f"Entries removed: {removed}")
