"""JSON that every reader understands in the same way.

The checks, in order: size; UTF-8 (one leading byte-order mark is dropped); then, the first from
the left, a repeated key, bad syntax, a lone surrogate or too much depth.
"""

import json
import re
from typing import Any, Literal, NoReturn

JsonObject = dict[str, Any]
Fault = Literal["too_large", "encoding", "duplicate_key", "malformed"]

MAX_DEPTH = 32
# Longer literals are beyond any double, and int() is quadratic on them.
_MAX_INTEGER_DIGITS = 400
_TOKEN = r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}"]|[^\s,:\[\]{}"]+'


class JsonError(ValueError):
    """The bytes are not strict JSON. The message never quotes them."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


def parse(data: bytes, *, max_bytes: int, max_depth: int = MAX_DEPTH) -> Any:
    """Return the value in `data`. The root has depth 1, and every child is one deeper."""
    if len(data) > max_bytes:
        raise JsonError("too_large", f"it is larger than {max_bytes:,} bytes")
    try:
        text = data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise JsonError("encoding", f"it is not UTF-8 (byte {error.start})") from None
    try:
        value = _DECODER.decode(text)
        _check_values(value, max_depth)
    except json.JSONDecodeError as error:
        _raise_first_fault(text[: error.pos], max_depth)
        problem = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise JsonError("malformed", problem if text.strip() else "it is empty") from None
    except (ValueError, RecursionError):
        _raise_first_fault(text, max_depth)
        raise JsonError("malformed", "it is nested too deeply") from None
    return value


def parse_syntax(data: bytes) -> Any:
    """For what is only passed on: any depth and any string will do, but no repeated key."""
    try:
        return _DECODER.decode(data.decode())
    except (ValueError, RecursionError):
        raise JsonError("malformed", "it is not strict JSON") from None


def parse_object(data: bytes, *, max_bytes: int, max_depth: int = MAX_DEPTH) -> JsonObject:
    value = parse(data, max_bytes=max_bytes, max_depth=max_depth)
    if not isinstance(value, dict):
        raise JsonError("malformed", "it is not a JSON object")
    return value


def _unique(pairs: list[tuple[str, Any]]) -> JsonObject:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise ValueError
    return members


def _integer(literal: str) -> int | float:
    if literal == "-0" or len(literal) > _MAX_INTEGER_DIGITS:
        return float(literal)
    return int(literal)


def _no_constant(name: str) -> NoReturn:
    raise ValueError


_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique, parse_int=_integer, parse_constant=_no_constant
)


def _check_values(root: Any, max_depth: int) -> None:
    level = [root]
    for _ in range(max_depth):
        children: list[Any] = []
        for value in level:
            if isinstance(value, str):
                if not value.isascii():
                    value.encode()  # raises on a lone surrogate
            elif isinstance(value, dict):
                children += value
                children += value.values()
            elif isinstance(value, list):
                children += value
        if not children:
            return
        level = children
    raise ValueError


def _raise_first_fault(text: str, max_depth: int) -> None:
    """Name the leftmost fault in `text`, whose syntax is sound up to that fault.

    The decoder shows an object to its hook only once it is closed, so it cannot tell the order.
    """
    open_keys: list[set[str]] = []
    for token in re.finditer(_TOKEN, text):
        word, string, colon = token[0], token[1], token[2]
        if word == '"':  # the text ends inside this string
            return
        if word in ("]", "}"):
            open_keys.pop()
        elif len(open_keys) >= max_depth:
            raise JsonError("malformed", f"it is nested deeper than {max_depth} levels")
        elif word in ("[", "{"):
            open_keys.append(set())
        elif word.startswith(("NaN", "Infinity", "-Infinity")):
            raise JsonError("malformed", "it holds NaN or Infinity")
        elif string:
            _check_string(json.loads(string), open_keys[-1] if colon else set())


def _check_string(string: str, earlier_keys: set[str]) -> None:
    if re.search("[\ud800-\udfff]", string):
        raise JsonError("malformed", "a string holds a lone surrogate")
    if string in earlier_keys:
        raise JsonError("duplicate_key", "an object has the same key twice")
    earlier_keys.add(string)
