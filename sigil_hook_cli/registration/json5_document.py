"""A JSON5 settings file. It is read, but rewritten only if it is plain JSON."""

import json5

from sigil_hook_cli.formats.strict_json import JsonError, JsonObject
from sigil_hook_cli.registration.document import Document

_MAX_JSON5_BYTES = 512 * 1024  # the library is slow, and real files are far smaller


class Json5Document(Document):
    loss: str | None = None  # why writing it back as JSON would lose something

    def _parse(self, data: bytes) -> JsonObject:
        try:
            return super()._parse(data)
        except ValueError as error:
            if isinstance(error, JsonError) and error.fault == "duplicate_key":
                self.loss = "has a key twice, and rewriting it would lose the first value"
            else:
                self.loss = "is not plain JSON, and rewriting it would lose its comments and layout"
        return _parse_json5(data)


def _parse_json5(data: bytes) -> JsonObject:
    if len(data) > _MAX_JSON5_BYTES:
        raise ValueError(f"it is not plain JSON, and is larger than {_MAX_JSON5_BYTES:,} bytes")
    try:
        text = data.decode()
        content, error, position = json5.parse(text)
    except UnicodeDecodeError as fault:
        raise ValueError(f"it is not UTF-8 (byte {fault.start})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if error:  # its own message quotes the file, which holds secrets
        lines = text[:position].split("\n")
        raise ValueError(f"it is not valid JSON5 at line {len(lines)}, column {len(lines[-1]) + 1}")
    if not isinstance(content, dict):
        raise ValueError("it is not an object")
    return content
