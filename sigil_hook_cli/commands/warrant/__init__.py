"""The `warrant` commands."""

from pathlib import Path

import click

from sigil_hook_cli.commands.options import hook_flags, inert
from sigil_hook_cli.commands.warrant import linting, signing, testing
from sigil_hook_cli.warrant.model import WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant


@click.group(
    "warrant",
    commands=[linting.check, testing.run_cases, signing.keygen, signing.sign, signing.verify],
)
def command() -> None:
    """Work with a Warrant, the policy file.

    \b
    Example:
      sigil-hook warrant hash warranty.md
    """


@command.command("hash")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@hook_flags()
def print_hash(file: Path) -> None:
    """Print FILE's policy hash, as Sign computes it.

    \b
    Example:
      sigil-hook warrant hash warranty.md
    """
    try:
        click.echo(parse_warrant(file.read_bytes()).hash)
    except WarrantError as error:
        raise click.ClickException(inert(f"{file}: {error}")) from None
