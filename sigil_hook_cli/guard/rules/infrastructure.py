"""The `infrastructure` family: dropping data, and destroying what is deployed."""

from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model.effects import Effect, Kind
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site

KINDS = frozenset({Kind.DROP_DATA, Kind.DESTROY})
DATABASE = Rule("infrastructure.database", Code.GUARD_DATABASE, "The data cannot be brought back")
DESTROY = Rule("infrastructure.destroy", Code.GUARD_INFRASTRUCTURE, "That cannot be undone")


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    yield DATABASE if effect.kind == Kind.DROP_DATA else DESTROY
