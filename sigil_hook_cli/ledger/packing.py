"""Stores a call's entry in two parts, so that what repeats is stored once.

The *shared* part is the entry with a number in the place of each value that varies from call to
call. Thousands of entries have the same one. The *own* part is the list of those values, in which
a text that the entry has twice, such as its command, stands once.

`_PLAN` says which values are shared. Stored entries are read by it too, so a key that they may
have must never change sides. A new key is the entry's own unless it is added here.
"""

from collections.abc import Sequence
from typing import Any

from sigil_hook_cli.formats.strict_json import JsonObject


def _shared(*names: str) -> JsonObject:
    return dict.fromkeys(names, True)


# True shares a value whole. An object shares the keys, and is the plan for their values.
_PLAN: JsonObject = {
    **_shared("authority", "stage", "code", "waived", "policy_hash", "manifest", "program"),
    **_shared("settings"),
    "call": {
        **_shared("binding_profile"),
        "context": {},
        "parts": {
            **_shared("tool_class", "effect", "remote", "chain_id"),
            "projection": {},
            "intent": _shared("action"),
        },
    },
    "facts": {"charged": {}, "paths": _shared("home")},
    "hold": {},
    "evidence": _shared("origin", "issuer", "policy_hash", "status", "jwk"),
}


def split(details: JsonObject, columns: Sequence[str | None]) -> tuple[JsonObject, list[Any]]:
    """Return an entry's shared part and its own. What is in `columns` is not stored again."""
    values: list[Any] = [*columns]
    places = {text: place for place, text in enumerate(columns)}

    def cut(node: Any, plan: JsonObject) -> Any:
        if isinstance(node, list | tuple):
            return [cut(item, plan) for item in node]
        shared = dict(node)
        for key, value in node.items():
            inner = plan.get(key)
            if inner is None:
                place = len(values)
                shared[key] = places.setdefault(value, place) if type(value) is str else place
                if shared[key] == place:
                    values.append(value)
            elif inner is not True:
                shared[key] = cut(value, inner)
        return shared

    return cut(details, _PLAN), values[len(columns) :]


def join(shared: JsonObject, own: list[Any], columns: Sequence[str | None]) -> JsonObject:
    """Return the entry that `split` was given."""
    values = [*columns, *own]

    def fill(node: Any, plan: Any) -> Any:
        if plan is None:
            return values[node]
        if plan is True:
            return node
        if isinstance(node, list):
            return [fill(item, plan) for item in node]
        return {key: fill(value, plan.get(key)) for key, value in node.items()}

    details: JsonObject = fill(shared, _PLAN)
    return details
