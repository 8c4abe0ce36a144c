"""The real names of proxied MCP tools, which a running proxy leaves for the hook.

A host respells `get.page` as `get_page`. Sign's answer about one name says nothing of the other,
so the proxy can reuse it only if the hook asked about the real name in the first place.

Each proxy appends to a file of its own and keeps it locked, so its names count only while it runs.
"""

import contextlib
import fcntl
import json
import os
import re
import threading
from collections.abc import Iterable, Iterator
from typing import IO

from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.calls.wire_format import WireFormat
from sigil_hook_cli.core.locations import TOOL_NAMES_FOLDER
from sigil_hook_cli.settings.load import Settings

_SUFFIX = ".jsonl"


class ToolNames:
    """One proxy's file. If it cannot be written, Sign is merely asked about both spellings."""

    def __init__(self, state_dir: str, server_id: str) -> None:
        self._state_dir = state_dir
        self._server_id = server_id
        self._known: set[str] = set()
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def add(self, names: Iterable[object]) -> None:
        with self._lock, contextlib.suppress(OSError):
            if new := {name for name in names if isinstance(name, str)} - self._known:
                self._file = self._file or self._create()
                self._file.write(json.dumps([self._server_id, *sorted(new)]).encode() + b"\n")
                self._file.flush()
                self._known |= new

    def _create(self) -> IO[bytes]:
        folder = f"{self._state_dir}/{TOOL_NAMES_FOLDER}"
        for each in (self._state_dir, folder):
            os.makedirs(each, mode=0o700, exist_ok=True)
        for file in _files(folder):
            if not _is_held(file):
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(file.name)
        path = f"{folder}/{os.urandom(8).hex()}"
        file = open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")  # noqa: SIM115
        fcntl.flock(file, fcntl.LOCK_EX)
        os.rename(path, path + _SUFFIX)  # only now, or another proxy could take it for a dead one's
        return file


def with_real_names(use: ToolUse, settings: Settings) -> ToolUse:
    """Return the call with its server's and tool's real names, if just one proxied tool fits."""
    if "__" not in use.name or use.server_tool or settings.manifest.wire == WireFormat.FROZEN:
        return use
    wanted = _folded(use.name.removeprefix("mcp__"))
    fitting = {
        (server, tool)
        for server, *tools in _lines(f"{settings.state_dir}/{TOOL_NAMES_FOLDER}")
        if use.server in (None, server) and wanted.startswith(_folded(server))
        for tool in tools
        if _folded(f"{server}__{tool}") == wanted
    }
    if len(fitting) != 1:
        return use
    [(server, tool)] = fitting
    return use._replace(server=server, server_tool=tool)


def _folded(name: str) -> str:
    """Blank out every character that some host replaces."""
    return re.sub(r"[^A-Za-z0-9]", "_", name)


def _lines(folder: str) -> Iterator[list[str]]:
    for file in _files(folder):
        if _is_held(file):
            yield from (json.loads(line) for line in file if line.endswith(b"\n"))


def _files(folder: str) -> Iterator[IO[bytes]]:
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.endswith(_SUFFIX):
            with contextlib.suppress(FileNotFoundError), open(f"{folder}/{name}", "rb") as file:
                yield file


def _is_held(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False
