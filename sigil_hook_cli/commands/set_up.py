"""What the set-up commands share: settings that do not exist yet, and saying what is in force."""

from pathlib import Path
from typing import Any

import click

from sigil_hook_cli.commands.options import inert, invocation, settings_named
from sigil_hook_cli.core.flags import FLAGS, Invocation, read_flags
from sigil_hook_cli.local.warrant_file import load_warrant
from sigil_hook_cli.settings.load import STARTER_WARRANT, Settings, load_settings
from sigil_hook_cli.settings.values import values_of_flags
from sigil_hook_cli.settings.write import WARRANT_NAME, copy_starter, set_keys
from sigil_hook_cli.sign.endpoint import check_origin, is_policy_hash

SETTING_FLAGS = [name for name, flag in FLAGS.items() if flag.setting]
_FAMILIES = {
    "deletion": "deleting the project, its .git, or anything outside it; wiping disks",
    "git": "discarding uncommitted work; rewriting or deleting remote history",
    "secrets": "reading or sending private keys, cloud credentials and .env files",
    "downloads": "running a download",
    "persistence": "writing to shell start-up files, ~/.ssh, git hooks and cron",
    "infrastructure": "dropping databases and destroying infrastructure",
}


def with_flag(given: Invocation, flag: str) -> Invocation:
    return given._replace(arguments=[*given.arguments, flag])


def set_up_invocation() -> Invocation:
    """Return the invocation with the authority that its flags imply, so that none is ignored."""
    given = invocation()._replace(follows_scopes=False)
    tables = {key.partition(".")[0] for key in flag_values(given)}
    implied = next((name for name in ("authority", "sign", "local") if name in tables), None)
    return given if implied in (None, "authority") else with_flag(given, f"--authority={implied}")


def planned_settings(given: Invocation) -> Settings:
    """Load the settings that would be in force, though their file may be yet to be written."""
    return load_settings(given, may_be_missing=True)


def flag_values(given: Invocation) -> dict[str, Any]:
    return values_of_flags(read_flags(given.arguments), given.cwd)


def check_usable(settings: Settings) -> None:
    """Refuse settings under which the hook would deny every call."""
    if settings.authority == "local":
        load_warrant(settings)
        return
    check_origin(settings.sign.api_url)
    if not is_policy_hash(settings.sign.policy_hash or ""):
        raise click.ClickException(
            "Sign is the authority, so --policy-hash is needed: 64 lower-case hexadecimal digits."
        )


def write_settings(
    given: Invocation, settings: Settings, more: dict[str, Any], *, copies_starter: bool = True
) -> bool:
    """Store the flags, for every command to see, and what the environment must never choose."""
    path = Path(settings.path)
    values = flag_values(given) | {"authority": settings.authority} | more
    if settings.authority == "sign":
        values["sign.policy_hash"] = settings.sign.policy_hash
    elif copies_starter and settings.warrant == STARTER_WARRANT:
        copy_starter(path)
        values["local.warrant"] = WARRANT_NAME
    return set_keys(path, values)


def say(text: str) -> None:
    click.echo(inert(text))


def describe(settings: Settings) -> None:
    say(f"Settings: {settings_named(settings.path)}")
    if settings.authority == "local" and settings.warrant == STARTER_WARRANT:
        say("Warrant:  the built-in starter. `sigil-hook init` makes a copy that you can edit.")
    elif settings.authority == "local":
        say(f"Warrant:  {settings.warrant}")
    else:
        say(f"Warrant:  at {settings.sign.api_url}, policy hash {settings.sign.policy_hash}")
    say("Blocked from now on:")
    say("  - what the Warrant forbids, unknown tools, and any call that cannot be judged")
    if settings.guard:
        for family, summary in _FAMILIES.items():
            if family not in settings.guard.off:
                say(f"  - {summary}")
        say("  - changing this hook, its settings, its ledger or its backups")
    if settings.backups.enabled:
        say("Backed up: what a call deletes or overwrites. `sigil-hook undo` brings it back.")
