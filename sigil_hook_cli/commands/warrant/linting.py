"""`warrant check`: what is wrong with a Warrant, for one host."""

import sys
from pathlib import Path

import click

from sigil_hook_cli.commands.options import echo_json, hook_flags, inert, invocation, json_option
from sigil_hook_cli.settings.load import Settings, load_settings
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.lint.report import check_warrant


def findings_for(settings: Settings, file: Path | None = None) -> list[LintFinding]:
    """Check a file, or else the Warrant in the settings. Only that one has to be signed."""
    in_force = Path(settings.warrant)
    path = file or in_force
    public_key = settings.public_key if path.resolve() == in_force.resolve() else None
    data = path.read_bytes()
    return check_warrant(data, settings.manifest, settings.tools, public_key, settings.authority)


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@json_option
@hook_flags("--host", "--authority")
def check(file: Path | None, strict: bool, as_json: bool) -> None:
    """Find errors, and rules that would not work as written.

    FILE defaults to the Warrant in the settings. Exits 1 on an error or a lost rule. Sign
    matches less than the local authority does, so the findings depend on which is in force.

    \b
    Example:
      sigil-hook warrant check warranty.md --strict
    """
    settings = load_settings(invocation())
    findings = findings_for(settings, file)
    name = str(file or settings.warrant)
    levels = [found.level for found in findings]
    failed = "error" in levels or (strict and "warning" in levels)
    if as_json:
        rows = [found._asdict() for found in findings]
        echo_json(
            {"file": name, "host": settings.manifest.name, "ok": not failed, "findings": rows}
        )
    else:
        for found in findings:
            place = f"{name}: line {found.line}" if found.line else name
            click.echo(inert(f"{place}: {found.level}: {found.cause}"))
            click.echo(inert(f"  fix: {found.fix}"))
            if found.corrected:
                click.echo(inert(f"  write: {found.corrected}"))
        counts = f"errors: {levels.count('error')}, warnings: {levels.count('warning')}"
        click.echo(inert(f"Checked {name} for {settings.manifest.name}; {counts}."))
    sys.exit(int(failed))
