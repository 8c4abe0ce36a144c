"""Matching a call's arguments with a function's parameters."""

from collections.abc import Mapping, Sequence

from sigil_hook_cli.guard.languages.library.tree import THIS, Role
from sigil_hook_cli.guard.languages.library.values import Closure, More, Value, loosened
from sigil_hook_cli.guard.languages.library.walk import Walk
from sigil_hook_cli.guard.model.text import SOME, UNKNOWN

Keywords = Mapping[str, Value]
ANY_KEYWORD = "<any>"  # among keywords: there may be others
_FIXTURES = ("tmp_path", "tmpdir")  # what pytest passes under these names is temporary


def passed_to(
    walk: Walk, function: Closure, args: Sequence[Value], keywords: Keywords
) -> dict[str, Value]:
    """Return the variables with which a call of `function` starts."""
    parameters, defaults = function.routine.parameters, dict(function.defaults)
    given: dict[str, Value] = {}
    if function.receiver is not None:
        given[THIS] = function.receiver
        if walk.dialect.passes_receiver:
            args = (function.receiver, *args)
    elif function.routine.role is not Role.UNBOUND and not walk.dialect.passes_receiver:
        given[THIS] = UNKNOWN
    is_open = ANY_KEYWORD in keywords
    for at, name in enumerate((*parameters.positional, *parameters.named)):
        value = keywords.get(name)
        if value is None and at < len(parameters.positional):
            value = walk.memory.entry(args, at)
        if name in defaults and (value is None or (is_open and value == UNKNOWN)):
            value = loosened(defaults[name]) if is_open else defaults[name]
        elif is_open and name in _FIXTURES and value == UNKNOWN:
            value = f"{walk.run.process.temp_folder()}/{SOME}"
        given[name] = walk.dialect.missing if value is None else value
    if parameters.rest:
        count = len(parameters.positional)
        rest = [arg for at, arg in enumerate(args) if at >= count or isinstance(arg, More)]
        given[parameters.rest] = walk.new_list(rest)
    if not walk.dialect.passes_receiver and function.routine.role is not Role.UNBOUND:
        given["arguments"] = walk.new_list(args)
    if parameters.other_keywords:
        others = walk.new_fields({name: x for name, x in keywords.items() if name not in given})
        others.is_loose = is_open
        given[parameters.other_keywords] = others
    return given
