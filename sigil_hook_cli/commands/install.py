import os
import shlex
from pathlib import Path

import click

from sigil_hook_cli import wire
from sigil_hook_cli.commands import set_up
from sigil_hook_cli.commands.install_plan import plan_for
from sigil_hook_cli.commands.options import hook_flags
from sigil_hook_cli.core.atomic_write import replace_file
from sigil_hook_cli.core.flags import Invocation, as_arguments
from sigil_hook_cli.core.locations import home_folder
from sigil_hook_cli.doctor.examine import survey
from sigil_hook_cli.hosts.answers import answers_of
from sigil_hook_cli.hosts.installers import INSTALLERS
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.installer import Installer, Registered
from sigil_hook_cli.registration.script import installed_script, script_path
from sigil_hook_cli.settings.scopes import Scope
from sigil_hook_cli.settings.write import WARRANT_NAME, store_scope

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

    Writes default settings if there are none, and stores any flags in them. For one project, the
    flags go into its entry instead. The host's other settings and hooks are kept.

    \b
    Example:
      sigil-hook install claude-code
    """
    if script_dir and not only_print:
        raise click.UsageError("--script-dir goes with --print: the guard protects only its own.")
    if attached and (scope not in host.attachable_scopes or only_print):
        raise click.UsageError("--attached is for claude-code's user scope, which no project sees.")
    file = None if only_print and scope == "user" else settings_file(host, scope)
    document = host.open(file if file and not only_print else Path(os.devnull))
    plan = plan_for(host, document, scope, only_print=only_print)
    arguments = plan.arguments

    script = script_path(host.name, file, script_dir)
    # This may refuse the file, so it comes before anything is written.
    host.add(document, script, ["attach", *arguments] if attached else arguments)
    text = installed_script(
        answers_of(host.name).deny_output, arguments, for_this_user=not only_print
    )
    files = {script: text, **host.companions(script, arguments)}
    is_rewritten = [_store_settings(plan.stored, is_shared=only_print)] if plan.stored else []
    is_rewritten += [_write(path, text) for path, text in files.items()]
    if only_print:
        click.echo(document.text(), nl=False)
        return
    if scope != "user":
        is_rewritten.append(_store_choices(host, scope, script, plan.choices))
    if document.has_changed() or any(is_rewritten):
        set_up.say(f"Installed for {host.title} in {file}")
    else:
        set_up.say(f"Already installed for {host.title} in {file}; nothing was changed.")
    save(document, scope, plan.settings.state_dir)
    set_up.describe(set_up.planned_settings(plan.given))
    if plan.choices:
        set_up.say(f"Only here: {shlex.join(as_arguments(plan.choices))}")
    if attached:
        set_up.say("To do:    restart Claude Code. An open session blocks every call until then.")
    _last_words(host, scope, script, plan.choices)


def settings_file(host: Installer, scope: str) -> Path:
    if scope not in host.scopes:
        raise click.UsageError(f"{host.title} has no {scope} scope; use {', '.join(host.scopes)}.")
    home_folder()  # refuses a missing one, before any host looks for its files there
    file = host.settings_file(scope)
    if scope != "user" and file.resolve() == host.settings_file("user").resolve():
        raise click.UsageError(f"{file} is for all your projects. Run this in a project's folder.")
    return file


def save(document: Document, scope: str, state_dir: str) -> None:
    # A local file may hold secrets, and git would not ignore its backup.
    for backup in document.save(Path(state_dir) if scope == "local" else None):
        set_up.say(f"Backup:   {backup}")


def _store_settings(given: Invocation, *, is_shared: bool) -> bool:
    settings = set_up.planned_settings(given)
    path = Path(settings.path)
    made = [new for new in (path.parent, path, path.with_name(WARRANT_NAME)) if not new.exists()]
    has_changed = set_up.write_settings(given, settings, {}, copies_starter=path in made)
    if is_shared:  # managed settings are for every user, and new ones hold no key
        for new in filter(Path.exists, made):
            new.chmod(0o755 if new.is_dir() else 0o644)
    return has_changed


def _store_choices(host: Installer, scope: str, script: Path, choices: dict[str, str]) -> bool:
    is_inherited, file = scope in host.inherited_scopes, str(host.settings_file(scope))
    flags = tuple(as_arguments(choices))
    stored = Scope(host.name, scope, os.getcwd(), is_inherited, file, str(script), flags)
    return store_scope(home_folder(), script, stored if choices else None)


def _write(path: Path, text: str) -> bool:
    data = os.fsencode(text)
    mode = 0o755 if text.startswith("#!") else 0o644
    if path.exists() and (path.read_bytes(), path.stat().st_mode & 0o777) == (data, mode):
        return False
    replace_file(path, data, mode=mode)
    return True


def _has_own_way(registered: Registered, choices: dict[str, str]) -> bool:
    """Tell whether another registration will not follow a scope's choices."""
    own = {name: wire.flag_value(registered.flags, name) for name in choices if name != "--config"}
    differs = any(value not in (None, choices[name]) for name, value in own.items())
    return registered.is_managed or differs


def _last_words(host: Installer, scope: str, script: Path, choices: dict[str, str]) -> None:
    registrations, findings = survey(host)
    for finding in findings:
        set_up.say(f"Warning:  {finding.text} {finding.fix}")
    if len(registrations) > 1:
        places = ", ".join(str(registered.source) for registered in registrations)
        set_up.say(f"Warning:  calls count twice, as sigil-hook is registered in each of {places}")
    for registered in registrations if choices else []:
        if registered.source != host.settings_file(scope) and _has_own_way(registered, choices):
            set_up.say(f"Warning:  the hook in {registered.source} still denies by its own flags.")
    if scope == "project":
        set_up.say(
            "The entry names paths in your home folder. For a team, see `sigil-hook plugin`."
        )
    if last_step := host.last_step(script):
        set_up.say(f"To do:    {last_step}")
    undo = ["sigil-hook", "uninstall", host.name, *(["--scope", scope] if scope != "user" else [])]
    set_up.say("Check:    sigil-hook doctor")
    set_up.say(f"Undo:     {shlex.join(undo)}")
