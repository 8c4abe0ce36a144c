import os
import shlex
from pathlib import Path

import click

from sigil_hook_cli import wire
from sigil_hook_cli.commands import set_up
from sigil_hook_cli.commands.options import hook_flags
from sigil_hook_cli.core.atomic_write import replace_file
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.doctor.examine import survey
from sigil_hook_cli.hosts.answers import answers_of
from sigil_hook_cli.hosts.installers import INSTALLERS
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.installer import Installer
from sigil_hook_cli.registration.script import installed_script, script_path
from sigil_hook_cli.settings.load import Settings, load_settings
from sigil_hook_cli.settings.write import WARRANT_NAME

host_argument = click.argument(
    "host",
    metavar="HOST",
    type=click.Choice(list(INSTALLERS)),
    callback=lambda _c, _p, x: INSTALLERS[x],
)
scope_option = click.option(
    "--scope",
    type=click.Choice(["user", "project", "local"]),
    default="user",
    show_default=True,
    help="All your projects; this one, in its shared file; or this one, for you alone.",
)


@click.command("install", epilog=f"Hosts: {', '.join(INSTALLERS)}.")
@host_argument
@scope_option
@click.option("--attached", is_flag=True, help="Claude Code: start no process for each call.")
@click.option("--print", "only_print", is_flag=True, help="Print the entry, for managed settings.")
@click.option(
    "--script-dir",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="With --print: a folder of root's for the script that the host starts.",
)
@hook_flags("--framework", *set_up.SETTING_FLAGS)
def command(
    host: Installer, scope: str, attached: bool, only_print: bool, script_dir: Path | None
) -> None:
    """Have HOST run sigil-hook before every tool call.

    Writes default settings if there are none, and stores any flags in them. The host's other
    settings and hooks are kept.

    \b
    Example:
      sigil-hook install claude-code
    """
    if script_dir and not only_print:
        raise click.UsageError("--script-dir goes with --print: the guard protects only its own.")
    if attached and (scope not in host.attachable_scopes or only_print):
        raise click.UsageError("--attached is for claude-code's user scope, which no project sees.")
    file = None if only_print else settings_file(host, scope)
    document = host.open(file or Path(os.devnull))
    given = _invocation(host, document)
    settings = set_up.planned_settings(given)
    set_up.check_usable(settings)
    if settings.authority == "sign" and not settings.sign.api_key and not only_print:
        raise click.ClickException("Sign needs an API key. Store it with `sigil-hook init` first.")
    arguments = ["--host", host.name, "--config", settings.path]
    if framework := wire.flag_value(given.arguments, "--framework"):
        arguments += ["--framework", framework]

    script = script_path(host.name, file, script_dir)
    # This may refuse the file, so it comes before anything is written.
    host.add(document, script, ["attach", *arguments] if attached else arguments)
    text = installed_script(
        answers_of(host.name).deny_output, arguments, for_this_user=not only_print
    )
    files = {script: text, **host.companions(script, arguments)}
    is_rewritten = [_store_settings(given, settings, is_shared=only_print)]
    is_rewritten += [_write(path, text) for path, text in files.items()]
    if only_print:
        click.echo(document.text(), nl=False)
        return
    if document.has_changed() or any(is_rewritten):
        set_up.say(f"Installed for {host.title} in {file}")
    else:
        set_up.say(f"Already installed for {host.title} in {file}; nothing was changed.")
    save(document, scope, settings.state_dir)
    set_up.describe(load_settings(given))
    if attached:
        set_up.say("To do:    restart Claude Code. An open session blocks every call until then.")
    _last_words(host, scope, script)


def settings_file(host: Installer, scope: str) -> Path:
    if scope not in host.scopes:
        raise click.UsageError(f"{host.title} has no {scope} scope; use {', '.join(host.scopes)}.")
    return host.settings_file(scope)


def save(document: Document, scope: str, state_dir: str) -> None:
    # A local file may hold secrets, and git would not ignore its backup.
    for backup in document.save(Path(state_dir) if scope == "local" else None):
        set_up.say(f"Backup:   {backup}")


def _invocation(host: Installer, document: Document) -> Invocation:
    """Return the invocation with an earlier install's flags, so a second run keeps its policy."""
    given = set_up.with_flag(set_up.set_up_invocation(), f"--host={host.name}")
    for registered in host.registered_in(document):
        for flag in ("--config", "--framework"):
            earlier = wire.flag_value(registered.flags, flag)
            if earlier and registered.command and not wire.flag_value(given.arguments, flag):
                given = set_up.with_flag(given, f"{flag}={earlier}")
    return given


def _store_settings(given: Invocation, settings: Settings, *, is_shared: bool) -> bool:
    path = Path(settings.path)
    made = [new for new in (path.parent, path, path.with_name(WARRANT_NAME)) if not new.exists()]
    has_changed = set_up.write_settings(given, settings, {}, copies_starter=path in made)
    if is_shared:  # managed settings are for every user, and new ones hold no key
        for new in filter(Path.exists, made):
            new.chmod(0o755 if new.is_dir() else 0o644)
    return has_changed


def _write(path: Path, text: str) -> bool:
    data = os.fsencode(text)
    mode = 0o755 if text.startswith("#!") else 0o644
    if path.exists() and (path.read_bytes(), path.stat().st_mode & 0o777) == (data, mode):
        return False
    replace_file(path, data, mode=mode)
    return True


def _last_words(host: Installer, scope: str, script: Path) -> None:
    registrations, findings = survey(host)
    for finding in findings:
        set_up.say(f"Warning:  {finding.text} {finding.fix}")
    if len(registrations) > 1:
        places = ", ".join(str(registered.source) for registered in registrations)
        set_up.say(f"Warning:  calls count twice, as sigil-hook is registered in each of {places}")
    if scope == "project":
        set_up.say(
            "The entry names paths in your home folder. For a team, see `sigil-hook plugin`."
        )
    if last_step := host.last_step(script):
        set_up.say(f"To do:    {last_step}")
    undo = ["sigil-hook", "uninstall", host.name, *(["--scope", scope] if scope != "user" else [])]
    set_up.say("Check:    sigil-hook doctor")
    set_up.say(f"Undo:     {shlex.join(undo)}")
