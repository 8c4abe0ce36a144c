import sys

import click

from sigil_hook_cli import wire
from sigil_hook_cli.commands.options import echo_json, hook_flags, inert, invocation, json_option
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.doctor.examine import examine
from sigil_hook_cli.hosts.installers import INSTALLERS
from sigil_hook_cli.stages import CANARY

_LABELS = {"ok": ("ok  ", "green"), "warning": ("warn", "yellow"), "failure": ("FAIL", "red")}


@click.command("doctor")
@click.argument("name", required=False, metavar="[HOST]", type=click.Choice(list(INSTALLERS)))
@json_option
@hook_flags("--host")
def command(name: str | None, as_json: bool) -> None:
    """Check that calls are really judged, by running what each host would run.

    Each failure comes with its fix, and makes it exit 1. Its trial calls go into the ledger.

    \b
    Example:
      sigil-hook doctor
    """
    given = invocation()
    name = name or wire.flag_value(given.arguments, "--host")
    hosts = [INSTALLERS[name]] if name in INSTALLERS else list(INSTALLERS.values())
    findings = []
    for finding in examine(hosts, given):
        findings.append(finding)
        if not as_json:
            label, colour = _LABELS[finding.level]
            click.echo(f"{click.style(label, fg=colour)}  {inert(finding.text)}")
            if finding.fix:
                click.echo(f"      Fix: {inert(finding.fix)}")
    failed = any(finding.level == "failure" for finding in findings)
    if as_json:
        rows = [finding._asdict() for finding in findings]
        echo_json({"ok": not failed, "canary": CANARY, "findings": rows}, indent=2)
    else:
        click.echo("\nThe canary, for Cowork or any host that may not fire hooks. Ask the agent:")
        click.echo(f"  Run `{CANARY}`")
        click.echo(f"It must be denied with {Code.CANARY}. If it runs, nothing is judged there.")
    sys.exit(int(failed))
