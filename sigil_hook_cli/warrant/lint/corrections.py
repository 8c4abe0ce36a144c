"""A line with a lost rule, as its author should have written it. Only the operator sees this."""

import re
from collections.abc import Callable

from sigil_hook_cli.formats.as_written import retyped
from sigil_hook_cli.warrant import readers
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.lint.traps import traps
from sigil_hook_cli.warrant.lint.unclear import actions_of, nearest
from sigil_hook_cli.warrant.meaning.texts import FIELDS
from sigil_hook_cli.warrant.model import Line, Warrant, WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant

_MAX_LINE = 2000
_MAX_SOURCE = 65_536  # each candidate is checked by parsing the whole file again
# Each takes a value, and undoes one mistake in it.
_REPAIRS: tuple[Callable[[str], str], ...] = (
    retyped,
    lambda value: re.sub(r" ++(?:#|// ).*", "", value),
    lambda value: re.sub(r"\A\[(.*)\]\Z", r"\1", value).replace("`", ""),
    lambda value: re.sub(r"\A/(.+)/[gmsu]*\Z", r"\1", value),
    lambda value: re.sub(r"(?<= )[\u2013\u2014]", "--", value),
    lambda value: re.sub(r"(?<=[0-9]),(?=[0-9]{3}\b)", "", value),
    lambda value: re.sub(r"(?i)\A[\"']?(?:yes|on|true|1)[\"']?\Z", "true", value),
    lambda value: re.sub(r" *+[;|\uff0c\u3001\uff1b] *+", ", ", value).rstrip(", "),
    lambda value: re.sub(r"(?:\A|(?<=, ))[-*\u2022] ", "", value),
    lambda value: re.sub(r"(?<!,) ++(?:and |or )?", ", ", value),
)


def with_correction(warrant: Warrant, found: LintFinding) -> LintFinding:
    """Add the corrected line to a trap's finding, if one is found that leaves no error there."""
    line = next((line for line in warrant.lines if line.number == found.line), None)
    if found.level != "error" or line is None or not line.key or not line.value:
        return found
    if len(line.text) > _MAX_LINE or len(warrant.source) > _MAX_SOURCE:
        return found
    head = line.text.removesuffix(line.value)
    candidates = [_respelt(warrant, line, head)]
    if "regex is read as plain" in found.cause:
        candidates.append(re.sub(r" (?:contains|equals|\w+_with) ", " matches ", head) + line.value)
    else:
        value = line.value
        # Spaces part the entries of no list of commands, and of no single text.
        is_text = line.block == "custom" or line.key == "bash.blocked_commands"
        for repair in _REPAIRS[: 7 if line.block == "custom" else -1 if is_text else None]:
            candidates.append(head + (value := repair(value)))
    mended = (text for text in dict.fromkeys(candidates) if _is_sound(warrant, line, text))
    return found._replace(corrected=next(mended, "").strip() or None)


def _respelt(warrant: Warrant, line: Line, head: str) -> str:
    if field := re.match(r"\s*deny_if\.(?:intent\.)?([^\s:]++):?", head):
        name = nearest(field[1], list(FIELDS)) or field[1]
        return f"deny_if.{name}{head[field.end() :]}{line.value}"
    if line.key != "require_approval" and not line.key.endswith(".action"):
        return line.text
    known = actions_of(warrant)
    return head + ", ".join(nearest(name, known) or name for name in readers.entries(line.value))


def _is_sound(warrant: Warrant, line: Line, text: str) -> bool:
    rows = warrant.source.split(b"\n")
    rows[line.number - 1] = text.encode()
    try:
        mended = parse_warrant(b"\n".join(rows))
    except WarrantError:
        return False
    return not any((found.line, found.level) == (line.number, "error") for found in traps(mended))
