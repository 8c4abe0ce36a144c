"""Everything that `warrant check` reports about a file's bytes."""

from collections.abc import Iterator, Mapping

from sigil_hook_cli.calls.classify import ToolSetting
from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.warrant.evaluate import mcp_arguments_named
from sigil_hook_cli.warrant.lint.corrections import with_correction
from sigil_hook_cli.warrant.lint.host_surface import HostSurface
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.lint.notation import notation
from sigil_hook_cli.warrant.lint.reach import reach
from sigil_hook_cli.warrant.lint.review import review
from sigil_hook_cli.warrant.lint.stray import commented_out
from sigil_hook_cli.warrant.lint.traps import traps
from sigil_hook_cli.warrant.model import Warrant, WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.warrant.signed_bytes import SignatureError
from sigil_hook_cli.warrant.withheld import exposing_line, is_never_exposed, tool_in_scope

_MAX_CORRECTED = 20


def check_warrant(
    data: bytes,
    manifest: Manifest,
    tools: Mapping[str, ToolSetting],
    public_key: str | None = None,
    authority: str = "local",
) -> list[LintFinding]:
    """Findings in file order. They may quote the Warrant, so they are for the operator."""
    findings = []
    if public_key:
        from sigil_hook_cli.warrant.signature import verified_payload

        try:
            data = verified_payload(data, public_key)
        except SignatureError as error:
            findings.append(LintFinding("error", "signature", error.cause, error.fix))
    try:
        warrant = parse_warrant(data)
    except WarrantError as error:
        cause, _, fix = error.problem.rpartition("; ")
        if not cause or "'" in fix:  # no fix of its own, or the cut fell inside a quotation
            cause, fix = error.problem, "correct the line"
        return [*findings, LintFinding("error", "syntax", cause, fix, error.line)]
    lost = list(traps(warrant))
    findings += (with_correction(warrant, found) for found in lost[:_MAX_CORRECTED])
    findings += lost[_MAX_CORRECTED:]
    # What else is wrong with a misread line follows from the misreading.
    misread = {found.line for found in findings if found.level == "error" and found.line}
    others = (
        *commented_out(warrant),
        *review(warrant),
        *notation(warrant, authority),
        # A program may send any action and any field.
        *([] if manifest.unlisted else reach(warrant, HostSurface(manifest, tools, authority))),
        *_withheld(warrant, tools),
    )
    findings += (found for found in others if found.line not in misread)
    return sorted(dict.fromkeys(findings), key=lambda found: found.line or 0)


def _withheld(warrant: Warrant, tools: Mapping[str, ToolSetting]) -> Iterator[LintFinding]:
    for argument, scope, rule in mcp_arguments_named(warrant):
        tool = tool_in_scope(scope)
        is_exact = scope and scope.startswith("mcp.") and not scope.endswith("*")
        exposing = {tool: tools.get(tool, ToolSetting())} if is_exact else tools
        if is_never_exposed(argument, exposing):
            cause = "the rule reads an MCP argument whose value is withheld, so calls are refused"
            fix = f"add {exposing_line(tool, argument)} under [tools] in the settings"
            line = int(rule.partition(":")[0].removeprefix("line "))
            yield LintFinding("error", "withheld-argument", cause, fix, line)
