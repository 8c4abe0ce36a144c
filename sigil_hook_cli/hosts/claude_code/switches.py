"""Which settings and variables switch Claude Code's hooks off. Checked against 2.1.358.

Of several files, the last that has a key decides. Managed hooks outlast every switch but a managed
`disableAllHooks`.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.installer import Registered

MANAGED_FOLDER = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)
_YES = ("1", "true", "yes", "on")
_WITHOUT_HOOKS = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
_RESTRICTED = "CLAUDE_CODE_RESTRICTED"  # the same, but a settings file cannot set it
_OTHER_USER_FILE = "CLAUDE_CODE_USE_COWORK_PLUGINS"  # the user's settings.json is then not read
_ENVIRONMENT = "the environment"


class Layers(NamedTuple):
    """The host's files, in rising order of precedence."""

    state: list[Document]  # ~/.claude.json, of which only `env` counts
    user: list[Document]
    project: list[Document]
    managed: list[Document]


def managed_files() -> list[Path]:
    drop_ins = MANAGED_FOLDER.glob("managed-settings.d/[!.]*.json")
    return [MANAGED_FOLDER / "managed-settings.json", *sorted(filter(Path.is_file, drop_ins))]


def findings(layers: Layers, registrations: list[Registered]) -> Iterator[Finding]:
    is_managed = any(each.is_managed for each in registrations)
    # A project's `false` does not undo the user's `true`, so the two are followed apart.
    chains: list[list[Document]] = [[]] if is_managed else [layers.user, layers.project]
    for path in dict.fromkeys(_set_by("disableAllHooks", x + layers.managed) for x in chains):
        if path:
            yield Finding.failure(f"disableAllHooks in {path} switches the hook off.", "Remove it.")
    if is_managed:
        return
    if path := _set_by("allowManagedHooksOnly", layers.managed):
        problem = f"allowManagedHooksOnly in {path} switches every other hook off."
        yield Finding.failure(problem, "Add what `install claude-code --print` gives to it.")
    if registrations:
        yield from _variables(layers, registrations)


def _variables(layers: Layers, registrations: list[Registered]) -> Iterator[Finding]:
    heeded = layers.state + layers.user + layers.managed
    places = {name: _switched_on_in(name, heeded) for name in _WITHOUT_HOOKS}
    places[_RESTRICTED] = _switched_on_in(_RESTRICTED, [])
    if not {each.source for each in registrations} & {each.path for each in layers.project}:
        places[_OTHER_USER_FILE] = _switched_on_in(_OTHER_USER_FILE, heeded)
    for name, place in places.items():
        if place:
            yield Finding.failure(f"{name} in {place} switches the hook off.", "Unset it there.")
    for document in layers.project:
        for name in _WITHOUT_HOOKS:
            if _is_yes(_env_of(document).get(name)):
                problem = f"{name} in {document.path} asks for hooks to be off."
                yield Finding.warning(problem, "Remove it, though 2.1.358 ignores it in a project.")


def _set_by(key: str, documents: list[Document]) -> Path | None:
    """Return the file that has the last word on a key, if that word is yes."""
    last = next((each for each in reversed(documents) if key in each.content), None)
    return last.path if last and last.content[key] else None


def _switched_on_in(variable: str, documents: list[Document]) -> str | None:
    for document in reversed(documents):
        if variable in (env := _env_of(document)):
            return str(document.path) if _is_yes(env[variable]) else None
    return _ENVIRONMENT if _is_yes(os.environ.get(variable)) else None


def _env_of(document: Document) -> dict[str, Any]:
    env = document.content.get("env")
    return env if isinstance(env, dict) else {}


def _is_yes(value: object) -> bool:
    return str(value).strip().lower() in _YES  # the host takes JSON's 1 and true as text
