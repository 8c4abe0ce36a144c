"""Tables and times for a terminal, and the question that only a person at one can answer."""

import datetime
import re
import shutil
import sys
import time
import unicodedata
from collections.abc import Sequence

import click

from sigil_hook_cli.commands.options import inert
from sigil_hook_cli.formats.strict_json import JsonObject

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_MIN_LAST_COLUMN = 30


def moment(text: str) -> float:
    """An option's type: an age, or a local or ISO 8601 time."""
    if ago := re.fullmatch(r"([0-9]{1,9})([smhdw])", text):
        return time.time() - int(ago[1]) * _UNITS[ago[2]]
    try:
        return datetime.datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        hint = "give an age such as 30m, 12h or 7d, or a time such as 2027-01-31T09:00"
        raise click.BadParameter(hint) from None


def local_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds))


def echo_row(cells: Sequence[str], widths: Sequence[int]) -> None:
    """One line. Every cell but the last has a width; the last takes what the terminal has left."""
    columns = shutil.get_terminal_size((160, 24)).columns
    rest = max(columns - sum(widths) - 2 * len(widths), _MIN_LAST_COLUMN)
    fitted = [_fit(cell, width) for cell, width in zip(cells, [*widths, rest], strict=True)]
    click.echo("  ".join(fitted).rstrip())


def echo_fields(fields: JsonObject, indent: str = "") -> None:
    """Nested values in full, one a line."""
    for name, value in fields.items():
        label = f"{indent}{inert(name)}:"
        if isinstance(value, list | tuple) and any(isinstance(item, dict) for item in value):
            value = value[0] if len(value) == 1 else {str(n): v for n, v in enumerate(value, 1)}
        if value is None or value in ({}, [], ()):
            continue
        if isinstance(value, dict):
            click.echo(label)
            echo_fields(value, indent + "  ")
        elif isinstance(value, str) and "\n" in value:
            # The bar keeps an agent's lines from passing for ours.
            click.echo("\n".join([label, *(f"{indent}  | {inert(x)}" for x in value.split("\n"))]))
        else:
            shown = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            click.echo(f"{label} {inert(shown)}")


def need_terminal(action: str) -> None:
    if not sys.stdin.isatty():
        raise click.ClickException(f"{action} needs the operator at a terminal, and there is none.")


def _fit(text: str, width: int) -> str:
    shown, used = "", 0
    for char in inert(text[: width + 1]):
        size = 2 if unicodedata.east_asian_width(char) in "WF" else 1
        if used + size > width:
            return shown[:-3] + "..."
        shown, used = shown + char, used + size
    return shown + " " * (width - used)
