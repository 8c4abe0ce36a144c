import os

import click

from sigil_hook_cli import wire
from sigil_hook_cli.commands.install import host_argument, save, scope_option, settings_file
from sigil_hook_cli.commands.options import hook_flags, invocation
from sigil_hook_cli.commands.set_up import say
from sigil_hook_cli.core.locations import default_path, default_state_dir, home_folder
from sigil_hook_cli.doctor.examine import survey
from sigil_hook_cli.registration.installer import Installer
from sigil_hook_cli.registration.script import script_path
from sigil_hook_cli.settings.write import store_scope
from sigil_hook_cli.workers import residency


@click.command("uninstall")
@host_argument
@scope_option
@hook_flags()
def command(host: Installer, scope: str) -> None:
    """Remove what `install` registered, and stop its resident.

    The settings, the Warrant and the ledger are kept.

    \b
    Example:
      sigil-hook uninstall claude-code
    """
    file = settings_file(host, scope)
    document = host.open(file)
    registrations = list(host.registered_in(document))
    host.remove(document)
    if document.has_changed():
        say(f"Removed sigil-hook from {file}")
    else:
        say(f"`sigil-hook install` has registered nothing in {file}")
    save(document, scope, default_state_dir())  # works on broken settings too
    script = script_path(host.name, file)
    if scope != "user":
        store_scope(home_folder(), script, None)
    for path in (*host.companions(script, []), script):
        path.unlink(missing_ok=True)
        if path.parent.is_dir() and not os.listdir(path.parent):
            path.parent.rmdir()
    env = dict(invocation().env)
    for found in registrations:
        its_env = env | dict(found.env)
        config = wire.flag_value(found.flags, "--config") or default_path(env)
        for resident in residency.running(its_env):
            if resident.settings == config:
                residency.stop(resident)
    for resident in [] if registrations else residency.running(env):
        residency.stop(resident)
    for registered in survey(host)[0]:
        say(f"It is still registered in {registered.source}")
