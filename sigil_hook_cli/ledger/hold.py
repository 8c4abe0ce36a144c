"""A hold, as its table has it and as the chain states it."""

import json
from typing import NamedTuple

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.format_1_display import masked_record

LIFETIME_SECONDS = 24 * 3600
PENDING, APPROVED, DENIED, USED = "pending", "approved", "denied", "used"
IS_MASKED = "is_masked"  # a key of what is shown


class Terms(NamedTuple):
    """What the chain states of a hold. It has none of the call's text, which a prune removes."""

    binding: str
    state: str
    created: float
    expires: float
    shown_digest: str

    def is_open(self, now: float) -> bool:
        return self.state in (PENDING, APPROVED) and self.expires > now


class Hold(NamedTuple):
    id: str
    binding: str  # a keyed digest of the call and the reason; see binding.py
    state: str
    created: float
    expires: float
    shown: str  # JSON: what the operator is shown of the call

    def details(self) -> JsonObject:
        details: JsonObject = json.loads(self.shown)
        return details

    def for_display(self) -> JsonObject:
        """Return the details with no credential in them. Format 1 stored them as they came."""
        details = self.details()
        return details if details.pop(IS_MASKED, False) else masked_record(details)

    def terms(self) -> Terms:
        shown_digest = chain.digest(str(self.shown))
        return Terms(self.binding, self.state, self.created, self.expires, shown_digest)
