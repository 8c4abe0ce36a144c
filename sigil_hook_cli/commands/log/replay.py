import collections
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sigil_hook_cli.commands.log import shared
from sigil_hook_cli.commands.options import echo_json, inert, invocation, json_option
from sigil_hook_cli.formats.credentials.masking import mask
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.settings.load import load_settings

if TYPE_CHECKING:
    from sigil_hook_cli.ledger.replay import Replayed
    from sigil_hook_cli.warrant.model import Warrant

_MAX_SUMMARY = 200
_WORDS = {"changed": "changed by a newer program"}


@click.command("replay")
@click.option("--warrant", metavar="FILE", help="Show what this Warrant would have changed.")
@shared.filter_options
@json_option
@shared.ledger_flags
def command(warrant: str | None, as_json: bool, **filters: Any) -> None:
    """Decide the recorded calls again, offline. Exit 1 on any difference.

    Input errors and outages are skipped. A verdict that changed with the program, since an
    upgrade, is listed but is no difference.

    \b
    Example:
      sigil-hook log replay --since 7d --warrant new-warranty.md
    """
    counts = collections.Counter(same=0, different=0, skipped=0)
    listed: dict[str, list[dict[str, Any]]] = {"different": [], "changed": []}
    for replayed in _replay(warrant, chain.Filter(**filters)):
        entry, then, now, rule, changed_since = replayed
        if now is None or now == then:
            counts["skipped" if now is None else "same"] += 1
            continue
        kind = "changed" if changed_since else "different"
        counts[kind] += 1
        call = shared.summary(shared.details_of(entry))[:_MAX_SUMMARY]
        rule = rule and mask(rule)  # an entry of format 1 has its credentials
        if as_json:
            verdicts = {"then": then._asdict(), "now": now._asdict(), "rule": rule}
            listed[kind].append({"seq": entry.seq, "tool": entry.tool, "call": call, **verdicts})
        else:
            click.echo(inert(f"Entry {entry.seq}, {entry.tool}: {call}"))
            was, would_be = (" ".join(filter(None, each)) for each in (then, now))
            click.echo(inert(f"  was {was}, now {would_be}" + (f" ({rule})" if rule else "")))
            if changed_since:
                click.echo(inert(f"  The program has changed since sigil-hook {changed_since}."))
    if as_json:
        lists = {"differences": listed["different"], "changes": listed["changed"]}
        echo_json({**counts, "changed": counts["changed"], **lists})
    else:
        tallies = (f"{count} {_WORDS.get(name, name)}" for name, count in counts.items())
        click.echo(", ".join(tallies) + ".")
    sys.exit(1 if counts["different"] else 0)


def _replay(warrant: str | None, wanted: chain.Filter) -> Iterator["Replayed"]:
    # Imported here so that `log` itself does not wait for it.
    from sigil_hook_cli.ledger.replay import Replay

    ledger = shared.the_ledger()
    trial = None if warrant is None else _trial(os.path.abspath(warrant))
    if ledger.exists():
        with ledger.reading() as connection:
            try:
                yield from Replay(connection, trial).run(wanted)
            except shared.DAMAGE:
                raise click.ClickException(shared.damaged("An entry")) from None


def _trial(path: str) -> "Warrant":
    from sigil_hook_cli.commands.warrant.linting import findings_for
    from sigil_hook_cli.local.warrant_file import load_warrant_file

    warrant = load_warrant_file(path)
    # Such a rule fires on no recorded call, so the replay would pass what the hook refuses.
    for found in findings_for(load_settings(invocation()), Path(path)):
        if found.kind == "withheld-argument":
            problem = f"{path}: line {found.line}: {found.cause}; {found.fix}"
            raise click.ClickException(inert(problem))
    return warrant
