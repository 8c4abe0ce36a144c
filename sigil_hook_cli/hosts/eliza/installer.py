"""Writes a wrapper for an ELIZA agent to import, since ELIZA has no settings for hooks."""

import json
from collections.abc import Iterator
from pathlib import Path

from sigil_hook_cli.core.locations import home_folder, script_folder
from sigil_hook_cli.registration.bridge import BridgedInstaller, folder_for, is_our_folder
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.installer import Registered


class Note(Document):
    """Our own note of where the wrapper is. It needs no backup, and goes when it is empty."""

    def save(self, backup_folder: Path | None = None) -> list[Path]:
        self._stored = b""
        if self.content:
            super().save()
        else:
            self.path.unlink(missing_ok=True)
        return []


class ElizaInstaller(BridgedInstaller):
    name = "eliza"
    title = "ELIZA"
    executable = "elizaos"
    bridge = Path(__file__).with_name("bridge.mjs")

    def settings_file(self, scope: str) -> Path:
        return Path(script_folder(home_folder()), "eliza.json")

    def open(self, path: Path) -> Document:
        return Note(path)

    def add(self, document: Document, script: Path, arguments: list[str]) -> None:
        document.content["wrapper"] = str(folder_for(script))

    def remove(self, document: Document) -> None:
        document.content.pop("wrapper", None)

    def registered_in(self, document: Document) -> Iterator[Registered]:
        if is_our_folder(folder := document.content.get("wrapper", "")):
            yield self.registered_at(folder, document.path)

    def last_step(self, script: Path) -> str:
        module = json.dumps(str(folder_for(script) / "index.mjs"), ensure_ascii=False)
        return f"Pass each action to guardAction: import {{ guardAction }} from {module};"

    def version_finding(self) -> Finding:
        problem = "In ELIZA, only the actions that your code passes to guardAction are judged."
        return Finding.warning(problem)


INSTALLER = ElizaInstaller()
