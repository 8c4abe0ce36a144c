import os

import click

from sigil_hook_cli import wire
from sigil_hook_cli.commands.in_force import in_force
from sigil_hook_cli.commands.options import echo_json, hook_flags, inert, invocation, json_option
from sigil_hook_cli.workers import residency


@click.group("resident")
def command() -> None:
    """Show or stop the background workers. The next call starts one again.

    \b
    Example:
      sigil-hook resident status
    """


@command.command()
@json_option
@hook_flags()
def status(as_json: bool) -> None:
    """List the running residents; with --config, those for that settings file.

    \b
    Example:
      sigil-hook resident status --json
    """
    residents = _chosen()
    if as_json:
        echo_json([resident._asdict() for resident in residents])
        return
    for resident in residents:
        click.echo(inert(f"Running: pid {resident.pid}, settings {resident.settings}"))
    if not residents:
        click.echo("No resident is running.")


@command.command()
@hook_flags()
def stop() -> None:
    """Stop the running residents; with --config, those for that settings file.

    \b
    Example:
      sigil-hook resident stop
    """
    residents = _chosen()
    for resident in residents:
        residency.stop(resident)
        click.echo(f"Stopped pid {resident.pid}.")
    if not residents:
        click.echo("No resident is running.")


def _chosen() -> list[residency.Running]:
    given = invocation()
    config = wire.flag_value(given.arguments, "--config")
    # A registered script fixes the folders of the shell that installed it, which may not be ours.
    envs = [given.env, *(way.invocation.env for way in in_force(given._replace(arguments=[])))]
    return [
        resident
        for resident in dict.fromkeys(x for env in envs for x in residency.running(dict(env)))
        if config is None or resident.settings == os.path.abspath(config)
    ]
