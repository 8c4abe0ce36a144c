"""Adds the secrets that Sign's pinned ruleset misses, for a policy of the local authority."""

from sigil_hook_cli.formats.credentials import shapes
from sigil_hook_cli.formats.credentials.search import Found, find
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results.frame import Projection, Record
from sigil_hook_cli.results.ruleset import MAX_FINDINGS, Match, TooManyFindings

SECRET = "secret"
_DASHES = "-----"


def with_our_secrets(
    matches: list[Match], projection: Projection, rules: JsonObject
) -> list[Match]:
    """Return the matches, and one more for each credential that none of them covers.

    A value that only its place gives away, as in `password: ...`, is worth redacting. It is too
    unsure to block a whole result for.
    """
    is_blocked = SECRET in rules.get("blockClasses", ())
    if not is_blocked and SECRET not in rules.get("redactClasses", ()):
        return matches
    secrets = [match for match in matches if match.kind == SECRET]
    others = [match for match in matches if match.kind != SECRET]
    for record in projection.records:
        text = record.raw.decode("latin-1")  # one character for each byte, so that offsets hold
        for found in sorted(find(text), key=lambda found: found.lead):
            is_sure = found.is_token() or found.shape.name == shapes.PRIVATE_KEY
            if is_blocked and not is_sure:
                continue
            match = _match(found, text, record)
            if not any(each.start <= match.start and match.end <= each.end for each in secrets):
                secrets.append(match)
            if len(secrets) + len(others) > MAX_FINDINGS:
                raise TooManyFindings
    return sorted(secrets + others)


def _match(found: Found, text: str, record: Record) -> Match:
    start, end = found.lead if found.is_token() else found.start, found.end
    if found.shape.name == shapes.PRIVATE_KEY:  # its header, from which a redaction grows
        start, end = found.lead, text.index(_DASHES, found.lead + len(_DASHES)) + len(_DASHES)
    return Match(record.start + start, record.start + end, SECRET, f"{SECRET}.{found.shape.name}")
