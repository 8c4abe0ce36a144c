"""URLs as a browser reads them (WHATWG), and their form without credentials."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

import upa_url  # type: ignore[import-untyped]

WITHHELD = "WITHHELD"
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*:"
_AUTHORITY = re.compile(rf"\s*(?P<scheme>{_SCHEME}[/\\]+|//)?(?P<authority>[^/?#]*)")
_IGNORED = re.compile(r"^[\x00- ]+|[\t\n\r]+")  # by a URL parser
_MAX_AUTHORITY_BYTES = 16_384  # far beyond any real host; encoding a name takes quadratic time
_PARAMETER = re.compile(r"(?<=[&;?])([^&;=?/]++)=[^&]+")
_NESTED_USERINFO = re.compile(r"(?<=://)[^/?&@]++@")
_CREDENTIAL_NAME = re.compile(
    r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|signature|authorization"
    r"|(?:api|access|secret|private|subscription|auth|app)[-_.]?key(?:[-_.]?id)?"
    r"|session[-_.]?id|(?:^|[-_.])(?:key|sig|auth|jwt|pass|pwd?|code|bearer))\]?$",
    re.IGNORECASE,
)


class UrlError(ValueError):
    """The text is no URL, or parsers would disagree about its host."""


class Url(NamedTuple):
    origin: str
    host: str  # lower case, punycode, no port and no final dot
    path: str
    query: str  # without the "?"


def parse(text: str) -> Url:
    url = _parsed(text)
    if url is None:
        raise UrlError("it is not a valid URL")
    if not url.hostname:
        raise UrlError("it names no host")
    host = url.hostname.lower().removesuffix(".")
    return Url(url.origin, host, url.pathname, url.search.removeprefix("?"))


def without_credentials(text: str) -> str:
    """Drop the user name, password and fragment, and mask credentials in the query.

    A URL with none of these is returned as written.
    """
    start = _AUTHORITY.match(text)
    assert start is not None  # every part of the pattern is optional
    if "\\" in start[0] or re.search(r"[\x00-\x1f\x7f]", text.strip()):
        raise UrlError("a backslash or control character makes its host ambiguous")
    address, mark, query = _without_userinfo(text, start).partition("#")[0].partition("?")
    query = _NESTED_USERINFO.sub("", query)
    return _PARAMETER.sub(_mask, address) + _PARAMETER.sub(_mask, mark + query)


def _parsed(text: str) -> Any:
    """Return the library's URL, or None if the text is not one."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return None
    start = _AUTHORITY.match(_IGNORED.sub("", text))
    if start and len(start["authority"].encode()) > _MAX_AUTHORITY_BYTES:
        return None
    return upa_url.URL.parse(text)


def _without_userinfo(text: str, start: re.Match[str]) -> str:
    if "@" not in text:
        return text
    url = _parsed(text)
    if url is None or not url.hostname:
        if ":" not in start["authority"] and "@" not in start["authority"]:
            return text
        if "@" in text[start.end() :]:  # in an unescaped password, or in the path?
            raise UrlError("it is not valid, and where its host begins cannot be told")
        return (start["scheme"] or "") + text.rpartition("@")[2]
    if not url.username and not url.password:
        return text
    url.username = url.password = ""
    return str(url.href)


def _mask(parameter: re.Match[str]) -> str:
    if _CREDENTIAL_NAME.search(unquote(parameter[1])):
        return f"{parameter[1]}={WITHHELD}"
    return parameter[0]
