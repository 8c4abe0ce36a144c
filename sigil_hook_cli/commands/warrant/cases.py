"""The file of expected verdicts that `warrant test` reads."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.wire import MAX_PAYLOAD_BYTES

VERDICTS = ("allow", "deny", "hold")

_GAP = re.compile(r"[\s,]*")


class CaseError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


class Expectation(NamedTuple):
    line: int
    name: str
    payload: bytes
    verdict: str
    code: str | None


def read_cases(data: bytes, shell_tool: str = "Bash") -> list[Expectation]:
    data = data.removeprefix(codecs.BOM_UTF8)
    is_array = data.lstrip().startswith(b"[")
    rows = _elements(data) if is_array else enumerate(data.split(b"\n"), 1)
    return [_case(line, row, shell_tool) for line, row in rows if row.strip()]


def _elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each element of an array, with the line that it starts on."""
    try:
        text = data.decode()
        count = len(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise CaseError(getattr(error, "lineno", 1), "the array is not valid JSON") from None
    line, previous, end = 1, 0, text.index("[") + 1
    for _ in range(count):
        gap = _GAP.match(text, end)
        start = gap.end() if gap else end
        line += text.count("\n", previous, start)
        previous, end = start, json.JSONDecoder().raw_decode(text, start)[1]
        yield line, text[start:end].encode()


def _case(line: int, row: bytes, shell_tool: str) -> Expectation:
    try:
        body: dict[str, Any] = strict_json.parse_object(row, max_bytes=MAX_PAYLOAD_BYTES)
    except strict_json.JsonError as error:
        raise CaseError(line, f"{error}; write one JSON object a line") from None
    verdict, code, name = (body.pop(key, None) for key in ("expect", "code", "name"))
    if verdict not in VERDICTS:
        raise CaseError(line, '"expect" must be "allow", "deny" or "hold"')
    if code is not None and (not isinstance(code, str) or verdict == "allow"):
        raise CaseError(line, '"code" must be text, and goes only with "deny" or "hold"')
    if "command" in body and "tool_input" not in body:
        body = {"tool_name": shell_tool, "tool_input": {"command": body.pop("command")}, **body}
    if "tool_name" not in body:
        raise CaseError(line, 'a case needs "tool_name" and "tool_input", or just "command"')
    label = str(name or body["tool_name"])
    return Expectation(line, label, json.dumps(body).encode(), verdict, code)
