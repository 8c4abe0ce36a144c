"""The plan of what to redact, and a copy of the result without it."""

import bisect
import json
import re
from typing import Any

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results.frame import Projection, Record, project_call_tool_result, sha256
from sigil_hook_cli.results.ruleset import PRIVATE_KEY

MARKER = b"[REDACTED]"
_KEY_END = re.compile(rb"-----END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE, _KEY_TAIL_BYTES = re.compile(rb"[A-Za-z0-9+/]{32,65}"), 30
_DISTINCTIVE_BYTES = 16  # a shorter piece of a secret may turn up again by chance

Span = tuple[int, int]


class RedactionError(ValueError):
    """No safe copy can be made, so the result must be blocked."""


def plan(findings: list[JsonObject], projection_digest: str) -> tuple[list[JsonObject], str]:
    """Return the merged spans to redact, and their digest. `findings` are in order."""
    redactions = []
    for start, end in _merged([(finding["start"], finding["end"]) for finding in findings]):
        inside = [finding for finding in findings if start <= finding["start"] < end]
        classes = sorted({finding["class"] for finding in inside})
        digests = sorted({finding["evidenceDigest"] for finding in inside})
        redactions.append(
            {"start": start, "end": end, "classes": classes, "evidenceDigests": digests}
        )
    whole = {"projectionDigest": projection_digest, "redactions": redactions}
    text = "SOF-REDACTION-PLAN-1\n" + json.dumps(whole, separators=(",", ":"))
    return redactions, sha256(text.encode())


def apply_redactions(
    result: JsonObject, decision: JsonObject, projection: Projection | None = None
) -> JsonObject:
    """Copy a result with a marker in place of each span, or raise RedactionError.

    A rule matches only a private key's header, so that span grows to the end of the key.
    """
    projection = projection or project_call_tool_result(result)
    if decision["disposition"] == "BLOCK" or decision["projectionDigest"] != projection.digest:
        raise RedactionError("The decision does not permit this result.")
    spans = [(span["start"], span["end"]) for span in decision.get("redactions", ())]
    redacted = [
        finding
        for finding in decision["findings"]
        if finding.get("source") == "deterministic"
        and any(start <= finding["start"] and finding["end"] <= end for start, end in spans)
    ]
    keys = [_whole_key(projection, x["start"]) for x in redacted if x["ruleId"] == PRIVATE_KEY]
    by_record: dict[int, list[Span]] = {}
    for start, end in _merged(spans + keys):
        by_record.setdefault(_record_at(projection, start), []).append((start, end))
    values = [record.raw for record in projection.records]
    for index, inside in by_record.items():
        record = projection.records[index]
        values[index] = _without(record, inside)
        result = _replaced(result, record.path.split("/")[1:], record, values[index])
    left = b"\xff".join(values)
    secrets = {projection.frame[finding["start"] : finding["end"]] for finding in redacted}
    for start, end in keys:
        first_line = _KEY_LINE.search(projection.frame, start, end)
        secrets |= {first_line[0][-_KEY_TAIL_BYTES:]} if first_line else set()
    if any(len(secret) >= _DISTINCTIVE_BYTES and secret in left for secret in secrets):
        raise RedactionError("What is redacted stands again where the rules do not see it.")
    return result


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _record_at(projection: Projection, offset: int) -> int:
    return bisect.bisect_right(projection.records, offset, key=lambda record: record.start) - 1


def _whole_key(projection: Projection, start: int) -> Span:
    record = projection.records[_record_at(projection, start)]
    if key_end := _KEY_END.search(projection.frame, start, record.end):
        return start, key_end.end()
    if len(projection.records) > 1:
        raise RedactionError("A private key may go on in another part of the result.")
    return start, record.end


def _without(record: Record, spans: list[Span]) -> bytes:
    if spans[0][0] < record.start or spans[-1][1] > record.end:
        raise RedactionError("A span is not inside one value.")
    spans = [(start - record.start, end - record.start) for start, end in spans]
    pieces, position = [], 0
    for start, end in _merged(_in_strings(record.raw, spans)) if record.is_json() else spans:
        pieces.append(record.raw[position:start])
        position = end
    return MARKER.join([*pieces, record.raw[position:]])


def _in_strings(raw: bytes, spans: list[Span]) -> list[Span]:
    """Grow the spans to whole escapes. Each must lie inside one JSON string."""
    # Every backslash that is left starts an escape, and every quote starts or ends a string.
    plain = raw.replace(b"\\\\", b"\\_").replace(b'\\"', b"\\_")
    grown, quotes, position = [], 0, 0
    for start, end in spans:
        quotes, position = quotes + plain.count(b'"', position, start), start
        if quotes % 2 == 0 or b'"' in plain[start:end]:
            raise RedactionError("A span is not inside one string.")
        grown.append((_escape_around(plain, start)[0], _escape_around(plain, end)[1]))
    return grown


def _escape_around(plain: bytes, edge: int) -> Span:
    start = plain.rfind(b"\\", max(edge - 5, 0), edge)
    end = start + (6 if plain.startswith(b"\\u", start) else 2)
    return (start, end) if start >= 0 and end > edge else (edge, edge)


def _replaced(value: Any, path: list[str], record: Record, raw: bytes) -> Any:
    """Replace one record's value, copying only what lies on the way to it."""
    if not path:
        return _with_strings_of(value, json.loads(raw)) if record.is_json() else raw.decode()
    step = int(path[0]) if isinstance(value, list) else path[0]
    copy = value.copy()
    copy[step] = _replaced(value[step], path[1:], record, raw)
    return copy


def _with_strings_of(original: Any, redacted: Any) -> Any:
    """Take only the strings of a canonical form, which reorders keys and rounds long numbers."""
    if isinstance(original, list):
        return list(map(_with_strings_of, original, redacted))
    if not isinstance(original, dict):
        return redacted if isinstance(original, str) else original
    if original.keys() != redacted.keys():
        raise RedactionError("A span is in a key.")
    return {key: _with_strings_of(member, redacted[key]) for key, member in original.items()}
