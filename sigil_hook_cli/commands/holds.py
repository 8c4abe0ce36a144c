import time

import click

from sigil_hook_cli.calls.model import gist
from sigil_hook_cli.commands.display import echo_fields, local_time, need_terminal
from sigil_hook_cli.commands.log.shared import echo_columns, ledger_flags, the_ledger
from sigil_hook_cli.commands.options import echo_json, json_option
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import LOCAL_HOLD_PREFIX
from sigil_hook_cli.ledger import chain, holds
from sigil_hook_cli.ledger.hold import APPROVED, DENIED, PENDING, Hold
from sigil_hook_cli.ledger.store import Ledger

_WIDTHS = (18, 8, 19, 12)
_SPARE = (2,)


@click.group("holds")
def command() -> None:
    """Approve or deny the calls that wait for you on this machine.

    \b
    Example:
      sigil-hook holds approve local-3f9a1c07b2e4
    """


@command.command("list")
@json_option
@ledger_flags
def list_holds(as_json: bool) -> None:
    """List the holds that are pending, or approved and not yet used.

    \b
    Example:
      sigil-hook holds list
    """
    ledger, found = the_ledger(), []
    if ledger.exists():
        with ledger.reading() as connection:
            found = holds.all_open(connection, time.time())
    if as_json:
        shown = ("id", "state", "created", "expires")
        echo_json(
            [{key: getattr(hold, key) for key in shown} | hold.for_display() for hold in found]
        )
    elif not found:
        click.echo("No call is waiting.")
    else:
        echo_columns(("Hold", "State", "Expires", "Tool", "Call"), _WIDTHS, _SPARE)
        for hold in found:
            details = hold.for_display()
            call = ", ".join(map(gist, details["call"]))
            cells = (hold.id, hold.state, local_time(hold.expires), details["tool"], call)
            echo_columns(cells, _WIDTHS, _SPARE)


@command.command()
@click.argument("hold_id", metavar="ID")
@ledger_flags
def approve(hold_id: str) -> None:
    """Show a held call and, if you confirm, permit that exact call once within 24 hours.

    \b
    Example:
      sigil-hook holds approve local-3f9a1c07b2e4
    """
    ledger = the_ledger()
    hold = _find_open(ledger, hold_id)
    need_terminal("Approving a call")
    details = hold.for_display()
    echo_fields(details)
    if any(part["action"] != "bash" for part in details["call"]):
        click.echo("Contents, prompts and withheld arguments are not kept; see the agent's screen.")
    click.confirm("Allow this exact call once?", abort=True)
    _resolve(ledger, hold, APPROVED)
    click.echo("Approved. Tell the agent to repeat the call.")


@command.command()
@click.argument("hold_id", metavar="ID")
@ledger_flags
def deny(hold_id: str) -> None:
    """Close a hold, or take back an approval that has not been used.

    \b
    Example:
      sigil-hook holds deny local-3f9a1c07b2e4
    """
    ledger = the_ledger()
    _resolve(ledger, _find_open(ledger, hold_id), DENIED)
    click.echo("Denied.")


def _find_open(ledger: Ledger, hold_id: str) -> Hold:
    if not hold_id.startswith(LOCAL_HOLD_PREFIX):
        raise click.ClickException(
            f"{quoted(hold_id)} is not a local hold, whose id starts with {LOCAL_HOLD_PREFIX}. "
            "Sign's holds are resolved only at Sigil Command."
        )
    hold, is_genuine = None, False
    if ledger.exists():
        with ledger.reading() as connection, chain.snapshot(connection):
            hold = holds.get(connection, hold_id)
            is_genuine = bool(hold and holds.genuine(connection, [hold]))
    if hold is None:
        raise click.ClickException(f"There is no hold {quoted(hold_id)} in {ledger.path}.")
    if hold.state not in (PENDING, APPROVED):
        raise click.ClickException(f"That hold was already {hold.state}.")
    if not is_genuine:
        raise click.ClickException(
            "The ledger's entries do not account for that hold; see `sigil-hook log verify`. "
            "Repeating the call opens a new one."
        )
    if hold.expires <= time.time():
        raise click.ClickException("That hold has expired. Repeating the call opens a new one.")
    return hold


def _resolve(ledger: Ledger, hold: Hold, state: str) -> None:
    with ledger.writing() as connection:
        if not holds.resolve(connection, hold.id, state, time.time()):
            raise click.ClickException("That hold was closed in the meantime.")
