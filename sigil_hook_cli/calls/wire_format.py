"""The layouts in which a manifest can have its calls sent to Sign."""

from enum import StrEnum


class WireFormat(StrEnum):
    """A manifest's `wire`."""

    METADATA = "metadata"  # the projection travels inside the intent's metadata
    # The bytes that Sigil's own Cowork plugin sends, which may never change: the projection is
    # the intent's `arguments`, an MCP tool's action is its name, and digests are sigil-canon/1.
    FROZEN = "cowork"
