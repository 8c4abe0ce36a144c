"""The `downloads` family: running code straight from the network."""

from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model.effects import Effect, Kind
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site

KINDS = frozenset({Kind.RUN_DOWNLOAD})
RUN = Rule("downloads.run", Code.GUARD_DOWNLOAD, "Nobody has seen that code")


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    yield RUN
