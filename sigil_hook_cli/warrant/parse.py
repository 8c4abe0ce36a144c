"""Parse a Warrant into the policy object that Sigil hashes."""

from typing import Any

from sigil_hook_cli.warrant.blocks import ParsedBlock
from sigil_hook_cli.warrant.checks import stored_fields
from sigil_hook_cli.warrant.hash import policy_hash
from sigil_hook_cli.warrant.js_text import shown, suggestion
from sigil_hook_cli.warrant.keys import BLOCKS, require_version
from sigil_hook_cli.warrant.lines import SIGNATURE, Section, outline
from sigil_hook_cli.warrant.model import Line, Version, Warrant, WarrantError
from sigil_hook_cli.warrant.preamble import read_preamble


def parse_warrant(data: bytes) -> Warrant:
    """Parse a Warrant, raising only WarrantError. Of a signature, only the form is checked."""
    found = outline(data)
    preamble = read_preamble(found.preamble)
    _check_headings(found.sections, preamble.version)
    policy: dict[str, Any] = {"version": preamble.written_version}
    lines = list(preamble.lines)
    for section in found.sections:
        block = ParsedBlock(section, preamble.version)
        fields = stored_fields(block)
        if fields is not None:
            policy[block.name] = fields
        lines += (block.heading, *block.lines)
    if "response" not in policy.get("mcp", {}):
        _refuse_response_rules(lines)
    lines += found.signature
    return Warrant(policy, policy_hash(policy), preamble.version, tuple(lines), data)


def _check_headings(sections: list[Section], version: Version) -> None:
    seen: dict[str, int] = {}
    for name, heading, _ in sections:
        if name not in BLOCKS:
            fix = suggestion(name, [*BLOCKS, SIGNATURE])
            problem = f"there is no block {shown(name)} (a title takes a single #); {fix}"
            raise WarrantError(heading.number, problem)
        if name in seen:
            problem = f"## {name} is already on line {seen[name]}; merge the two blocks"
            raise WarrantError(heading.number, problem)
        require_version(BLOCKS[name].since, version, heading.number, f"## {name}")
        seen[name] = heading.number


def _refuse_response_rules(lines: list[Line]) -> None:
    for line in lines:
        if line.key.startswith("response.deny_string:"):
            raise WarrantError(
                line.number,
                "response.deny_string covers no tool; add response.web_fetch_tools or "
                "response.http_tools under ## mcp",
            )
