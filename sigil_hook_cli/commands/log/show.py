import contextlib
import time
from typing import Any

import click

from sigil_hook_cli.commands.display import echo_fields, local_time
from sigil_hook_cli.commands.log import shared
from sigil_hook_cli.commands.options import echo_json, json_option
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.store import Ledger

_HEADER = ("Entry", "Time", "Verdict", "Tool", "Why", "Call")
_WIDTHS = (8, 19, 7, 12, 22)
_SPARE = (3, 4)
_HAS_BACKUP = "*"
_DEFAULT_ROWS = 20
_POLL_SECONDS = 0.2


class _Log(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        return super().resolve_command(ctx, ["show", *args] if args[0].isdecimal() else args)


@click.group("log", cls=_Log, invoke_without_command=True)
@shared.filter_options
@click.option("-n", "--limit", type=click.IntRange(1, 2**62), help="How many of the latest.")
@click.option("-f", "--follow", is_flag=True, help="Go on to show entries as they arrive.")
@json_option
@shared.ledger_flags
def command(limit: int | None, follow: bool, as_json: bool, **filters: Any) -> None:
    """Show the latest 20 decisions. With --json, all of them, one a line.

    A * marks a call that was backed up. `sigil-hook undo ENTRY` puts back what it destroyed.

    \b
    Example:
      sigil-hook log --verdict denied --since 1d
      sigil-hook log 42
    """
    if subcommand := click.get_current_context().invoked_subcommand:
        # Otherwise `log --session A prune` would prune every session.
        if limit or follow or as_json or any(value is not None for value in filters.values()):
            place = "the entry's number" if subcommand == "show" else f"`{subcommand}`"
            raise click.UsageError(f"Options go after {place}.")
        return
    ledger, wanted = shared.the_ledger(), chain.Filter(**filters)
    if not as_json:
        shared.echo_columns(_HEADER, _WIDTHS, _SPARE)
    seen = _print(ledger, wanted, limit or (None if as_json else _DEFAULT_ROWS), as_json)
    with contextlib.suppress(KeyboardInterrupt):
        while follow:
            time.sleep(_POLL_SECONDS)
            seen = _print(ledger, wanted._replace(after_seq=seen), None, as_json)


@click.command("show")
@click.argument("number", type=click.IntRange(0, 2**62))
@json_option
@shared.ledger_flags
def show(number: int, as_json: bool) -> None:
    """Show one entry in full, with the rule that matched.

    \b
    Example:
      sigil-hook log show 42
    """
    ledger, entry = shared.the_ledger(), None
    if ledger.exists():
        with ledger.reading() as connection:
            entry = chain.get(connection, number)
    if entry is None:
        raise click.ClickException(f"There is no entry {number} in {ledger.path}.")
    if as_json:
        echo_json(shared.as_json(entry))
    else:
        echo_fields(shared.as_json(entry))


def _print(ledger: Ledger, wanted: chain.Filter, last: int | None, as_json: bool) -> int:
    """Returns the number of the newest entry there is."""
    if not ledger.exists():
        return 0
    with ledger.reading() as connection:
        newest = chain.head(connection)[0]
        if newest < wanted.after_seq:  # a reset has started a new chain
            wanted = wanted._replace(after_seq=0)
        for entry in chain.select(connection, wanted._replace(through_seq=newest), last):
            if as_json:
                echo_json(shared.as_json(entry))
            else:
                _print_row(entry)
        return newest


def _print_row(entry: chain.Entry) -> None:
    try:
        shared.echo_columns(_cells(entry), _WIDTHS, _SPARE)
    except shared.DAMAGE:  # the entries after it may be whole
        click.echo(shared.damaged(f"Entry {entry.seq}"))


def _cells(entry: chain.Entry) -> list[str]:
    details = shared.details_of(entry)
    why = details.get("code") or details.get("authority") or "operator"
    for prefix in ("SIGIL_", "POLICY_VIOLATION_", "CONSENSUS_"):
        why = why.removeprefix(prefix)
    when = local_time(entry.time)
    number = f"{entry.seq}{_HAS_BACKUP if 'backup' in details else ''}"
    return [number, when, entry.verdict, entry.tool or "-", why, shared.summary(details)]
