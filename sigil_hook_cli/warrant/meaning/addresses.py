"""Domains and email addresses, as they are pasted from browsers, block lists and mail programs."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sigil_hook_cli.formats import wildcards
from sigil_hook_cli.formats.as_written import Unclear, bare
from sigil_hook_cli.warrant.readers import with_braces_joined

_CACHED = 16_384
_NETWORK = r"(?:[0-9]++\.){3}[0-9]++/[0-9]{1,2}|[0-9a-f]*+:[0-9a-f]*+:[0-9a-f:.]*+/[0-9]{1,3}"
_HOST = r"[\w.*?-]++|\[?[0-9a-f]*+:[0-9a-f]*+:[0-9a-f:.]*+\]?"
_AROUND_A_HOST = (
    r"\A\[[^\]]*+\]\((.*)\)\Z",  # a Markdown link
    r"\Awebfetch\((.*)\)\Z",  # a rule of Claude Code's
    r"\A[<(](.*)[>)]\Z",
    r"\A(?:domain:|\|\||\^|@)?+(.*?)[$^]?\Z",
    r"\A(?:[^/]*?:)?//(.*)\Z",
)


@lru_cache(maxsize=_CACHED)
def domains_meant(entry: str) -> list[str]:
    """Return the domains, globs or networks that an entry names. Raises Unclear."""
    text = bare(entry).lower().replace("[.]", ".").replace("\\", "")
    for wrapping in _AROUND_A_HOST:
        text = re.sub(wrapping, r"\1", text)
    if re.fullmatch(_NETWORK, text):
        return [text]
    text = re.split(r"[/#]|\?(?=\w++=)", text)[0].rpartition("@")[2]
    if text.count(":") == 1 or "]:" in text:
        text = re.sub(r":(?:[0-9]*+|\*)\Z", "", text)
    text = re.sub(r"\A\.?\*+\.+", "*.", text).rstrip(".")
    names = _alternatives(text)
    if not all(re.fullmatch(_HOST, re.sub(r"\[[\w-]++\]", "?", name)) for name in names):
        fix = "write example.com, or *.example.com for its subdomains alone, with commas between"
        raise Unclear("the entry is not a domain", fix)
    return names


def covers_host(name: str, host: str) -> bool:
    """Return whether a glob or a network covers a host. A glob covers subdomains too."""
    if "/" in name:
        from ipaddress import ip_address, ip_network

        try:
            return ip_address(host.strip("[]")) in ip_network(name, strict=False)
        except ValueError:
            return False
    if name[0].isdigit() and not any(map(str.isalpha, name)):  # 10.* is about addresses
        return not any(map(str.isalpha, host)) and wildcards.matches(name, host)
    return wildcards.matches(name, host) or wildcards.matches(f"*.{name}", host)


def recipient_entry(entries: Sequence[str], address: str) -> str | None:
    for entry in with_braces_joined(entries):
        try:
            if any(wildcards.matches(glob, address) for glob in recipients_meant(entry)):
                return entry
        except Unclear:  # only a replay gets this far with one
            continue
    return None


@lru_cache(maxsize=_CACHED)
def recipients_meant(entry: str) -> list[str]:
    """Return the globs on addresses that an entry stands for. Raises Unclear."""
    text = bare(entry).replace("\\", "")
    text = re.sub(r"\A(?:[^<]*+<(.*)>|\[.*\]\((.*)\))\Z", r"\1\2", text).removeprefix("mailto:")
    name, at, domain = text.rstrip(".").rpartition("@")
    is_address = at or "." in domain or "*" in domain
    if not is_address or re.search(r"[\s<>()|:]|@.*@", text):
        raise Unclear("the entry is not an address", "write name@example.com or *@example.com")
    domain = f"*{domain}" if domain.startswith(".") else domain
    return _alternatives(f"{name.replace('.*', '*') or '*'}@{domain or '*'}")


def _alternatives(glob: str) -> list[str]:
    try:
        return wildcards.alternatives(glob)
    except ValueError as error:
        raise Unclear(str(error), "use * or several entries") from None
