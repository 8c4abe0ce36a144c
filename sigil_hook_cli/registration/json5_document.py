"""A JSON5 settings file. It is read, but rewritten only if it is plain JSON."""

import ast
import json
import re

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.registration.document import Document

_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LOOSE = re.compile(rf"{_STRING}|([\w$]+)(?=\s*:)|,(?=\s*[\]}}])", re.DOTALL)


class Json5Document(Document):
    is_plain = True

    def _parse(self, data: bytes) -> JsonObject:
        try:
            return super()._parse(data)
        except ValueError:
            self.is_plain = False
        text = _COMMENT.sub(lambda found: found[1] or " ", data.decode("utf-8-sig"))
        return super()._parse(_LOOSE.sub(_as_json, text).encode())


def _as_json(found: re.Match[str]) -> str:
    string, bare_key = found.groups()
    if string and string.startswith("'"):
        try:
            return json.dumps(ast.literal_eval(string))
        except SyntaxError:
            raise ValueError("a string in single quotes is malformed") from None
    return json.dumps(bare_key) if bare_key else string or ""
