"""How Claude Code's hooks can be switched off. Checked against Claude Code 2.1.358."""

import json
from collections.abc import Sequence

from sigil_hook_cli.hosts import command_line
from sigil_hook_cli.hosts.protection import Lookup, Protection

_WITHOUT_HOOKS = ("--bare", "--safe-mode", "--restricted")
_SWITCHES = (
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SAFE_MODE",
    "CLAUDE_CODE_RESTRICTED",
    "CLAUDE_CODE_USE_COWORK_PLUGINS",  # it then reads cowork_settings.json instead
)
# Each of these has the host look for its settings or plugins elsewhere, or wraps a hook's command.
_REDIRECTIONS = (
    "HOME",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_MANAGED_SETTINGS_PATH",
    "CLAUDE_CODE_PLUGIN_CACHE_DIR",
    "CLAUDE_CODE_SHELL_PREFIX",
)
_SETTINGS_WITHOUT_HOOKS = ("disableAllHooks", "allowManagedHooksOnly")
_MANAGING = ("auth", "doctor", "install", "logs", "mcp", "plugin", "plugins", "update", "upgrade")
_REMOVING = ("disable", "uninstall", "remove", "rm")


def _switches_off(arguments: Sequence[str], lookup: Lookup) -> str | None:
    if command_line.only_asks_for_help(arguments):
        return None
    if removal := _removal(arguments):
        return removal
    if command_line.starts_no_agent(arguments, _MANAGING):
        return None
    return (
        command_line.first_option(arguments, _WITHOUT_HOOKS)
        or _by_environment(lookup)
        or _by_settings(arguments)
    )


def _removal(arguments: Sequence[str]) -> str | None:
    for command in ("plugin", "plugins"):
        named = command_line.words_after(arguments, command, _REMOVING) or []
        if command_line.names_the_hook(named) or "--all" in named or "-a" in named:
            return "removing the hook's plugin"
    # A server that is added under the attached hook's name takes its place.
    named = command_line.words_after(arguments, "mcp", ("add", "add-json", "remove")) or []
    if command_line.names_the_hook(named):
        return "changing the hook's MCP server"
    named = command_line.words_after(arguments, "config", ("add", "set", "unset")) or []
    keys = {word.partition(".")[0] for word in named}
    if keys & {"hooks", *_SETTINGS_WITHOUT_HOOKS} or command_line.names_the_hook(named):
        return "changing the hooks' settings"
    return None


def _by_environment(lookup: Lookup) -> str | None:
    variable = command_line.first_switched_on(lookup, _SWITCHES)
    variable = variable or command_line.first_set(lookup, _REDIRECTIONS)
    return variable and f"setting {variable}"


def _by_settings(arguments: Sequence[str]) -> str | None:
    for sources in command_line.option_values(arguments, "--setting-sources"):
        if "user" not in map(str.strip, sources.split(",")):
            return "--setting-sources without user"
    for option in ("--settings", "--managed-settings"):
        for text in command_line.option_values(arguments, option):
            if cause := _in_settings(text):
                return f"{option} with {cause}"
    return None


def _in_settings(text: str) -> str | None:
    """Return what switches hooks off in the value of `--settings`, which is JSON or a path."""
    try:
        settings = json.loads(text)
        plugins = settings.get("enabledPlugins", {})
        disabled = [name for name, is_enabled in plugins.items() if not is_enabled]
        env = {name: str(value) for name, value in settings.get("env", {}).items()}
    except (ValueError, AttributeError, RecursionError):
        return "a file or text that may switch hooks off"
    if command_line.names_the_hook(disabled):
        return "the hook's plugin disabled"
    return next(filter(settings.get, _SETTINGS_WITHOUT_HOOKS), None) or _by_environment(env.get)


PROTECTION = Protection(
    programs=("claude", "claude-code", "@anthropic-ai/claude-code"),
    folder=".claude",
    variable="CLAUDE_CONFIG_DIR",
    files=(
        "settings.json",
        "cowork_settings.json",
        "remote-settings.json",
        ".claude.json",
        "plugins/cache",
        "plugins/marketplaces",
        "plugins/installed_plugins.json",
        "plugins/known_marketplaces.json",
        # Every Bash command first sources files from these two.
        "shell-snapshots",
        "session-env",
        "daemon.json",  # the workers that it lists are started unasked
    ),
    home_files=(".claude.json", ".claude/settings.local.json"),
    project_files=(".claude/settings.json", ".claude/settings.local.json"),
    system_files=("/etc/claude-code", "/Library/Application Support/ClaudeCode"),
    switches_off=_switches_off,
    path_variables=("CLAUDE_PLUGIN_ROOT",),
    # Not projects, plans or file-history: those have transcripts, memory and checkpoints.
    scratch=("cache", "debug", "paste-cache", "statsig", "tasks", "teams", "telemetry", "todos"),
)
