"""Methods of Python's strings and paths. Both are texts here; the receiver is argument 0."""

import re

from sigil_hook_cli.guard.effects import UNKNOWN, is_known
from sigil_hook_cli.guard.inline.actions import Actions, Call, table
from sigil_hook_cli.guard.inline.values import MAX_CHOICES, Value, combine, concatenate


def fill(template: Value, gap: str, values: list[Value]) -> Value:
    """Put values, in order, where the pattern `gap` matches."""
    if not isinstance(template, str):
        return UNKNOWN
    first, *rest = re.split(gap, template)
    parts: list[Value] = [first]
    for index, text in enumerate(rest):
        parts += [values[index] if index < len(values) else UNKNOWN, text]
    return concatenate(*parts)


def _format(actions: Actions, call: Call) -> Value:
    return fill(call.args[0], r"\{[^{}]*\}", call.args[1:] or list(call.options.values()))


def _replace(actions: Actions, call: Call) -> Value:
    if len(call.args) == 2:  # a path's takes one argument, a string's two
        actions.move(call)
    return UNKNOWN


def _split(actions: Actions, call: Call) -> Value:
    text = call.args[0]
    if isinstance(text, str) and is_known(text) and len(call.args) == 1:
        return list(text.split())
    return UNKNOWN


def _join(actions: Actions, call: Call) -> Value:
    items = call.arg(1)
    if not isinstance(items, list) or len(items) > MAX_CHOICES:
        return UNKNOWN
    return combine(lambda glue, *parts: glue.join(parts), call.args[0], *items)


def _glob_below(actions: Actions, call: Call) -> Value:
    return actions.resolve(Call([call.args[0], "**", call.arg(1)], {}))


def _link_here(actions: Actions, call: Call) -> None:
    actions.write(Call(call.args[:1], {}))


METHODS = table(
    {
        Actions.read: "read_text read_bytes",
        Actions.write: "write_text write_bytes touch",
        Actions.open: "open",
        Actions.delete: "unlink",
        Actions.move: "rename",
        Actions.permit: "chmod",
        Actions.same: "expanduser resolve absolute as_posix read decode encode strip rstrip",
        Actions.resolve: "joinpath glob",
        Actions.children: "iterdir",
        _glob_below: "rglob",
        _link_here: "symlink_to hardlink_to",
        _format: "format",
        _replace: "replace",
        _split: "split",
        _join: "join",
    }
)
