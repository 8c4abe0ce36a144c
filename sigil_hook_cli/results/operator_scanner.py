"""`sof-operator-scanner/v1`: what the operator's scanner is asked, and which replies count."""

import bisect
from collections.abc import Callable
from typing import Any, NamedTuple

from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results.frame import Projection, sha256
from sigil_hook_cli.results.policy_format import (
    IDENTIFIER,
    MAX_SCANNER_BYTES,
    SCANNER_DEADLINE_MS,
    matches,
)
from sigil_hook_cli.results.ruleset import MAX_FINDINGS

_MAX_DEPTH = 8
_NOT_ECHOED = ("deadlineMs", "content")
_FINDING = {"class", "confidence", "start", "end", "evidenceDigest"}


class Scanner(NamedTuple):
    """`transport` is given the request and returns the reply's bytes; it may be async."""

    transport: Callable[[JsonObject], Any]
    deadline_ms: int = SCANNER_DEADLINE_MS


class ScannerError(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class NotAuthenticated(Exception):
    """For a transport to raise when it cannot tell that the reply is the scanner's."""


def request_for(
    projection: Projection, execution_id: str, payload: JsonObject, deadline_ms: int
) -> JsonObject:
    wanted = payload["policy"]["scanner"]
    return {
        "protocolVersion": "sof-operator-scanner/v1",
        "executionId": execution_id,
        "policyHash": payload["policyHash"],
        "profile": wanted["profile"],
        "contentDigest": projection.digest,
        "contentLength": len(projection.frame),
        "contentType": projection.content_type,
        "deadlineMs": deadline_ms,
        "classes": list(wanted["classes"]),
        "content": projection.frame,
    }


def read_reply(raw: Any, request: JsonObject, projection: Projection, room: int) -> JsonObject:
    """Check a scanner's reply, which may have up to `room` findings, or raise ScannerError."""
    _need(isinstance(raw, bytes | bytearray), "transport")
    _need(len(raw) <= MAX_SCANNER_BYTES, "oversize")
    try:
        reply = strict_json.parse_object(raw, max_bytes=MAX_SCANNER_BYTES, max_depth=_MAX_DEPTH)
    except ValueError:
        raise ScannerError("schema") from None
    echoed = {name: value for name, value in request.items() if name not in _NOT_ECHOED}
    _need(reply.keys() == {*echoed, "scannerId", "rulesetVersion", "findings"}, "schema")
    _need(all(reply[name] == value for name, value in echoed.items()), "binding")
    is_named = all(matches(IDENTIFIER, reply[name]) for name in ("scannerId", "rulesetVersion"))
    _need(is_named and isinstance(reply["findings"], list), "schema")
    _need(len(reply["findings"]) <= MAX_FINDINGS, "findings_limit")
    for finding in reply["findings"]:
        _check_finding(finding, request["classes"], projection)
    _need(len(reply["findings"]) <= room, "findings_limit")
    return reply


def _check_finding(finding: Any, classes: list[str], projection: Projection) -> None:
    _need(isinstance(finding, dict) and finding.keys() == _FINDING, "schema")
    _need(finding["class"] in classes, "class")
    _need(matches(r"0|1|0\.[0-9]{0,3}[1-9]", finding["confidence"]), "confidence")
    start, end, records = finding["start"], finding["end"], projection.records
    _need(type(start) is int and type(end) is int and start < end, "offset")
    before = bisect.bisect_right(records, start, key=lambda record: record.start)
    _need(before and end <= records[before - 1].end, "offset")
    evidence = projection.frame[start:end]
    try:
        evidence.decode()
    except UnicodeDecodeError:
        raise ScannerError("offset") from None
    _need(finding["evidenceDigest"] == sha256(evidence), "evidence_digest")


def _need(condition: object, reason: str) -> None:
    if not condition:
        raise ScannerError(reason)
