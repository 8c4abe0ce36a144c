"""JSON-RPC on a pipe: one message a line."""

import contextlib
import json
import re
import threading
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.formats.strict_json import JsonObject

# A result of 16 MiB takes more on the wire, where a letter may be written as six characters.
MAX_LINE_BYTES = 64 * 1024 * 1024
BUFFER_BYTES = 64 * 1024
_CHUNK_BYTES = 1024 * 1024
_EDGE_BYTES = 256
_ID = rb'"id"\s*:\s*(-?[0-9]{1,20}|"[^"\\]{0,128}")'
_PLAIN_MEMBER = rb'\s*"\w+"\s*:\s*"[^"]*"\s*'
PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INTERNAL_ERROR = -32700, -32600, -32601, -32603


class RpcLine(NamedTuple):
    raw: bytes
    message: JsonObject | None  # None if it is too long, or not one that all would read alike

    def guessed_ids(self) -> list[Any]:
        """Guess an unreadable line's own id, if that stands near its start or its end."""
        found = re.findall(rb"\A\{(?:%s,)*\s*%s" % (_PLAIN_MEMBER, _ID), self.raw[:_EDGE_BYTES])
        last = rb"%s(?:,%s)*\s*\}\s*\Z" % (_ID, _PLAIN_MEMBER)
        found = found or re.findall(last, self.raw[-_EDGE_BYTES:])
        ids = [text.decode(errors="replace") for text in found]
        return [text[1:-1] if text.startswith('"') else int(text) for text in ids]


class Writer:
    """Whole lines from any thread. Once the other end has gone, they are dropped."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._lock = threading.Lock()

    def write(self, line: bytes) -> None:
        with self._lock, contextlib.suppress(OSError, ValueError):
            self._stream.write(line)
            self._stream.flush()

    def reply(self, request_id: Any, answer: JsonObject) -> None:
        """Answer a request. An id that is unknown is left out, since MCP allows no null one."""
        known = {} if request_id is None else {"id": request_id}
        self.write(encode({"jsonrpc": "2.0", **known, **answer}))

    def close(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._stream.close()


def encode(message: Any) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def error(code: int, text: str) -> JsonObject:
    return {"error": {"code": code, "message": text}}


def read(stream: IO[bytes]) -> Iterator[RpcLine]:
    """Yield a stream's messages. A batch comes as its members, each on a line of its own."""
    while raw := stream.readline(MAX_LINE_BYTES):
        if len(raw) == MAX_LINE_BYTES and not raw.endswith(b"\n"):
            raw = raw[:_EDGE_BYTES]
            yield RpcLine(raw + _rest_of_line(stream), None)
        elif not raw.isspace():
            yield from _parsed(raw)


def _rest_of_line(stream: IO[bytes]) -> bytes:
    """Skip the rest of an overlong line, and return only its end."""
    end = b""
    while not end.endswith(b"\n") and (chunk := stream.readline(_CHUNK_BYTES)):
        end = (end + chunk)[-_EDGE_BYTES:]
    return end


def _parsed(raw: bytes) -> list[RpcLine]:
    try:
        value = strict_json.parse_syntax(raw)
    except ValueError:
        return [RpcLine(raw, None)]
    if isinstance(value, list):
        return [RpcLine(encode(member), _as_message(member)) for member in value]
    if b"\r" in raw:  # here it is only white space, but some readers would end the line at it
        raw = raw[:-2].replace(b"\r", b" ") + raw[-2:]
    return [RpcLine(raw if raw.endswith(b"\n") else raw + b"\n", _as_message(value))]


def _as_message(value: Any) -> JsonObject | None:
    """Return the value if it is a request or an answer, and not both."""
    if not isinstance(value, dict) or type(value.get("id")) not in (str, int, float, type(None)):
        return None
    kinds = [name for name in map(str.lower, value) if name in ("method", "result", "error")]
    is_plain = len(kinds) == 1 and kinds[0] in value and isinstance(value.get("method", ""), str)
    return value if is_plain and value.get("jsonrpc") == "2.0" else None
