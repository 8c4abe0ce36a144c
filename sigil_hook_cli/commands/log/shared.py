"""What the ledger's commands share."""

import datetime
import shutil
from collections.abc import Callable, Collection, Sequence
from typing import Any

import click

from sigil_hook_cli.calls.model import gist
from sigil_hook_cli.commands.display import echo_row, moment
from sigil_hook_cli.commands.options import F, hook_flags, invocation
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.format_1_display import masked_record
from sigil_hook_cli.ledger.store import Ledger
from sigil_hook_cli.settings.load import load_settings

ledger_flags = hook_flags("--state-dir")
# What reading an entry raises once somebody has changed its shape.
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
_WIDE_TERMINAL = 107
_VERDICTS = {
    **dict.fromkeys(("allowed", "allow"), chain.ALLOWED),
    **dict.fromkeys(("denied", "deny"), chain.DENIED),
    **dict.fromkeys(("pending", "hold"), chain.PENDING),
    "event": chain.EVENT,
}


def the_ledger() -> Ledger:
    return Ledger(load_settings(invocation()).state_dir)


def filter_options(function: F) -> F:
    """Their values are the fields of a `chain.Filter`."""
    options: list[Callable[[F], F]] = [
        click.option("--session", metavar="ID", help="Only this session's entries."),
        click.option("--tool", metavar="NAME", help="Only calls of this tool."),
        click.option(
            "--verdict",
            type=click.Choice(list(_VERDICTS), case_sensitive=False),
            callback=lambda _context, _option, word: _VERDICTS.get(word),
            help="Only entries with this verdict.",
        ),
        click.option("--since", type=moment, help="Such as 30m, 7d or 2027-01-31."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def echo_columns(cells: Sequence[str], widths: Sequence[int], spare: Collection[int]) -> None:
    """A table's row. A narrow terminal goes without the `spare` columns, so that it fits."""
    if shutil.get_terminal_size((_WIDE_TERMINAL, 24)).columns < _WIDE_TERMINAL:
        cells = [cell for index, cell in enumerate(cells) if index not in spare]
        widths = [width for index, width in enumerate(widths) if index not in spare]
    echo_row(cells, widths)


def damaged(which: str) -> str:
    return f"{which} is damaged. Run: sigil-hook log verify"


def details_of(entry: chain.Entry) -> JsonObject:
    """Return an entry's details for display. Every command that shows one gets them here."""
    details = entry.details()
    return masked_record(details) if entry.shared is None else details


def as_json(entry: chain.Entry) -> dict[str, Any]:
    columns = entry._asdict()
    del columns["body"], columns["shared"]
    try:
        columns["time"] = datetime.datetime.fromtimestamp(entry.time, datetime.UTC).isoformat()
        return columns | details_of(entry)
    except DAMAGE:
        raise click.ClickException(damaged(f"Entry {entry.seq}")) from None


def summary(details: JsonObject) -> str:
    if "event" in details:
        return " ".join(str(details[key]) for key in ("event", "hold_id") if key in details)
    if "call" not in details:
        return str(details.get("message"))
    return ", ".join(gist(part["projection"] | part["intent"]) for part in details["call"]["parts"])
