"""A local Warrant's lists of paths and domains, which hold for a command as for a tool."""

from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model.effects import CHANGES, Effect, Kind
from sigil_hook_cli.guard.model.text import is_known, plain
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site
from sigil_hook_cli.warrant.evaluate import blocked_domain_rule

KINDS = CHANGES | {Kind.FETCH}
PATH = Rule("warrant.blocked-path", Code.GUARD_BLOCKED_PATH, "The Warrant blocks changes there")
DOMAIN = Rule("warrant.blocked-domain", Code.GUARD_BLOCKED_DOMAIN, "The Warrant blocks that domain")
_MAX_ADDRESS = 2048


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    if site.warrant is None:
        return
    if effect.kind == Kind.FETCH:
        has_domains = "webFetchBlockedDomains" in site.warrant.policy.get("tool_calls", {})
        if has_domains and (line := blocked_domain_rule(site.warrant, _host(effect.target))):
            yield DOMAIN._replace(source=line)
    elif line := _path_rule(effect, forms, site):
        yield PATH._replace(source=line)


def _path_rule(effect: Effect, forms: list[str], site: Site) -> str | None:
    blocked = site.blocked_paths
    line = blocked.prefix_rule_for(*map(plain, forms)) if effect.target.startswith("/") else None
    if line or not blocked.globs:
        return line
    touched = (rule for rule, globs in site.blocked_globs if globs.are_touched(effect, forms))
    return next(touched, None)


def _host(address: str) -> str:
    from sigil_hook_cli.formats import urls  # slow to import

    # Whatever the scheme, and with none, the host is written as it is for HTTP.
    written = plain(address.split("://", 1)[-1][:_MAX_ADDRESS])
    rest = "".join(char if is_known(char) else "/" for char in written)
    try:
        return urls.parse("http://" + rest).host
    except urls.UrlError:
        return rest.partition("/")[0].partition(":")[0].lower()
