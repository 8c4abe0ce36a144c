"""Where Sign is, and the checks that come before anything is sent there. No I/O."""

import re
from functools import lru_cache
from typing import NamedTuple

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import urls
from sigil_hook_cli.sign import jwks


class Endpoint(NamedTuple):
    origin: str
    ca_file: str | None = None
    proxy: str | None = None
    pinned_jwk: str | None = None  # JSON text
    issuer: str = "sigil-core"


@lru_cache
def is_origin(text: str) -> bool:
    """Tell whether `text` is HTTPS, and exactly the origin that a browser derives from it."""
    return text.startswith("https://") and _origin_of(text) == text


def is_policy_hash(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{64}", text) is not None


def check_origin(text: str) -> None:
    if is_origin(text):
        return
    # The text itself is not quoted: it may hold a password.
    nearest = _origin_of(text)
    hint = f" Its origin is {nearest}." if is_origin(nearest) else ""
    raise Denial(
        Code.VERIFICATION_FAILED,
        "Sign's URL (api_url) must be exactly an origin: https://, a lower-case host and "
        f"perhaps a port other than 443, with no user name, path or final slash.{hint}",
    )


def check_credentials(api_key: str, policy_hash: str) -> None:
    if not is_policy_hash(policy_hash):
        raise Denial(
            Code.VERIFICATION_FAILED,
            "The expected policy hash (policy_hash) is not 64 lower-case hexadecimal digits.",
        )
    if not re.fullmatch("[!-~]+", api_key):
        raise Denial(
            Code.CONFIG_INVALID,
            "The API key is empty, or holds a space, a line break or a non-ASCII character.",
        )


def pinned_keys(text: str | None) -> jwks.Keys | None:
    if text is None:
        return None
    try:
        return jwks.parse_key(text)
    except ValueError as error:
        problem = f"The pinned key (decision_record_jwk) cannot be used: {error}."
        raise Denial(Code.CONFIG_INVALID, problem) from None


def _origin_of(text: str) -> str:
    try:
        return urls.parse(text).origin
    except urls.UrlError:
        return ""
