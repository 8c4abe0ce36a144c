"""Reads the operator's Warrant from its file. It is read for each call, so edits apply at once."""

import functools

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.settings.file import read_file
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.warrant.js_text import without_quotations
from sigil_hook_cli.warrant.model import Warrant, WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.warrant.plain import is_plain

_MAX_RULE_CHARACTERS = 500


def load_warrant(settings: Settings) -> Warrant:
    return load_warrant_file(settings.warrant, settings.public_key)


def load_warrant_file(path: str, public_key: str | None = None) -> Warrant:
    try:
        data = read_file(path)
    except OSError as error:
        message = f"The Warrant {path} cannot be read: {error.strerror}."
        raise Denial(Code.CONFIG_MISSING, message) from None
    return read_warrant(data, path, public_key)


@functools.lru_cache(maxsize=4)
def read_warrant(data: bytes, path: str, public_key: str | None = None) -> Warrant:
    """Parse a Warrant, and refuse one that would lose a rule. Only `rule` quotes the file."""
    if public_key is not None:
        data = _verified(data, path, public_key)
    try:
        warrant = parse_warrant(data)
    except WarrantError as error:
        problem = without_quotations(error.problem)
        raise _invalid(path, error.line, problem, rule=str(error)) from None
    if not is_plain(warrant):
        _refuse_lost_rule(warrant, path)
    return warrant


def _refuse_lost_rule(warrant: Warrant, path: str) -> None:
    from sigil_hook_cli.warrant.lint.traps import first_lost_rule

    lost = first_lost_rule(warrant)
    if lost is None:
        return
    from sigil_hook_cli.warrant.lint.corrections import with_correction

    text = warrant.source.decode().split("\n")[(lost.line or 1) - 1]
    rule = f"line {lost.line}: {text.strip()[:_MAX_RULE_CHARACTERS]}"
    if corrected := with_correction(warrant, lost).corrected:
        rule += f" (write: {corrected[:_MAX_RULE_CHARACTERS]})"
    raise _invalid(path, lost.line, f"{lost.cause}; {lost.fix}", rule=rule)


def _verified(data: bytes, path: str, public_key: str) -> bytes:
    from sigil_hook_cli.warrant.signature import verified_payload  # cryptography is slow to import
    from sigil_hook_cli.warrant.signed_bytes import SignatureError

    try:
        return verified_payload(data, public_key)
    except SignatureError as error:
        message = f"The Warrant {path} needs the operator's signature, but {error}."
        raise Denial(Code.WARRANTY_SIGNATURE_INVALID, message) from None


def _invalid(path: str, line: int | None, problem: str, *, rule: str) -> Denial:
    where = f" at line {line}" if line else ""
    stop = "" if problem.endswith("?") else "."
    message = f"The Warrant {path} is invalid{where}: {problem}{stop}"
    return Denial(Code.WARRANTY_INVALID, message, rule=rule)
