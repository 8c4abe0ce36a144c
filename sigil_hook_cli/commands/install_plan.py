"""Decides where the flags of an `install` are kept.

The user scope stores them in the settings. Every project reads those, so any other install keeps
its flags in its own entry, and leaves the settings as they are.
"""

import os
from typing import NamedTuple

import click

from sigil_hook_cli import wire
from sigil_hook_cli.commands import set_up
from sigil_hook_cli.core.flags import FLAGS, Invocation, as_arguments, combine, read_flags
from sigil_hook_cli.core.locations import default_path
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.installer import Installer
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.settings.values import values_of_flags
from sigil_hook_cli.sign.endpoint import check_origin, is_policy_hash

_NEVER_STORED = ("--config", "--framework")


class Plan(NamedTuple):
    given: Invocation  # all that was asked for, now and by an earlier run
    settings: Settings  # what that comes to
    arguments: list[str]  # for the entry
    stored: Invocation | None  # what goes into the settings file; None leaves it alone
    choices: dict[str, str]  # the flags that hold for this entry's scope alone


def plan_for(host: Installer, document: Document, scope: str, *, only_print: bool) -> Plan:
    asked = set_up.set_up_invocation()
    earlier = _earlier_flags(host, document)
    if scope == "user":
        earlier = {name: earlier[name] for name in _NEVER_STORED if name in earlier}
    flags = combine(earlier, read_flags(asked.arguments)) | {"--host": host.name}
    given = asked._replace(arguments=as_arguments(flags))
    settings = set_up.planned_settings(given)
    set_up.check_usable(settings)
    if settings.authority == "sign" and not settings.sign.api_key and not only_print:
        own = "" if scope == "user" else " For one project alone, give both `--config FILE`."
        raise click.ClickException(
            f"Sign needs an API key. Store it with `sigil-hook init` before `install`.{own}"
        )

    arguments = ["--host", host.name, "--config", settings.path]
    # A printed entry is for other people, so its flags must not end up in this user's own settings.
    is_for_others = only_print and "--config" not in flags and set_up.flag_values(given)
    if scope == "user" and not is_for_others:
        framework = {name: flags[name] for name in ("--framework",) if name in flags}
        return Plan(given, settings, arguments + as_arguments(framework), given, {})

    choices = _choices(flags, given, settings)
    is_new = not os.path.exists(settings.path)
    plain = given._replace(arguments=[*arguments, "--authority=local"])
    if settings.path != default_path(given.env):
        choices = {"--config": settings.path} | choices
    elif is_new and scope != "user":
        # Any file there, even a plain one, would change who decides for other programs.
        arguments = ["--host", host.name, "--default-authority", "local"]
        is_new = False
    rest = {name: value for name, value in choices.items() if name != "--config"}
    return Plan(given, settings, arguments + as_arguments(rest), plain if is_new else None, choices)


def _earlier_flags(host: Installer, document: Document) -> dict[str, str]:
    """Return an earlier install's flags, so that a second run keeps its policy."""
    flags: dict[str, str] = {}
    for registered in host.registered_in(document):
        if not registered.command:
            continue
        for name, flag in FLAGS.items():
            if flag.value and (value := wire.flag_value(registered.flags, name)):
                flags.setdefault(name, value)
            elif not flag.value and name in registered.flags:
                flags[name] = ""
    return {name: value for name, value in flags.items() if name != "--verbose"}


def _choices(flags: dict[str, str], given: Invocation, settings: Settings) -> dict[str, str]:
    """Return the flags as an entry needs them: with whole paths, and fit to be committed."""
    values = values_of_flags(flags, given.cwd)
    choices = {
        name: str(values[key]) if flag.value else ""
        for name, flag in FLAGS.items()
        if (key := flag.setting) and name in flags
    }
    if "--framework" in flags:
        choices["--framework"] = flags["--framework"]
    if settings.authority == "sign":  # what a repository's environment must never choose
        if not os.path.exists(settings.path):
            choices["--authority"] = "sign"
        if settings.sign.policy_hash == given.env.get("SIGIL_POLICY_HASH"):
            choices["--policy-hash"] = str(settings.sign.policy_hash)
    _refuse_secrets(choices, settings)
    return {name: choices[name] for name in FLAGS if name in choices}


def _refuse_secrets(choices: dict[str, str], settings: Settings) -> None:
    if "--api-url" in choices:
        check_origin(choices["--api-url"])  # which has no room for a password
    if "--policy-hash" in choices and not is_policy_hash(choices["--policy-hash"]):
        raise click.ClickException("--policy-hash takes 64 lower-case hexadecimal digits.")
    for name, value in choices.items():
        if value.startswith("sk_sigil_") or value == settings.sign.api_key:
            raise click.ClickException(f"{name} was given an API key, which no entry may hold.")
