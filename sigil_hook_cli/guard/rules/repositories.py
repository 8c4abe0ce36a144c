"""The `git` family: discarding uncommitted work, and rewriting a remote's history."""

from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model.effects import Effect, Kind
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site

KINDS = frozenset({Kind.DISCARD, Kind.REWRITE_REMOTE})
DISCARD = Rule("git.discard", Code.GUARD_DISCARD, "Git cannot bring that work back")
REMOTE = Rule(
    "git.remote-history", Code.GUARD_REMOTE_HISTORY, "Other people's commits could be lost"
)


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    if effect.kind == Kind.REWRITE_REMOTE:
        yield REMOTE
    elif not site.paths.is_temporary(forms[-1]):
        yield DISCARD
