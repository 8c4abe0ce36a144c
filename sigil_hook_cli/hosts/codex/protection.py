"""How Codex's hooks can be switched off. Checked against Codex 0.177.4."""

from collections.abc import Sequence

from sigil_hook_cli.hosts import command_line
from sigil_hook_cli.hosts.protection import Lookup, Protection

_FEATURE = ("hooks", "codex_hooks")  # its name now, and its earlier one
_MANAGING = ("completion", "doctor", "features", "help", "login", "logout", "mcp", "plugin")


def _switches_off(arguments: Sequence[str], lookup: Lookup) -> str | None:
    if command_line.only_asks_for_help(arguments):
        return None
    disabled = command_line.words_after(arguments, "features", ("disable",)) or []
    if any(name in _FEATURE for name in disabled):
        return "features disable hooks"
    if command_line.starts_no_agent(arguments, _MANAGING):
        return None
    if any(name in _FEATURE for name in command_line.option_values(arguments, "--disable")):
        return "--disable hooks"
    if any(map(_overrides_hooks, command_line.option_values(arguments, "-c", "--config"))):
        return "overriding the hooks' settings"
    if variable := command_line.first_set(lookup, ("HOME", "CODEX_HOME")):
        return f"setting {variable}"
    # A hook runs only if config.toml records that it is trusted.
    return command_line.first_option(arguments, ("--ignore-user-config",))


def _overrides_hooks(override: str) -> bool:
    """Tell whether a `-c key=value` could turn the feature off, or disable or distrust a hook."""
    key, _, value = override.partition("=")
    match [name.strip(" \"'") for name in key.split(".")]:
        case ["hooks", *_]:
            return True
        case ["features"]:
            return "hooks" in value or "\\" in value  # TOML can spell a key with escapes
        case ["features", name]:
            return name in _FEATURE and value.strip() != "true"
    return False


PROTECTION = Protection(
    programs=("codex", "@openai/codex"),
    folder=".codex",
    variable="CODEX_HOME",
    # Codex loads .env into its environment, and sources a snapshot before each command.
    files=("config.toml", "hooks.json", ".env", "shell_snapshots"),
    home_files=(),
    project_files=(".codex/config.toml", ".codex/hooks.json"),
    system_files=("/etc/codex",),
    switches_off=_switches_off,
    file_globs=("*.config.toml",),  # `--profile NAME` lays NAME.config.toml over config.toml
    scratch=(".tmp", "cache", "log", "tmp"),
)
