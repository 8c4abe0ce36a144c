"""How our OpenClaw plugin can be switched off. Checked against OpenClaw 2026.9.6."""

from collections.abc import Sequence

from sigil_hook_cli.hosts import command_line
from sigil_hook_cli.hosts.protection import Lookup, Protection

# Each of these has OpenClaw run on other settings, or on none.
_OTHER_SETTINGS = ("--dev", "--profile")
_OTHER_SETTINGS_FOR_AGENT = ("--config", "--isolated", "--auth-env-only")
_REDIRECTIONS = (
    "HOME",
    "OPENCLAW_HOME",
    "OPENCLAW_STATE_DIR",
    "OPENCLAW_CONFIG_PATH",
    "OPENCLAW_PROFILE",
)
_MANAGING = ("browser", "config", "doctor", "hooks", "logs", "models", "plugins", "status")


def _switches_off(arguments: Sequence[str], lookup: Lookup) -> str | None:
    if command_line.only_asks_for_help(arguments):
        return None
    if removal := _removal(arguments):
        return removal
    if command_line.starts_no_agent(arguments, _MANAGING):
        return None
    if variable := command_line.first_set(lookup, _REDIRECTIONS):
        return f"setting {variable}"
    options = _OTHER_SETTINGS + (_OTHER_SETTINGS_FOR_AGENT if "agent" in arguments else ())
    return command_line.first_option(arguments, options)


def _removal(arguments: Sequence[str]) -> str | None:
    named = command_line.words_after(arguments, "plugins", ("disable", "uninstall")) or []
    if command_line.names_the_hook(named) or "--all" in named:
        return "removing the hook's plugin"
    if command_line.option_names(arguments)[:1] == ["--dry-run"]:  # so it is no option's value
        return None
    named = command_line.words_after(arguments, "config", ("set", "unset")) or []
    if any(map(_decides_on_our_plugin, named)):
        return "changing the plugins' settings"
    is_patch = command_line.words_after(arguments, "config", ("patch",)) is not None
    if is_patch or command_line.first_option(named, ("--batch-json", "--batch-file")):
        return "changing settings that may be the plugins'"
    if arguments and arguments[0] in ("reset", "uninstall"):
        return f"{arguments[0]}, which removes the settings"
    return None


def _decides_on_our_plugin(key: str) -> bool:
    """Tell whether a settings key, in dot or bracket form, can keep our plugin from loading."""
    names = key.replace("[", ".").replace("]", "").split(".")
    match [name.strip("\"'") for name in names]:
        case ["plugins", "entries", plugin, *_]:
            return command_line.names_the_hook([plugin])
        case ["plugins"] | ["plugins", "enabled" | "allow" | "deny" | "load" | "entries", *_]:
            return True
    return False


PROTECTION = Protection(
    programs=("openclaw",),
    folder=".openclaw",
    variable="OPENCLAW_STATE_DIR",
    files=("openclaw.json", ".env", "cache/shell-snapshots"),
    home_files=(".config/openclaw/gateway.env",),
    project_files=(),
    system_files=(),
    switches_off=_switches_off,
    path_variables=("OPENCLAW_CONFIG_PATH",),
)
