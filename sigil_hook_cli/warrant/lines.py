"""From a file's bytes to its numbered lines, grouped under their headings."""

import codecs
import re
from typing import NamedTuple

from sigil_hook_cli.warrant.js_text import WHITESPACE, trim
from sigil_hook_cli.warrant.model import Line, WarrantError

MAX_WARRANT_BYTES = 1024 * 1024
SIGNATURE = "signature"

_COMMENT_OPEN = "<!--"
_COMMENT_CLOSE = "-->"
_STRAY_BREAKS = ("\r", "\u2028", "\u2029")
_NEAR_HEADING_INDENTS = (" ", "  ", "   ")
_SIGNATURE_HEADING = r"(?ai)##[ \t]+signature[ \t]*"
_SIGNATURE_LINE = r"sigil-sig:[ \t]*[A-Za-z0-9_-]+"


class Section(NamedTuple):
    name: str
    heading: Line
    lines: list[Line]


class Outline(NamedTuple):
    """Lines here have no key or value yet: how to cut one depends on where it stands."""

    preamble: list[Line]
    sections: list[Section]
    signature: list[Line]


def outline(data: bytes) -> Outline:
    rows = _blank_comments(_decode(data)).split("\n")
    found = Outline([], [], [])
    block, lines = None, found.preamble
    for number, row in enumerate(rows, 1):
        text = row.rstrip(WHITESPACE)
        if not text:
            continue
        _refuse_stray_breaks(number, text)
        name = _heading_name(number, text)
        if name is None:
            if not trim(text).startswith("#"):
                lines.append(Line(number, block, "", "", text))
            continue
        heading = Line(number, name, "", "", text)
        if name == SIGNATURE and re.fullmatch(_SIGNATURE_HEADING, row.removesuffix("\r")):
            found.signature.extend((heading, _signature_line(number, rows[number:])))
            break
        block, lines = name, []
        found.sections.append(Section(name, heading, lines))
    return found


def with_key(line: Line) -> Line:
    """Cut a block's line at its first colon."""
    key, colon, value = trim(line.text).partition(":")
    if not colon or not key:
        raise WarrantError(
            line.number,
            "expected `key: value`; put a list on one line with commas, and start a comment with #",
        )
    return line._replace(key=key, value=trim(value))


def _decode(data: bytes) -> str:
    if len(data) > MAX_WARRANT_BYTES:
        raise WarrantError(None, f"the file is over {MAX_WARRANT_BYTES} bytes (1 MiB); shorten it")
    # Without its byte-order mark, UTF-16 is often valid UTF-8 and would read as an empty policy.
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if marked or b"\0" in data[:4] or b"#\0#\0" in data:
        raise WarrantError(1, "the file looks like UTF-16; save it as UTF-8")
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise WarrantError(
            data.count(b"\n", 0, error.start) + 1,
            f"the byte 0x{data[error.start]:02x} is not valid UTF-8; save the file as UTF-8",
        ) from None


def _blank_comments(text: str) -> str:
    pieces = []
    position = 0
    while (start := text.find(_COMMENT_OPEN, position)) >= 0:
        close = text.find(_COMMENT_CLOSE, start + len(_COMMENT_OPEN))
        if close < 0:
            number = text.count("\n", 0, start) + 1
            raise WarrantError(number, "the comment opened by <!-- never ends; close it with -->")
        pieces.append(text[position:start])
        position = close + len(_COMMENT_CLOSE)
        # One space for each UTF-16 code unit: inside a value, the count reaches the hash.
        widths = (len(row.encode("utf-16-le")) // 2 for row in text[start:position].split("\n"))
        pieces.append("\n".join(" " * width for width in widths))
    return "".join(pieces) + text[position:]


def _refuse_stray_breaks(number: int, text: str) -> None:
    """Refuse a line break that an editor shows and the parser does not: it could hide a rule."""
    content = trim(text)
    searched = text if content.startswith("##") else content
    for character in _STRAY_BREAKS:
        if character in searched:
            raise WarrantError(
                number,
                f"a stray line break (U+{ord(character):04X}) is inside the line; "
                "save the file with LF or CRLF line endings",
            )


def _heading_name(number: int, text: str) -> str | None:
    indent, marks, rest = text.partition("##")
    if not marks or (rest and rest[0] not in WHITESPACE):
        return None
    if indent in _NEAR_HEADING_INDENTS:
        raise WarrantError(number, "the heading is indented; move ## to the start of the line")
    if indent:
        return None
    if not rest:
        raise WarrantError(number, "the heading has no name; write one after ##, or use a single #")
    return trim(rest).lower()


def _signature_line(heading_number: int, rows: list[str]) -> Line:
    problem = "## signature must be followed by one `sigil-sig: <signature>` line and nothing else"
    signature = None
    for number, row in enumerate(rows, heading_number + 1):
        if not trim(row):
            continue
        if signature or not re.fullmatch(_SIGNATURE_LINE, trim(row)):
            raise WarrantError(number, f"{problem}; move or remove this line")
        signature = with_key(Line(number, SIGNATURE, "", "", row.rstrip(WHITESPACE)))
    if signature is None:
        raise WarrantError(heading_number, f"{problem}; sign the file or remove the heading")
    return signature
