"""A YAML settings file, which keeps its comments, quotes and indentation."""

import collections
import difflib
import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedBase, CommentedMap
from ruamel.yaml.error import YAMLError
from ruamel.yaml.representer import RoundTripRepresenter

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.registration.document import Document

_FIRST_CHILD = r"(?m)^( *)\w.*:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*\1( {})"


class _SpeltNulls(RoundTripRepresenter):
    """For files that write `null` where ruamel.yaml would write nothing."""


_SpeltNulls.add_representer(
    type(None), lambda self, _: self.represent_scalar("tag:yaml.org,2002:null", "null")
)


class YamlDocument(Document):
    def member(self, kind: type, *keys: str, create: bool = False) -> Any:
        if create:
            for depth in range(1, len(keys) + 1):
                found = super().member(kind if depth == len(keys) else dict, *keys[:depth])
                if isinstance(found, CommentedBase) and not found:
                    found.fa.set_block_style()  # or `{}` would grow into one long line
        return super().member(kind, *keys, create=create)

    def text(self) -> str:
        before = self._source()
        text = _with_lost_comments(before, self._dump(before))
        try:
            if self._parse(text.encode()) == self.content:
                return text
        except ValueError:
            pass
        raise self.refused("it cannot be rewritten without changing other settings")

    def _source(self) -> str:
        return self._stored.decode("utf-8-sig").replace("\r\n", "\n")

    def _dump(self, like: str) -> str:
        key = re.search(_FIRST_CHILD.format("+") + r"\w", like)
        dash = re.search(_FIRST_CHILD.format("*") + "- ", like)
        offset = len(dash[2]) if dash else 2
        yaml = _yaml()
        yaml.indent(mapping=len(key[2]) if key else 2, sequence=offset + 2, offset=offset)
        yaml.explicit_start = like.startswith("---")
        if ": null" in like:
            yaml.Representer = _SpeltNulls
        stream = io.StringIO()
        if self.content:
            yaml.dump(self.content, stream)
        return stream.getvalue()

    def _parse(self, data: bytes) -> JsonObject:
        try:
            content = _yaml().load(data.decode("utf-8-sig").replace("\r\n", "\n"))
        except YAMLError as error:
            # Its own message quotes the line, which may hold a key.
            mark = getattr(error, "problem_mark", None)
            where = f" at line {mark.line + 1}" if mark else ""
            raise ValueError(f"its YAML is malformed or repeats a key{where}") from None
        if content is None:
            return CommentedMap()
        if not isinstance(content, dict):
            raise ValueError("it is not a mapping")
        return content


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 1 << 20
    return yaml


def _with_lost_comments(before: str, after: str) -> str:
    """ruamel.yaml ties a comment to the value above it, and drops it along with that value."""
    old, new = before.splitlines(), after.splitlines()
    lost = collections.Counter(line.strip() for line in old if line.lstrip().startswith("#"))
    lost -= collections.Counter(line.strip() for line in new)
    lines = []
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(a=old, b=new).get_opcodes():
        if tag != "equal":
            lines += [line for line in old[start:end] if line.strip() in lost]
        lines += new[new_start:new_end]
    return "".join(line + "\n" for line in lines)
