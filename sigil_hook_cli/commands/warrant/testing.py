"""`warrant test`: compare a Warrant's verdicts with the expected ones."""

import sys
from pathlib import Path
from typing import Any

import click

from sigil_hook_cli.commands.options import (
    FILE,
    echo_json,
    hook_flags,
    inert,
    invocation,
    json_option,
)
from sigil_hook_cli.commands.warrant.cases import CaseError, Expectation, read_cases
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.gate import gate
from sigil_hook_cli.local.warrant_file import load_warrant
from sigil_hook_cli.settings.load import load_settings


@click.command("test")
@click.argument("file", type=FILE)
@click.argument("cases", type=FILE)
@json_option
@hook_flags("--host")
def run_cases(file: Path, cases: Path, as_json: bool) -> None:
    """Check that FILE gives the verdicts that CASES expects.

    CASES has one JSON object a line: a hook payload, or just "command", with "expect" (allow,
    deny or hold) and optionally "code". Nothing is run or recorded. Exits 1 on a mismatch.

    \b
    Example:
      echo '{"command": "ls", "expect": "allow"}' > cases.jsonl
      sigil-hook warrant test warranty.md cases.jsonl
    """
    given = invocation()
    local = given._replace(arguments=[*given.arguments, "--authority=local", f"--warrant={file}"])
    settings = load_settings(local)
    load_warrant(settings)  # one that is refused would deny every case
    try:
        expected = read_cases(cases.read_bytes(), settings.manifest.shell_tool())
    except CaseError as error:
        raise click.ClickException(inert(f"{cases}: {error}")) from None
    if not expected:
        raise click.ClickException(inert(f"{cases} holds no cases"))
    mismatches = [found for case in expected if (found := _mismatch(case, local))]
    if as_json:
        echo_json({"cases": len(expected), "ok": not mismatches, "mismatches": mismatches})
    else:
        for found in mismatches:
            _print(cases, found)
        click.echo(f"{len(expected) - len(mismatches)} of {len(expected)} cases passed.")
    sys.exit(int(bool(mismatches)))


def _mismatch(case: Expectation, local: Invocation) -> dict[str, Any] | None:
    outcome = gate(case.payload, local, dry_run=True).outcome
    verdict, code, rule, message = "allow", None, None, None
    if isinstance(outcome, Denial):
        code, rule, message = outcome.code, outcome.rule, outcome.message
        verdict = "hold" if code == Code.HOLD_REQUIRED else "deny"
        # A mistyped case is denied too. That must not pass for the rule under test.
        if (code.is_fault or code == Code.TOOL_UNCLASSIFIED) and code != case.code:
            verdict = "error"
    if verdict == case.verdict and case.code in (None, code):
        return None
    return {
        "line": case.line,
        "name": case.name,
        "expected": case.verdict,
        "expected_code": case.code,
        "verdict": verdict,
        "code": code,
        "rule": rule,
        "message": message,
    }


def _print(cases: Path, found: dict[str, Any]) -> None:
    wanted = " ".join(filter(None, (found["expected"], found["expected_code"])))
    got = " ".join(filter(None, (found["verdict"], found["code"])))
    click.echo(
        inert(f"{cases}: line {found['line']}: {found['name']}: expected {wanted}, got {got}")
    )
    if found["rule"] or found["message"]:
        click.echo(inert(f"  rule: {found['rule']}" if found["rule"] else f"  {found['message']}"))
