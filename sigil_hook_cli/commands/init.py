import contextlib
import sys
from pathlib import Path
from typing import Any

import click

from sigil_hook_cli.commands import set_up
from sigil_hook_cli.commands.in_force import in_force
from sigil_hook_cli.commands.options import hook_flags
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.settings.load import Settings, load_settings
from sigil_hook_cli.settings.write import WARRANT_NAME, copy_starter
from sigil_hook_cli.sign.endpoint import check_credentials

_MAX_KEY_BYTES = 4096


@click.command("init", context_settings={"allow_extra_args": True})
@hook_flags(*set_up.SETTING_FLAGS)
def command() -> None:
    """Write the settings and an editable copy of the starter Warrant, or set up Sign.

    Flags are stored as settings; the rest of an existing file, and any Warrant, is kept.
    Sign's API key is asked for, or read from stdin, and stored owner-only.

    \b
    Example:
      sigil-hook init
      sigil-hook init --authority sign --policy-hash HASH < key.txt
    """
    if click.get_current_context().args:  # click would repeat them, and one may be the key
        raise click.UsageError("init takes no arguments. Give the key on stdin or at the prompt.")
    given = set_up.set_up_invocation()
    settings = set_up.planned_settings(given)
    if settings.authority == "sign" and not settings.sign.policy_hash and sys.stdin.isatty():
        given = set_up.with_flag(given, f"--policy-hash={click.prompt('Policy hash').strip()}")
        settings = set_up.planned_settings(given)
    path, warrant = Path(settings.path), Path(settings.warrant)
    is_lost = warrant == path.with_name(WARRANT_NAME) and not warrant.exists()
    if is_lost:
        copy_starter(path)
    set_up.check_usable(settings)
    key = _new_key(settings) if settings.authority == "sign" else {}
    if not set_up.write_settings(given, settings, key) and not is_lost:
        click.echo("Already set up; nothing was changed.")
    set_up.describe(load_settings(given))
    _warn_if_unread(settings)
    click.echo("Next: sigil-hook install claude-code")


def _warn_if_unread(settings: Settings) -> None:
    """Say so if the hook that is registered here will not see what was just stored."""
    with contextlib.suppress(Denial):  # a broken registration is for `doctor` to report
        for way, registered in in_force(Invocation.here([])):
            if registered and (path := set_up.planned_settings(way).path) != settings.path:
                set_up.say(f"Warning:  the hook in {registered.source} reads {path} instead.")


def _new_key(settings: Settings) -> dict[str, Any]:
    """Nothing, to keep the key that the settings or the environment already have."""
    if sys.stdin.isatty():
        keep = "" if settings.sign.api_key else None
        label = "API key" + (" (Enter keeps the present one)" if settings.sign.api_key else "")
        key = click.prompt(label, hide_input=True, default=keep, show_default=False).strip()
    else:
        key = sys.stdin.buffer.read(_MAX_KEY_BYTES).decode("utf-8-sig", "replace").strip()
    check_credentials(key or settings.sign.api_key or "", settings.sign.policy_hash or "")
    return {"sign.api_key": key} if key else {}
