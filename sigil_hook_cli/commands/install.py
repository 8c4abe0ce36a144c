import os
import shlex
from pathlib import Path

import click

from sigil_hook_cli import wire
from sigil_hook_cli.commands import set_up
from sigil_hook_cli.commands.options import hook_flags
from sigil_hook_cli.files import replace_file
from sigil_hook_cli.flags import Invocation
from sigil_hook_cli.hosts.registration.document import Document
from sigil_hook_cli.hosts.registration.host import Host
from sigil_hook_cli.hosts.registration.known import HOSTS
from sigil_hook_cli.hosts.registration.script import installed_script, script_path
from sigil_hook_cli.settings.load import Settings, load_settings

host_argument = click.argument(
    "host", metavar="HOST", type=click.Choice(list(HOSTS)), callback=lambda _c, _p, x: HOSTS[x]
)
scope_option = click.option(
    "--scope",
    type=click.Choice(["user", "project", "local"]),
    default="user",
    show_default=True,
    help="All your projects; this one, in its shared file; or this one, for you alone.",
)


@click.command("install", epilog=f"Hosts: {', '.join(HOSTS)}.")
@host_argument
@scope_option
@click.option("--print", "only_print", is_flag=True, help="Print the entry, for managed settings.")
@click.option(
    "--script-dir",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where to keep the script that the host starts, such as a folder of root's.",
)
@hook_flags("--framework", *set_up.SETTING_FLAGS)
def command(host: Host, scope: str, only_print: bool, script_dir: Path | None) -> None:
    """Have HOST run sigil-hook before every tool call.

    Writes default settings if there are none. The host's other settings and hooks are kept.

    \b
    Example:
      sigil-hook install claude-code
    """
    file = None if only_print else settings_file(host, scope)
    document = host.open(file or Path(os.devnull))
    given = set_up.with_flag(set_up.set_up_invocation(), f"--host={host.name}")
    settings = set_up.planned_settings(given)
    set_up.check_usable(settings)
    is_new = not os.path.exists(settings.path)
    arguments = ["--host", host.name, "--config", settings.path]
    if framework := wire.flag_value(given.arguments, "--framework"):
        arguments += ["--framework", framework]
    arguments += [] if is_new else _overrides(given, settings)

    script = script_path(host.name, file, script_dir)
    host.add(document, script, arguments)  # may refuse the file, so before anything is written
    if is_new:
        set_up.write_settings(given, settings, {})
    text = installed_script(host.name, arguments, for_this_user=not only_print)
    files = {script: text, **host.companions(script, arguments)}
    is_rewritten = [_write(path, text) for path, text in files.items()]
    if only_print:
        click.echo(document.text(), nl=False)
        return
    if document.has_changed() or any(is_rewritten):
        set_up.say(f"Installed for {host.title} in {file}")
    else:
        set_up.say(f"Already installed for {host.title} in {file}; nothing was changed.")
    save(document, scope, settings.state_dir)
    set_up.describe(load_settings(given))
    _last_words(host, scope, document)


def settings_file(host: Host, scope: str) -> Path:
    if scope not in host.scopes:
        raise click.UsageError(f"{host.title} has no {scope} scope; use {', '.join(host.scopes)}.")
    return host.settings_file(scope)


def save(document: Document, scope: str, state_dir: str) -> None:
    # A local file may hold secrets, and git would not ignore its backup.
    if backup := document.save(Path(state_dir) if scope == "local" else None):
        set_up.say(f"Backup:   {backup}")


def _overrides(given: Invocation, settings: Settings) -> list[str]:
    """With the policy hash, if only the environment has it: a repository can set that."""
    flags = set_up.absolute_flags(given)
    unaided = set_up.planned_settings(given._replace(env={}))
    if settings.authority == "sign" and not unaided.sign.policy_hash:
        flags += ["--policy-hash", str(settings.sign.policy_hash)]
    return flags


def _write(path: Path, text: str) -> bool:
    data = os.fsencode(text)
    mode = 0o755 if text.startswith("#!") else 0o644
    if path.exists() and (path.read_bytes(), path.stat().st_mode & 0o777) == (data, mode):
        return False
    replace_file(path, data, mode=mode)
    return True


def _last_words(host: Host, scope: str, document: Document) -> None:
    for finding in host.switched_off_by(document):
        set_up.say(f"Warning:  {finding.text} {finding.fix}")
    if len(list(host.registered_in(document))) > 1:
        set_up.say("Warning:  that file also runs sigil-hook by hand, so calls count twice.")
    if scope == "project":
        set_up.say(
            "The entry names paths in your home folder. For a team, see `sigil-hook plugin`."
        )
    if host.last_step:
        set_up.say(f"To do:    {host.last_step}")
    undo = ["sigil-hook", "uninstall", host.name, *(["--scope", scope] if scope != "user" else [])]
    set_up.say("Check:    sigil-hook doctor")
    set_up.say(f"Undo:     {shlex.join(undo)}")
