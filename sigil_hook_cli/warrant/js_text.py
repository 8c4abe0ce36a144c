"""The Warrant's own idea of whitespace, quotes and digits, which is JavaScript's."""

import re

WHITESPACE = (
    "\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
MAX_SHOWN_CHARACTERS = 60
# More digits than any double holds, and fewer than int() refuses to read.
MAX_DIGITS = 400

_TO_SPACES = str.maketrans(dict.fromkeys(WHITESPACE, " "))


def trim(text: str) -> str:
    return text.strip(WHITESPACE)


def with_plain_spaces(text: str) -> str:
    """Turn all whitespace into spaces, so that regexes stay cheap to compile. Offsets are kept."""
    return text.translate(_TO_SPACES)


def unquote(text: str) -> str:
    return text[1:-1] if text.startswith(('"', "'")) and text[-1] == text[0] else text


def whole_number(digits: str) -> int:
    """Read ASCII digits. An absurdly long number is cut, and stays above every limit."""
    return int(digits.lstrip("0")[:MAX_DIGITS] or "0")


def shown(text: str) -> str:
    """Quote a piece of the file for an error: short, with invisible characters escaped."""
    cut = "..." if len(text) > MAX_SHOWN_CHARACTERS else ""
    return repr(text[:MAX_SHOWN_CHARACTERS] + cut)


def suggestion(found: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(found[:MAX_SHOWN_CHARACTERS].lower(), known, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"


def without_quotations(problem: str) -> str:
    """Return an error's text less every piece that `shown` quoted."""
    return re.sub(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""", '"..."', problem)
