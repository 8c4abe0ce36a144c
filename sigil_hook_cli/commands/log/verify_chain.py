import re
import sys

import click

from sigil_hook_cli.commands.log import shared
from sigil_hook_cli.commands.options import echo_json, inert, json_option
from sigil_hook_cli.ledger import audit, chain
from sigil_hook_cli.ledger.schema import GENESIS
from sigil_hook_cli.ledger.store import Ledger

_MAX_FAULTS_SHOWN = 50


def _hash(text: str) -> str:
    """Check the form of `--head`, so that a typo does not look like tampering.

    The whole of what `verify` printed is accepted too.
    """
    if found := re.search(r"\b[0-9a-f]{64}\b", text.lower()):
        return found[0]
    raise click.BadParameter("give the 64 characters that `sigil-hook log verify` printed")


@click.command("verify")
@click.option(
    "--head", metavar="HASH", type=_hash, help="A head printed earlier, which must still be there."
)
@json_option
@shared.ledger_flags
def command(head: str | None, as_json: bool) -> None:
    """Find edited, removed or reordered entries, and recheck Sign's signatures. Exit 1 on a fault.

    Holds and counters must be as the entries leave them.
    Whoever can write the file can also rewrite the whole chain, so keep the head elsewhere.

    \b
    Example:
      sigil-hook log verify --head "$(cat saved-head)"
    """
    ledger = shared.the_ledger()
    if ledger.exists():
        count, latest, faults = _verify(ledger, head)
    else:
        count, latest = 0, GENESIS
        faults = [] if head in (None, GENESIS) else [f"There is no ledger at {ledger.path}."]
    if as_json:
        echo_json({"ok": not faults, "entries": count, "head": latest, "faults": faults})
    elif faults:
        click.echo("\n".join(map(inert, faults)))
    elif not ledger.exists():
        click.echo(inert(f"There is no ledger at {ledger.path}, so nothing was checked."))
    else:
        click.echo(f"The ledger is intact. Entries: {count}\nHead: {latest}")
    sys.exit(1 if faults else 0)


def _verify(ledger: Ledger, known_head: str | None) -> tuple[int, str, list[str]]:
    faults: list[str] = []
    count = -1  # the last step is about the chain as a whole
    with ledger.reading() as connection:
        last, head = chain.head(connection)
        first = next((entry.seq for entry in chain.select(connection, chain.Filter())), 1)
        with click.progressbar(
            audit.check_chain(connection, known_head),
            length=last - first + 2,
            label="Verifying",
            file=sys.stderr,
            hidden=not sys.stderr.isatty(),
            update_min_steps=max(1, (last - first) // 200),
        ) as steps:
            for found in steps:
                count += 1
                faults += found
                if len(faults) > _MAX_FAULTS_SHOWN:
                    more = "There are more faults; the check stopped here."
                    return count, head, [*faults[:_MAX_FAULTS_SHOWN], more]
    return count, head, faults
