"""Which bytes of a Warrant are signed: sigil-envelope-v1, and the strict framing."""

import re
from typing import NamedTuple

MAX_STRICT_BYTES = 262_144

_BLANK = b" \t\r\n"
_HEADING = rb"(?im)^##[ \t]+signature[ \t]*\r?$"
_SIGNATURE_LINE = rb"sigil-sig:[ \t]*([A-Za-z0-9_-]+)"
_STRICT_HEADING = b"\n## signature\n"
_STRICT_BLOCK = rb"sigil-sig: ([A-Za-z0-9_-]{85}[AQgw])(?:\n[ \t\n]*)?"
_SIGN = "sign it with `sigil-hook warrant sign`"
# A cause and a fix for each fault that has advice of its own.
_FAULTS = {
    "INVALID_UTF8": ("it is not valid UTF-8", "save it as UTF-8 and sign it again"),
    "UNEXPECTED_HEADER": ("it is not signed", _SIGN),
    "DUPLICATE_HEADER": ("it has more than one ## signature heading", "keep only the last"),
    "EMPTY_POLICY": ("it has no policy to sign", "write the rules first"),
    "TRAILING_CONTENT": (
        "text follows ## signature, where nothing is signed",
        "move it above that heading and sign the file again",
    ),
    "DUPLICATE_SIGNATURE": ("it has more than one sigil-sig line", "keep only one"),
}


class SignatureError(Exception):
    """The Warrant's signature cannot be relied on. Nothing here quotes the file."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{cause}; {fix}")
        self.cause = cause
        self.fix = fix


class EnvelopeError(SignatureError):
    def __init__(self, fault: str) -> None:
        super().__init__(*_FAULTS.get(fault, ("it is not strictly framed", _SIGN)))
        self.code = f"WARRANT_ENVELOPE_{fault}"


class Envelope(NamedTuple):
    payload: bytes
    signature: str | None


def split(data: bytes) -> Envelope:
    _require_utf8(data)
    headings = _headings(data)
    if len(headings) != 1:
        raise EnvelopeError("DUPLICATE_HEADER" if headings else "UNEXPECTED_HEADER")
    payload = _payload(data[: headings[0].start()])
    signatures = []
    for row in data[headings[0].end() :].split(b"\n"):
        row = row.strip(_BLANK)
        if found := re.fullmatch(_SIGNATURE_LINE, row):
            signatures.append(found[1].decode())
        elif row and (not row.startswith(b"#") or row.startswith(b"##") or b"<!--" in row):
            raise EnvelopeError("TRAILING_CONTENT")
    if len(signatures) > 1:
        raise EnvelopeError("DUPLICATE_SIGNATURE")
    return Envelope(payload, signatures[0] if signatures else None)


def split_strict(data: bytes, max_bytes: int = MAX_STRICT_BYTES) -> Envelope:
    faults = {
        "STRICT_SIZE": len(data) > max_bytes,
        "EMPTY_POLICY": not data,
        "STRICT_BOM": data.startswith(b"\xef\xbb\xbf"),
        "STRICT_CR": b"\r" in data,
        "STRICT_NUL": b"\0" in data,
    }
    if fault := next(filter(faults.get, faults), None):
        raise EnvelopeError(fault)
    _require_utf8(data)
    before, heading, after = data.partition(_STRICT_HEADING)
    if not heading or _STRICT_HEADING in b"\n" + after:
        raise EnvelopeError("STRICT_HEADER")
    block = re.fullmatch(_STRICT_BLOCK, after)
    if not block:
        raise EnvelopeError("STRICT_SIGNATURE")
    return Envelope(_payload(before) + b"\n", block[1].decode())


def payload_to_sign(data: bytes) -> bytes:
    """Return the policy without any earlier signature block."""
    return split(data).payload if _headings(data) else _payload(data)


def join(payload: bytes, signature: str) -> bytes:
    return payload + f"\n\n## signature\nsigil-sig: {signature}\n".encode()


def _payload(data: bytes) -> bytes:
    payload = data.rstrip(_BLANK)
    if not payload:
        raise EnvelopeError("EMPTY_POLICY")
    return payload


def _headings(data: bytes) -> list[re.Match[bytes]]:
    """Find the headings outside HTML comments. An unclosed comment runs to the end of the file."""
    visible = re.sub(rb"(?s)<!--.*?(?:-->|\Z)", lambda found: b"-" * len(found[0]), data)
    return list(re.finditer(_HEADING, visible))


def _require_utf8(data: bytes) -> None:
    try:
        data.decode()
    except UnicodeDecodeError:
        raise EnvelopeError("INVALID_UTF8") from None
