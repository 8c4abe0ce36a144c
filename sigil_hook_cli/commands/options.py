"""What the commands share: the hook's flags as options, and safe output."""

import json
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import click

from sigil_hook_cli.commands import FOLLOW_THE_HOOK
from sigil_hook_cli.core.flags import FLAGS, Invocation, as_arguments, read_flags
from sigil_hook_cli.core.locations import default_path

if TYPE_CHECKING:
    from sigil_hook_cli.commands.in_force import InForce

F = TypeVar("F", bound=Callable[..., Any])
_GIVEN, _WAYS, _SAID = "sigil_hook_flags", "sigil_hook_ways", "sigil_hook_said"

FILE = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


class Launch(NamedTuple):
    """What the launcher gives to the commands, as click's context object."""

    leading: list[str]  # the hook's flags that came before the command's name
    check: Callable[[list[str]], None]


def hook_flags(*names: str) -> Callable[[F], F]:
    """Give a command --config and these flags of the hook's. `invocation()` returns them."""

    def remember(context: click.Context, option: click.Parameter, value: str | bool | None) -> None:
        if value is not None and value is not False:
            word = option.opts[0] if value is True else f"{option.opts[0]}={value}"
            context.meta.setdefault(_GIVEN, []).append(word)

    def decorate(function: F) -> F:
        for name in reversed(["--config", *(name for name in names if name != "--config")]):
            flag = FLAGS[name]
            function = click.option(
                name,
                is_flag=flag.value is None,
                metavar=flag.value,
                help=flag.help,
                expose_value=False,
                callback=remember,
            )(function)
        return function

    return decorate


def invocation(*, is_for_keys: bool = False) -> Invocation:
    """Return the command's flags: for an operator's command, on top of what is registered here.

    An entry that a repository may have written has no say in where keys go or what they sign.
    """
    if not _is_operators():
        return _as_typed()
    ways = ways_in_force()
    trusted = (way for way, found in ways if not is_for_keys or not found or found.command)
    chosen = next(trusted, _as_typed())
    _say_once(chosen, ways)
    return chosen


def ways_in_force() -> list["InForce"]:
    """Return each way in which calls are judged here. A host denies if any of them does."""
    from sigil_hook_cli.commands.in_force import in_force  # loads every host's installer

    meta = click.get_current_context().meta
    if _WAYS not in meta:
        meta[_WAYS] = in_force(_as_typed())
    return cast("list[InForce]", meta[_WAYS])


def settings_named(path: str) -> str:
    return path if os.path.exists(path) else f"{path} (not there)"


def _as_typed() -> Invocation:
    context = click.get_current_context()
    return Invocation.here([*context.obj.leading, *context.meta.get(_GIVEN, [])])


def _is_operators() -> bool:
    return click.get_current_context().find_root().invoked_subcommand in FOLLOW_THE_HOOK


def _say_once(chosen: Invocation, ways: list["InForce"]) -> None:
    """Say on stderr which settings are read. A script is told only if a registration chose them."""
    meta = click.get_current_context().meta
    used = next((found for way, found in ways if way is chosen), None)
    if meta.get(_SAID) or not (used or sys.stderr.isatty()):
        return
    meta[_SAID] = True
    flags = read_flags(chosen.arguments)
    named = flags.pop("--config", None) or default_path(chosen.env)
    beaten = {name: value for name, value in flags.items() if FLAGS[name].setting}
    line = f"Settings: {settings_named(named)}"
    line += f", with {shlex.join(as_arguments(beaten))}" if beaten else ""
    line += f", as registered in {used.source}" if used else ""
    click.echo(inert(line), err=True)
    for _, found in ways:
        if found and found is not used:
            click.echo(inert(f"The hook is also registered in {found.source}"), err=True)


def inert(text: str) -> str:
    """Spell out whatever a terminal would act on or hide: escapes, line breaks, direction marks."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def echo_json(value: Any, *, indent: int | None = None) -> None:
    """ASCII only, so that it is as inert in a terminal as in a pipe."""
    click.echo(json.dumps(value, indent=indent).replace("\x7f", "\\u007f"))
