"""Every family of rules, and the search for all the violations in a call."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.effects import PATH_KINDS, Effect, Kind
from sigil_hook_cli.guard.rules import (
    deletion,
    downloads,
    infrastructure,
    persistence,
    protected_paths,
    repositories,
    secrets,
    self_protection,
    warrant_lists,
)
from sigil_hook_cli.guard.rules.rule import Rule, Violation
from sigil_hook_cli.guard.rules.site import Site

_EFFECTS_BETWEEN_CLOCKS = 100


class Family(Protocol):
    """What a family's module provides."""

    @property
    def KINDS(self) -> frozenset[Kind]:
        """The kinds of effect that it judges."""

    def broken(self, effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
        """Yield each rule that `effect` breaks. `forms` are its target's, the real one last."""


# The settings can switch these off, or lift them for a place.
OPTIONAL: dict[str, Family] = {
    "deletion": deletion,
    "git": repositories,
    "secrets": secrets,
    "downloads": downloads,
    "persistence": persistence,
    "infrastructure": infrastructure,
}
_FAMILIES: dict[str, Family] = {
    **OPTIONAL,
    "settings": protected_paths,
    "self-protection": self_protection,
    "warrant": warrant_lists,
}
_BY_KIND = {
    kind: [(name, family) for name, family in _FAMILIES.items() if kind in family.KINDS]
    for kind in Kind
}


def violations_in(effects: Iterable[Effect], site: Site, budget: Budget) -> Iterator[Violation]:
    """Yield every violation once, in the order of the call. Raises OverBudget."""
    seen: set[tuple[object, ...]] = set()
    for effect in effects:
        key: tuple[object, ...] = (effect.kind, effect.target, effect.recursive, effect.elsewhere)
        key += (effect.loss, effect.push)
        if not _BY_KIND[effect.kind] or key in seen:
            continue
        if len(seen) % _EFFECTS_BETWEEN_CLOCKS == 0:
            budget.check_time()
        seen.add(key)
        forms = site.forms(effect)
        lifted = OPTIONAL if is_permitted(effect, forms[-1], site) else site.policy.off
        for name, family in _BY_KIND[effect.kind]:
            if name not in lifted:
                for rule in family.broken(effect, forms, site):
                    yield Violation(rule, effect)


def is_permitted(effect: Effect, path: str, site: Site) -> bool:
    """Tell whether the settings' `permit` covers an effect, whose real target is `path`."""
    # Case counts here: on most Linux disks, a name in another case is another place.
    if not site.policy.permit or effect.kind not in PATH_KINDS:
        return False
    folder = patterns.split_pattern(path)[0] + "/"
    places = [*site.policy.permit, *map(site.paths.real, site.policy.permit)]
    if folder.startswith(tuple(place.rstrip("/") + "/" for place in places)):
        return True
    if "permit" not in site.policy.globs:
        return False
    from sigil_hook_cli.guard.rules.globbed import permits

    return permits(site.policy.globs["permit"], path, site.paths)
