"""What our wrapper of ELIZA's actions sends for a tool call."""

from sigil_hook_cli.hosts.payload_format import NAME_AND_PARAMS, PayloadFormat

PAYLOAD = PayloadFormat(NAME_AND_PARAMS.read)
