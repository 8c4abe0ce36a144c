"""The `web_fetch.*` and `http.*` keys of `tool_calls`."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NoReturn

from sigil_hook_cli.calls.model import HTTP_METHODS
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.plain import is_plain_domain
from sigil_hook_cli.warrant.readers import with_braces_joined
from sigil_hook_cli.warrant.rules.judged_intent import JudgedIntent, rule_text

if TYPE_CHECKING:
    from sigil_hook_cli.formats.urls import Url


_DOMAINS_KEY = "web_fetch.blocked_domains"
_CACHED_ENTRIES = 16_384
_PLAIN_NAME = r"(?:[a-z0-9_-]++\.)*+[a-z][a-z0-9_-]*"


def derive_http_fields(call: JudgedIntent) -> None:
    """Set `host`, `path` and `query` from the URL, whatever the caller gave for them."""
    if call.intent.get("method") not in HTTP_METHODS:
        raise Denial(
            Code.SCHEMA, f"An http call needs one of these methods: {', '.join(HTTP_METHODS)}."
        )
    url = _url(call)
    call.intent = {**call.intent, "host": url.host, "path": url.path, "query": url.query or None}


def check_fetch(call: JudgedIntent) -> None:
    if call.intent.get("url") is not None:  # a web search has none
        _check_domain(call, _url(call).host)


def check_http(call: JudgedIntent) -> None:
    block = call.policy["tool_calls"]
    method, host, query = call.intent["method"], call.intent["host"], call.intent["query"]
    _check_domain(call, host)
    if method in block.get("httpBlockedMethods", ()):
        _refuse("method", call.rule("tool_calls", "http.blocked_methods", method))
    if method not in block.get("httpAllowedMethods", HTTP_METHODS):
        _refuse("method", call.rule("tool_calls", "http.allowed_methods"))
    hosts = block.get("httpAllowedHosts")
    if hosts is not None and not any(_allows(entry, host) for entry in hosts):
        _refuse("host", call.rule("tool_calls", "http.allowed_hosts"))
    method_rule = block.get("httpMethodRules", {}).get(method, {})
    if method_rule.get("deny"):
        _refuse("method", call.rule("tool_calls", f"http.method_rules.{method}.deny"))
    if pattern := method_rule.get("requireQueryMatches"):
        rule = call.rule("tool_calls", f"http.method_rules.{method}.require_query_matches", pattern)
        if not query or not call.matches(
            [pattern], query, code=Code.TOOL_CALL_NOT_ALLOWED, rule=rule
        ):
            _refuse("query", rule)


def blocked_domain_rule(warrant: Warrant, host: str) -> str | None:
    """Return the `web_fetch.blocked_domains` rule that covers `host`, if one does."""
    entries = warrant.policy.get("tool_calls", {}).get("webFetchBlockedDomains")
    if not entries:
        return None
    host = _canonical_host(host)
    for entry in with_braces_joined(entries):
        if _is_under(entry, host) or (not is_plain_domain(entry) and _is_meant(entry, host)):
            return rule_text(warrant, "tool_calls", _DOMAINS_KEY, entry)
    return None


def host_of(call: JudgedIntent) -> str | None:
    """Return the host of a call's URL, if it has one."""
    return _url(call).host.rstrip(".") if call.intent.get("url") else None


def _is_under(entry: str, host: str) -> bool:
    suffix, covers_apex = _blocked_suffix(entry)
    return f".{host}".endswith(suffix) and (covers_apex or f".{host}" != suffix)


def _is_meant(entry: str, host: str) -> bool:
    from sigil_hook_cli.warrant.meaning.addresses import covers_host, domains_meant

    try:
        names = domains_meant(entry)
    except ValueError:  # only a replay gets this far with an unclear entry
        return False
    return any(_is_under(name, host) or covers_host(name, host) for name in names)


def _check_domain(call: JudgedIntent, host: str) -> None:
    if rule := blocked_domain_rule(call.warrant, host):
        raise Denial(Code.BLOCKED_DOMAIN, "The Warrant blocks this domain.", rule=rule)


def _url(call: JudgedIntent) -> "Url":
    from sigil_hook_cli.formats import urls

    try:
        return urls.parse(call.intent.get("url") or "")
    except urls.UrlError as error:
        message = f"The URL cannot be checked: {error}. Give a full URL, starting with https://."
        if call.policy.get("tool_calls", {}).get("webFetchBlockedDomains"):
            rule = call.rule("tool_calls", _DOMAINS_KEY)
            raise Denial(Code.BLOCKED_DOMAIN, message, rule=rule) from None
        raise Denial(Code.SCHEMA, message) from None


@lru_cache(maxsize=_CACHED_ENTRIES)
def _blocked_suffix(entry: str) -> tuple[str, bool]:
    """Return how a blocked host ends, and whether the bare domain is blocked as well."""
    if entry == "*":
        return "", True
    domain = entry.removeprefix("*.").removeprefix(".")
    return "." + _canonical_host(domain), not entry.startswith("*.")


def _canonical_host(text: str) -> str:
    """Spell a host as a URL parser does: lower case, punycode, an IP address in its usual form."""
    plain = text.lower().rstrip(".")
    if re.fullmatch(_PLAIN_NAME, plain):
        return plain
    from sigil_hook_cli.formats import urls

    address = text.split("://", 1)[-1]
    if address.count(":") > 1 and "[" not in address:
        address = f"[{address}]"
    try:
        return urls.parse(f"http://{address}").host.rstrip(".")
    except urls.UrlError:
        return plain


def _allows(entry: str, host: str) -> bool:
    return host.endswith(entry[1:]) if entry.startswith("*.") else host == entry


def _refuse(part: str, rule: str) -> NoReturn:
    message = f"The Warrant does not allow an HTTP request with this {part}."
    raise Denial(Code.TOOL_CALL_NOT_ALLOWED, message, rule=rule)
