"""What the commands share: the hook's flags as options, and safe output."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from sigil_hook_cli.core.flags import FLAGS, Invocation

F = TypeVar("F", bound=Callable[..., Any])
_GIVEN = "sigil_hook_flags"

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


def invocation() -> Invocation:
    context = click.get_current_context()
    return Invocation.here([*context.obj.leading, *context.meta.get(_GIVEN, [])])


def inert(text: str) -> str:
    """Spell out whatever a terminal would act on or hide: escapes, line breaks, direction marks."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def echo_json(value: Any, *, indent: int | None = None) -> None:
    """ASCII only, so that it is as inert in a terminal as in a pipe."""
    click.echo(json.dumps(value, indent=indent).replace("\x7f", "\\u007f"))
