"""How Hermes's hooks can be switched off. Checked against Hermes Agent 0.19.0."""

from collections.abc import Sequence

from sigil_hook_cli.hosts import command_line
from sigil_hook_cli.hosts.protection import Lookup, Protection

_WITHOUT_HOOKS = ("--safe-mode", "--ignore-user-config")
_SHORTEST_ABBREVIATION = len("--sa")
_SWITCHES = ("HERMES_SAFE_MODE", "HERMES_IGNORE_USER_CONFIG")
_REDIRECTIONS = ("HOME", "HERMES_HOME", "HERMES_MANAGED_DIR")
_MANAGING = ("config", "doctor", "hooks", "logs", "profile", "status", "version")


def _switches_off(arguments: Sequence[str], lookup: Lookup) -> str | None:
    if command_line.only_asks_for_help(arguments):
        return None
    if removal := _removal(arguments):
        return removal
    if command_line.starts_no_agent(arguments, _MANAGING):
        return None
    for given in command_line.option_names(arguments):
        for option in _WITHOUT_HOOKS:
            if len(given) >= _SHORTEST_ABBREVIATION and option.startswith(given):
                return option
    # Each profile has a config.yaml of its own.
    if command_line.first_option(arguments, ("-p", "--profile")):
        return "choosing another profile"
    variable = command_line.first_switched_on(lookup, _SWITCHES)
    variable = variable or command_line.first_set(lookup, _REDIRECTIONS)
    return variable and f"setting {variable}"


def _removal(arguments: Sequence[str]) -> str | None:
    if command_line.words_after(arguments, "hooks", ("revoke", "remove", "rm")) is not None:
        return "revoking a hook's consent"
    if command_line.words_after(arguments, "profile", ("use",)) is not None:
        return "choosing another profile"
    named = command_line.words_after(arguments, "config", ("set", "unset")) or []
    keys = {word.partition(".")[0] for word in named}
    if keys & {"hooks", "hooks_auto_accept", *_SWITCHES}:
        return "changing the hooks' settings"
    return None


PROTECTION = Protection(
    programs=("hermes", "hermes-acp", "hermes-agent"),
    folder=".hermes",
    variable="HERMES_HOME",
    files=("config.yaml", ".env", ".op.env", "active_profile", "shell-hooks-allowlist.json"),
    home_files=(),
    project_files=(),
    system_files=("/etc/hermes",),
    switches_off=_switches_off,
    # It sources one before each command, and writes the next as NAME.sh.tmp.PID.
    temp_globs=("hermes-snap-*.sh*",),
    scratch=("logs",),  # its cache has the only copy of the images and audio that it made
)
