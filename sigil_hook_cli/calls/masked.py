"""A call with its credentials masked, as the ledger and Sign get it."""

import itertools
from collections.abc import Iterator

from sigil_hook_cli.calls.model import Call, Part, ToolUse
from sigil_hook_cli.core.install_key import keyed
from sigil_hook_cli.formats import canon
from sigil_hook_cli.formats.credentials.masking import Masker
from sigil_hook_cli.formats.strict_json import JsonObject

KEYED = "+hmac-sha256"  # ends the profile of a binding digest that is keyed
_GUESSABLE_MEMBERS, _GUESSABLE_LENGTH = 32, 256


def masked(call: Call, masker: Masker) -> Call:
    """Return the call with every text masked. Its binding digest is still the original's."""
    sender = call.sender
    if sender.metadata:
        sender = sender._replace(metadata=masker.json(sender.metadata, by_name=True))
    return call._replace(
        tool=masker.text(call.tool),
        parts=tuple(_masked_part(part, masker) for part in call.parts),
        context={name: masker.text(text) for name, text in call.context.items()},
        sender=sender,
    )


def withholds_a_credential(use: ToolUse, call: Call) -> bool:
    """Tell whether a credential could be guessed from the digest of what is not projected.

    That takes guessing all the rest too, so only short values are looked at.
    """
    if any("@" in url or "=" in url for url in call.whole_urls):
        return True
    projected = call.parts[0].projection
    unprojected = {name: value for name, value in use.input.items() if name not in projected}
    masker = Masker()
    for name, text in itertools.islice(_members(unprojected), _GUESSABLE_MEMBERS):
        if isinstance(text, str) and len(text) <= _GUESSABLE_LENGTH:
            masker.member(name, text)
    return bool(masker.hidden)


def _members(value: JsonObject) -> Iterator[tuple[str, object]]:
    for name, member in value.items():
        yield name, member
        if isinstance(member, dict):
            yield from _members(member)


def with_keyed_binding(call: Call, key: bytes) -> Call:
    return call._replace(
        binding_digest=keyed(key, call.binding_digest), binding_profile=call.binding_profile + KEYED
    )


def is_masked(call: Call) -> bool:
    return call.binding_profile.endswith(KEYED)


def _masked_part(part: Part, masker: Masker) -> Part:
    projection = {name: masker.json(value) for name, value in part.projection.items()}
    # The names in an intent's metadata are a tool's own. Its other names are Sign's, and there
    # a `token` is a coin.
    intent = {
        name: masker.json(value, by_name=name == "metadata") for name, value in part.intent.items()
    }
    if projection != part.projection:
        part = part._replace(projection=projection, projection_digest=canon.digest(projection))
    return part._replace(intent=intent)
