"""A host's settings file. It is somebody else's, so it is changed as little as possible."""

import copy
import json
import re
import time
from pathlib import Path
from typing import Any

from sigil_hook_cli.core.atomic_write import replace_file
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.formats.strict_json import JsonObject

_MAX_BYTES = 256 * 1024 * 1024
_MAX_DEPTH = 200


class Document:
    """A JSON object on disk. A missing or empty file is an empty object."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.linked: Document | None = None  # another file that must change with it
        try:
            self._stored = path.read_bytes() if path.exists() else b""
            self.content = self._parse(self._stored) if self._stored.strip() else {}
        except (OSError, ValueError) as error:
            raise self.refused(str(error)) from None
        self._original = copy.deepcopy(self.content)

    def member(self, kind: type, *keys: str, create: bool = False) -> Any:
        """Return the object or list at `keys`. A missing one is empty, and added if `create`."""
        value: Any = self.content
        for depth, key in enumerate(keys, 1):
            wanted = kind if depth == len(keys) else dict
            if value.get(key) is None:
                if not create:
                    return kind()
                value[key] = wanted()
            value = value[key]
            if not isinstance(value, wanted):
                name = ".".join(keys[:depth])
                raise self.refused(f"{name} is not {'a list' if wanted is list else 'an object'}")
        return value

    def drop_if_empty(self, *keys: str) -> None:
        """Remove the member at `keys` if it is empty, and so on upwards."""
        parent = self.member(dict, *keys[:-1])
        if parent.get(keys[-1]) in ([], {}):
            del parent[keys[-1]]
            if keys[:-1]:
                self.drop_if_empty(*keys[:-1])

    def has_changed(self) -> bool:
        return self.content != self._original or bool(self.linked and self.linked.has_changed())

    def save(self, backup_folder: Path | None = None) -> list[Path]:
        """Write any change. Returns the backups of what was there."""
        backups = self.linked.save() if self.linked else []
        if self.content == self._original:
            return backups
        if self._stored:
            backups.append(self._back_up(backup_folder or self.path.parent))
        line_end = "\r\n" if b"\r\n" in self._stored else "\n"
        replace_file(self.path, self.text().replace("\n", line_end).encode())
        return backups

    def text(self) -> str:
        first_indent = re.search(rb"\n([ \t]+)", self._stored)
        indent = first_indent[1].decode() if first_indent else "  "
        return json.dumps(self.content, indent=indent, ensure_ascii=False) + "\n"

    def refused(self, problem: str) -> Denial:
        message = f"{self.path} cannot be used: {problem}. Mend it, then try again."
        return Denial(Code.CONFIG_INVALID, message)

    def _parse(self, data: bytes) -> JsonObject:
        content = strict_json.parse_object(data, max_bytes=_MAX_BYTES, max_depth=_MAX_DEPTH)
        json.dumps(content, allow_nan=False)  # such as 1e400, which could not be written back
        return content

    def _back_up(self, folder: Path) -> Path:
        stamp = time.strftime("%Y%m%dT%H%M%S")
        earlier = len(list(folder.glob(f"{self.path.name}.sigil-hook-{stamp}*")))
        backup = folder / f"{self.path.name}.sigil-hook-{stamp}-{earlier + 1}.bak"
        replace_file(backup, self._stored)
        return backup
