"""`sof-rp-projection-v1`: all that a result would disclose, as one frame of named values."""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sigil_hook_cli.formats import commit

CONTENT_TYPE = "application/vnd.sigil.response-projection.v1"
MAX_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 16
FAILURE, UNSUPPORTED = "evaluator_failure", "unsupported_binary_result"

_MAGIC = b"SOF-RP-PROJECTION-1\n"
_COUNT, _SIZE = struct.Struct(">I"), struct.Struct(">Q")
_JSON_MEMBERS = ("structuredContent", "_meta", "annotations", "size", "icons")  # the rest are text
_LINK = ("uri", "name", "title", "description", "mimeType", "size", "icons")
# The members that are required, and all of them in the order of their records.
_BLOCKS = {
    "text": ({"text"}, ("text", "annotations", "_meta")),
    "resource": ({"resource"}, ("resource", "annotations", "_meta")),
    "resource_link": ({"uri", "name"}, (*_LINK, "annotations", "_meta")),
}
_RESOURCE = ({"uri", "text"}, ("uri", "text", "mimeType", "_meta"))


class ProjectionError(ValueError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"The result cannot be inspected: {reason}.")
        self.reason = reason


class Record(NamedTuple):
    path: str
    raw: bytes
    start: int  # where `raw` lies in the frame
    end: int

    @property
    def value(self) -> str:
        return self.raw.decode()

    def is_json(self) -> bool:
        return self.path.endswith(_JSON_MEMBERS)


class Projection:
    """Its frame, records and digest are made together, so they cannot disagree."""

    content_type = CONTENT_TYPE

    def __init__(self, values: Iterable[tuple[str, bytes]]) -> None:
        pieces: list[bytes] = []
        records = []
        end = len(_MAGIC) + _COUNT.size
        for path, raw in values:
            head = _COUNT.pack(len(path)) + path.encode() + _SIZE.pack(len(raw))
            start = end + len(head)
            end = start + len(raw)
            if end > MAX_BYTES:
                raise ProjectionError("projection_limit")
            pieces += (head, raw)
            records.append(Record(path, raw, start, end))
        self._records = tuple(records)
        self._frame = b"".join([_MAGIC, _COUNT.pack(len(records)), *pieces])
        self._digest = sha256(self._frame)

    @property
    def records(self) -> tuple[Record, ...]:
        return self._records

    @property
    def frame(self) -> bytes:
        return self._frame

    @property
    def digest(self) -> str:
        return self._digest


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def project_call_tool_result(result: Any) -> Projection:
    """Raises ProjectionError, whose `reason` is the one to block with."""
    members = {"content", "structuredContent", "isError", "_meta"}
    if not isinstance(result, dict) or not result.keys() <= members:
        raise ProjectionError(FAILURE)
    if not isinstance(result.get("isError", False), bool):
        raise ProjectionError(FAILURE)
    _check_depth(result)
    if not isinstance(result.get("content"), list):
        raise ProjectionError(FAILURE)
    return Projection(_values(result))


def _check_depth(result: Any) -> None:
    level = [result]
    for _ in range(MAX_DEPTH - 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if child and isinstance(child, (dict, list))
        ]
    if level:  # something at the deepest level holds something
        raise ProjectionError("nesting_limit")


def _values(result: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    for index, block in enumerate(result["content"]):
        kind = block.get("type") if isinstance(block, dict) else None
        if not isinstance(kind, str) or kind not in _BLOCKS:
            raise ProjectionError(UNSUPPORTED)
        members = {name: value for name, value in block.items() if name != "type"}
        yield from _members(f"/content/{index}/", members, *_BLOCKS[kind])
    for name in ("structuredContent", "_meta"):
        if name in result:
            yield f"/{name}", _encoded(name, result[name])


def _members(
    prefix: str, source: Any, required: set[str], names: tuple[str, ...]
) -> Iterator[tuple[str, bytes]]:
    present = [name for name in names if name in source] if isinstance(source, dict) else []
    if not required.issubset(present) or len(present) < len(source):
        raise ProjectionError(UNSUPPORTED)
    for name in present:
        if name == "resource":
            yield from _members(f"{prefix}resource/", source[name], *_RESOURCE)
        else:
            yield prefix + name, _encoded(name, source[name])


def _encoded(name: str, value: Any) -> bytes:
    if name not in _JSON_MEMBERS and not isinstance(value, str):
        raise ProjectionError(UNSUPPORTED)
    if isinstance(value, str) and len(value) > MAX_BYTES:
        raise ProjectionError("projection_limit")
    try:
        return commit.encode(value) if name in _JSON_MEMBERS else str.encode(value)
    except ValueError:
        raise ProjectionError(FAILURE) from None
