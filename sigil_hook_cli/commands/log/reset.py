import time

import click

from sigil_hook_cli.commands.display import need_terminal
from sigil_hook_cli.commands.log import shared
from sigil_hook_cli.ledger import chain, schema


@click.command("reset")
@shared.ledger_flags
def command() -> None:
    """Set a corrupt ledger aside and start a new chain, whose first entry says so.

    \b
    Example:
      sigil-hook log reset
    """
    need_terminal("Resetting the ledger")
    ledger = shared.the_ledger()
    if not ledger.exists():
        raise click.ClickException(f"There is no ledger at {ledger.path}.")
    click.echo(f"{ledger.path} will be kept under another name.")
    click.confirm("Counters start from zero and open holds are dropped. Go on?", abort=True)
    aside = schema.set_aside(ledger.path)
    with ledger.writing() as connection:
        chain.append(connection, time.time(), chain.EVENT, {"event": "reset", "set_aside": aside})
    click.echo(f"Started a new ledger. The old one is {aside}.")
