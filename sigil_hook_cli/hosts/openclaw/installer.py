"""Writes the OpenClaw plugin that starts the hook, and the settings that load it."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.hosts.openclaw.protection import PROTECTION
from sigil_hook_cli.registration.bridge import BridgedInstaller, folder_for, is_our_folder
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.installer import Registered
from sigil_hook_cli.registration.json5_document import Json5Document

ID = "sigil-hook"
_PATHS = ("plugins", "load", "paths")
_ENTRIES = ("plugins", "entries")
_ALLOW = ("plugins", "allow")
_PLUGIN = {
    "id": ID,
    "name": ID,
    "activation": {"onStartup": True},
    "configSchema": {"type": "object", "additionalProperties": False},
}


class OpenClawInstaller(BridgedInstaller):
    name = "openclaw"
    title = "OpenClaw"
    executable = "openclaw"
    bridge = Path(__file__).with_name("bridge.mjs")

    def settings_file(self, scope: str) -> Path:
        home = _from_env("OPENCLAW_HOME") or Path.home()
        folder = _from_env(PROTECTION.variable) or home / PROTECTION.folder
        return _from_env("OPENCLAW_CONFIG_PATH") or folder / "openclaw.json"

    def open(self, path: Path) -> Document:
        return Json5Document(path)

    def package(self) -> dict[str, Any]:
        return super().package() | {"openclaw": {"extensions": ["./index.mjs"]}}

    def companions(self, script: Path, arguments: list[str]) -> dict[Path, str]:
        plugin = {folder_for(script) / "openclaw.plugin.json": json.dumps(_PLUGIN, indent=2) + "\n"}
        return super().companions(script, arguments) | plugin

    def add(self, document: Document, script: Path, arguments: list[str]) -> None:
        ours = str(folder_for(script))
        paths = document.member(list, *_PATHS, create=True)
        paths[:] = [path for path in paths if path == ours or not is_our_folder(path)]
        if ours not in paths:
            paths.append(ours)
        document.member(dict, *_ENTRIES, ID, create=True)["enabled"] = True
        allowed = document.member(list, *_ALLOW)
        if allowed and ID not in allowed:  # an empty list allows every plugin
            allowed.append(ID)
        _check_writable(document, "Add what `sigil-hook install openclaw --print` gives")

    def remove(self, document: Document) -> None:
        paths = document.member(list, *_PATHS)
        if not any(map(is_our_folder, paths)):
            return
        paths[:] = [path for path in paths if not is_our_folder(path)]
        document.member(dict, *_ENTRIES).pop(ID, None)
        allowed = document.member(list, *_ALLOW)
        if ID in allowed and len(allowed) > 1:  # emptying it would let every plugin in
            allowed.remove(ID)
        document.drop_if_empty(*_PATHS)
        document.drop_if_empty(*_ENTRIES)
        _check_writable(document, f"Remove {ID} from `plugins`")

    def registered_in(self, document: Document) -> Iterator[Registered]:
        for folder in filter(is_our_folder, document.member(list, *_PATHS)):
            yield self.registered_at(folder, document.path)

    def switched_off_by(self, document: Document) -> Iterator[Finding]:
        if not any(map(is_our_folder, document.member(list, *_PATHS))):
            return
        allowed = document.member(list, *_ALLOW)
        is_disabled = document.member(dict, *_ENTRIES, ID).get("enabled") is False
        causes = {
            ("enabled", "Set it to true."): document.content["plugins"].get("enabled") is False,
            (f"entries.{ID}.enabled", "Set it to true."): is_disabled,
            ("allow", f'Add "{ID}" to it.'): allowed and ID not in allowed,
            ("deny", f'Remove "{ID}" from it.'): ID in document.member(list, "plugins", "deny"),
        }
        for (key, fix), applies in causes.items():
            if applies:
                yield Finding.failure(f"plugins.{key} in {document.path} keeps {ID} off.", fix)
        if "$include" in document.content:
            problem = f"{document.path} includes other files, which were not checked."
            yield Finding.warning(problem, f"See that `openclaw plugins list` has {ID} enabled.")

    def last_step(self, script: Path) -> str:
        return "Run `openclaw gateway restart`. Until then a running gateway judges nothing."


def _from_env(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else None


def _check_writable(document: Document, by_hand: str) -> None:
    if not document.has_changed():
        return
    if "$include" in document.member(dict, "plugins"):
        problem = "takes `plugins` from another file"
    elif isinstance(document, Json5Document) and document.loss:
        problem = document.loss
    else:
        return
    raise Denial(Code.CONFIG_INVALID, f"{document.path} {problem}. {by_hand} by hand.")


INSTALLER = OpenClawInstaller()
