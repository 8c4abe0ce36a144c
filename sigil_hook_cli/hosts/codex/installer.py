"""Registers the hook in Codex's hooks.json, and checks that config.toml trusts it."""

import hashlib
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import commit
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.codex.protection import PROTECTION
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.groups import EVENT, GroupedInstaller
from sigil_hook_cli.registration.installer import TIMEOUT_SECONDS, home_of

_REQUIREMENTS = Path("/etc/codex/requirements.toml")
_APPROVE = "Start `codex`, open /hooks and trust sigil-hook. Until then Codex skips it silently."


class _Toml(Document):
    """A TOML settings file, which we read and never write."""

    def _parse(self, data: bytes) -> JsonObject:
        return tomllib.loads(data.decode())


class CodexInstaller(GroupedInstaller):
    name = "codex"
    title = "Codex"
    executable = "codex"
    scopes = ("user", "project")
    scoped_files: ClassVar = {"project": ".codex/hooks.json"}
    inherited_scopes = ("project",)

    def folder(self) -> Path:
        return home_of(PROTECTION.variable, PROTECTION.folder)

    def settings_file(self, scope: str) -> Path:
        return self.folder() / "hooks.json" if scope == "user" else self.file_in(Path.cwd(), scope)

    def group(self, script: Path, arguments: list[str]) -> JsonObject:
        command = shlex.join([str(script), *arguments])
        entry = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
        return {"matcher": "*", "hooks": [entry | {"onFailure": "block"}]}

    def findings_for(
        self, document: Document, group: JsonObject, entry: JsonObject
    ) -> Iterator[Finding]:
        yield from super().findings_for(document, group, entry)
        try:
            yield from self._skipped_because(document, group, entry)
        except Denial as denial:
            yield Finding.failure(denial.message, "Codex does not start on such a file.")

    def _skipped_because(
        self, document: Document, group: JsonObject, entry: JsonObject
    ) -> Iterator[Finding]:
        config = _Toml(self.folder() / "config.toml")
        project = _Toml(Path.cwd() / ".codex" / "config.toml")
        for layer in {each.path: each for each in (config, project)}.values():
            features = layer.member(dict, "features")
            if features.get("hooks", features.get("codex_hooks")) is False:
                problem = f"[features] in {layer.path} switches hooks off."
                yield Finding.failure(problem, "Set `hooks = true` there.")
        if _Toml(_REQUIREMENTS).content.get("allow_managed_hooks_only"):
            problem = f"allow_managed_hooks_only in {_REQUIREMENTS} switches this hook off."
            yield Finding.failure(problem, "Add what `install codex --print` gives to it, as TOML.")
        state = _state(config, document, group, entry)
        if state.get("enabled") is False:
            yield Finding.failure("The hook is disabled in Codex.", "Enable it in /hooks.")
        elif state.get("trusted_hash") != _trust_hash(group, entry):
            yield Finding.failure("Codex does not trust the hook as it now stands.", _APPROVE)

    def last_step(self, script: Path) -> str:
        return _APPROVE


def _state(config: Document, hooks: Document, group: JsonObject, entry: JsonObject) -> JsonObject:
    """Return what config.toml records of a hook, which Codex knows by its file and position."""
    position = f"{hooks.member(list, *EVENT).index(group)}:{group['hooks'].index(entry)}"
    files = (hooks.path, hooks.path.parent.resolve() / hooks.path.name)
    keys = [f"{file}:pre_tool_use:{position}" for file in files]
    return next(filter(None, (config.member(dict, "hooks", "state", key) for key in keys)), {})


def _trust_hash(group: JsonObject, entry: JsonObject) -> str:
    hook = {"async": False, "timeout": 600} | entry
    identity = group | {"event_name": "pre_tool_use", "hooks": [hook]}
    return "sha256:" + hashlib.sha256(commit.encode(identity)).hexdigest()


INSTALLER = CodexInstaller()
