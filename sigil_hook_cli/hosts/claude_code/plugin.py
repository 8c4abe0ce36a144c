"""The plugin for Claude Code and Cowork: a folder that is its own marketplace."""

import contextlib
import hashlib
import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from sigil_hook_cli import __version__
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.answers import answers_of
from sigil_hook_cli.hosts.claude_code import switches
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.groups import entries, entry_words, weaknesses
from sigil_hook_cli.registration.installer import TIMEOUT_SECONDS, Registered
from sigil_hook_cli.registration.script import denying_lines, opening_lines
from sigil_hook_cli.wire import KEY_VARIABLES

HOSTS = ("claude-code", "cowork")
NAME = "sigil-hook"
MARKETPLACE = "sigil"
MANIFEST = ".claude-plugin/plugin.json"
SCRIPT = "scripts/hook"
ROOT = "${CLAUDE_PLUGIN_ROOT}"
_HOOKS = "hooks/hooks.json"
_DESCRIPTION = "Judges each tool call before it runs, and blocks it on any error."
_README = f"""\
# {NAME}

{_DESCRIPTION}

Each user needs the `sigil-hook` executable in `~/.local/bin`, `/usr/local/bin` or Homebrew's
folder. Without it, every call is blocked. If Sigil Sign is the authority, each also needs
an API key of their own: set this plugin's option, or run `sigil-hook init`.

`sigil-hook doctor` checks the result. `sigil-hook plugin` wrote this folder; run it again to change
the policy.
"""
_KEY_OPTION = {
    "type": "string",
    "title": "Sigil API key",
    "description": "Your own key for Sigil Sign. The local authority needs none.",
    "sensitive": True,
}
# Never PATH, which a repository can set. Nor may it choose code for Python through these.
_PLACES = '"$HOME/.local/bin" /opt/homebrew/bin /usr/local/bin /usr/bin'
_LOAD_CODE = """PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONPLATLIBDIR PYTHONPYCACHEPREFIX
PYTHONWARNINGS PYTHONINSPECT PYTHONSTARTUP PYTHONEXECUTABLE PYTHONOPTIMIZE __PYVENV_LAUNCHER__"""
_NOT_INSTALLED = Denial(
    Code.CONFIG_MISSING,
    "The plugin is on, but the sigil-hook executable is missing or broken. Install it with "
    "`pipx install` or `uv tool install`, or link it into ~/.local/bin.",
)


def files(
    host: str, arguments: list[str], carried: dict[str, bytes], launcher: list[str]
) -> dict[str, bytes]:
    """Return the plugin's files by relative path. Its script tries `launcher` first."""
    entry = {
        "type": "command",
        "command": f"{ROOT}/{SCRIPT}",
        "args": arguments,
        "timeout": TIMEOUT_SECONDS,
        "onFailure": "block",
    }
    content = carried | {
        _HOOKS: _json({"hooks": {"PreToolUse": [{"hooks": [entry]}]}}),
        SCRIPT: _script(host, arguments, launcher).encode(),
    }
    # Hosts update an installed plugin only when its version changes.
    digest = hashlib.sha256(b"\0".join(content.values())).hexdigest()
    about = {"name": NAME, "description": _DESCRIPTION}
    manifest = about | {
        "version": f"{__version__}-p{digest[:8]}",
        "author": {"name": NAME},
        "license": "MIT",
        "userConfig": {"sigil_api_key": _KEY_OPTION},
    }
    marketplace = {
        "name": MARKETPLACE,
        "description": _DESCRIPTION,
        "owner": {"name": NAME},
        "plugins": [about | {"source": "./"}],
    }
    return content | {
        "README.md": _README.encode(),
        MANIFEST: _json(manifest),
        ".claude-plugin/marketplace.json": _json(marketplace),
    }


def _script(host: str, arguments: list[str], launcher: list[str]) -> str:
    words = [f'"{word}"' if word.startswith(ROOT) else shlex.quote(word) for word in arguments]
    lines = [
        *opening_lines("plugin", " ".join(words), portable=True),
        f'[ -x {shlex.quote(launcher[0])} ] && {shlex.join(launcher)} "$@" && exit 0',
        f"unset {' '.join(_LOAD_CODE.split())}",
        f"for folder in {_PLACES}; do",
        '    [ -x "$folder/sigil-hook" ] && "$folder/sigil-hook" "$@" && exit 0',
        "done",
        *denying_lines(answers_of(host).deny_output, _NOT_INSTALLED),
    ]
    return "\n".join(lines) + "\n"


def _json(value: JsonObject) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n"


def arguments_in(folder: Path) -> list[str]:
    """Return the flags of the plugin in a folder; none if there is no plugin."""
    found = [entry_words(entry)[1:] for _, entry in entries(Document(folder / _HOOKS))]
    return [word.replace(ROOT, str(folder)) for word in found[0]] if found else []


def installed_copies(host_folder: Path, settings_files: list[Path]) -> Iterator[Registered]:
    installed = Document(host_folder / "plugins/installed_plugins.json")
    for name, copies in installed.member(dict, "plugins").items():
        if name.partition("@")[0] != NAME or not copies:
            continue
        # From a marketplace that is a folder, the host runs that folder and not its own copy.
        markets = Document(host_folder / "plugins/known_marketplaces.json")
        source = markets.member(dict, name.partition("@")[2], "source")
        is_in_place = source.get("source") == "directory" and name == f"{NAME}@{MARKETPLACE}"
        match source if is_in_place else copies:
            case {"path": str(root)} | [{"installPath": str(root)}, *_]:
                pass
            case _:
                raise installed.refused(f"it does not say where {name} is")
        hooks = Document(Path(root, _HOOKS))
        if not list(entries(hooks)):
            raise hooks.refused("it is gone or has no hook, so the plugin does nothing")
        env = {"CLAUDE_PLUGIN_ROOT": root} | _key_option(host_folder, name)
        deciding, is_enabled = _enabled(name, settings_files)
        is_managed = is_enabled and deciding in switches.managed_files()
        for group, entry in entries(hooks):
            words = [word.replace(ROOT, root) for word in entry_words(entry)]
            findings = [*weaknesses(group, entry, hooks.path)]
            if not is_enabled:
                findings.append(_disabled(name, deciding))
            found = Registered(hooks.path, words, words[1:], env, tuple(findings))
            yield found._replace(is_enabled=is_enabled, is_managed=is_managed)


def _enabled(name: str, settings_files: list[Path]) -> tuple[Path | None, bool]:
    """Return the file with the last word on a plugin, and whether that enables it."""
    for path in reversed(settings_files):
        with contextlib.suppress(Denial):  # reported on its own
            state = Document(path).member(dict, "enabledPlugins").get(name)
            if state is not None:
                return path, bool(state)
    return None, False


def _disabled(name: str, path: Path | None) -> Finding:
    if path is None:
        return Finding.failure(f"The plugin {name} is not enabled.", f"Enable {name}.")
    problem = f"enabledPlugins in {path} switches the plugin {name} off."
    return Finding.failure(problem, "Set it to true.")


def _key_option(host_folder: Path, name: str) -> dict[str, str]:
    """Return the key's variable as the host sets it. We do not look in macOS's keychain."""
    secrets = Document(host_folder / ".credentials.json").member(dict, "pluginSecrets", name)
    return {KEY_VARIABLES[0]: secrets["sigil_api_key"]} if "sigil_api_key" in secrets else {}
