"""Masks what format 1 stored in clear. The stored text stays whole, since the chain covers it."""

from sigil_hook_cli.formats.credentials.masking import Masker
from sigil_hook_cli.formats.strict_json import JsonObject

_SIGNED = ("evidence", "response_policy")  # these look like tokens, but are none


def masked_record(stored: JsonObject) -> JsonObject:
    """Return the details of an entry or a hold with its credentials masked."""
    masker = Masker()
    masked = {
        name: value if name in _SIGNED else masker.json(value, by_name=name == "call")
        for name, value in stored.items()
    }
    texts = {name: text for name, text in stored.items() if isinstance(text, str)}
    return masked | {name: masker.quotation(text) for name, text in texts.items()}
