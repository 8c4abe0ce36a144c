"""What came of asking Sign. Cheap to import."""

from typing import Literal, NamedTuple

from sigil_hook_cli.core.verdicts import Denial, Permit
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ruling import PolicyTriple

# Only "no_response" is an outage: no byte of an answer came, and TLS found nothing wrong.
Reach = Literal["not_attempted", "no_response", "untrusted_certificate", "answered"]


class Answer(NamedTuple):
    outcome: Permit | Denial
    evidence: JsonObject | None  # for `verify_evidence`; set whenever the answer verified
    response_policy: PolicyTriple | None  # only on a verified allow
    reach: Reach
    unsigned_allow: bool = False  # Sign said yes with no decision record; still a denial
