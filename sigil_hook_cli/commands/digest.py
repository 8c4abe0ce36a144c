from typing import BinaryIO

import click

from sigil_hook_cli.commands.options import hook_flags
from sigil_hook_cli.formats import canon, strict_json
from sigil_hook_cli.wire import MAX_PAYLOAD_BYTES


@click.command("digest")
@click.argument("file", type=click.File("rb"), default="-")
@hook_flags()
def command(file: BinaryIO) -> None:
    """Print the sigil-canon/1 digest of the JSON value in FILE, or on stdin.

    \b
    Example:
      echo '{"command": "ls"}' | sigil-hook digest
    """
    try:
        value = strict_json.parse(file.read(MAX_PAYLOAD_BYTES + 1), max_bytes=MAX_PAYLOAD_BYTES)
        click.echo(canon.digest(value))
    except (strict_json.JsonError, canon.CanonError) as error:
        raise click.ClickException(f"The value has no digest: {error}.") from None
