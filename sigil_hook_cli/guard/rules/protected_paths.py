"""The paths that the operator's settings protect, or keep secret."""

from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model.effects import CHANGES, READS, Effect
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site

KINDS = READS | CHANGES
PROTECTED = Rule("settings.protected", Code.GUARD_PROTECTED_PATH, "The operator protects that path")


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    listing = _unchangeable if effect.kind in CHANGES else _unreadable
    globs = _unchangeable_globs if effect.kind in CHANGES else _unreadable_globs
    is_touched = listing(site) and site.touches(effect, forms, site.places(listing))
    if is_touched or (globs(site) and site.globbed(globs).are_touched(effect, forms)):
        yield PROTECTED


def _unreadable(site: Site) -> list[str]:
    return site.policy.secret


def _unchangeable(site: Site) -> list[str]:
    return site.policy.secret + site.policy.protect


def _unreadable_globs(site: Site) -> list[list[str]]:
    return site.policy.globs.get("secret", [])


def _unchangeable_globs(site: Site) -> list[list[str]]:
    return _unreadable_globs(site) + site.policy.globs.get("protect", [])
