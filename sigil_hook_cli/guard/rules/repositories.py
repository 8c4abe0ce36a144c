"""The `git` family: discarding uncommitted work, and rewriting a remote's history."""

import re
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.guard.model.effects import Effect, Kind, Push
from sigil_hook_cli.guard.model.text import is_exact
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site

KINDS = frozenset({Kind.DISCARD, Kind.REWRITE_REMOTE})
DISCARD = Rule("git.discard", Code.GUARD_DISCARD, "Git cannot bring that work back")
REMOTE = Rule(
    "git.remote-history", Code.GUARD_REMOTE_HISTORY, "Other people's commits could be lost"
)

_SHARED = r"(?is)main|master|trunk|develop|release/.*|prod.*"


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    if effect.kind == Kind.REWRITE_REMOTE:
        if effect.push is None or effect.push.is_forced:
            yield REMOTE
        elif cause := _why_not(effect.push):
            yield REMOTE._replace(reason=f"{REMOTE.reason}: {cause}")
    elif not site.paths.is_temporary(forms[-1]):
        # Few calls discard, and the others need not wait for this to load.
        from sigil_hook_cli.guard.rules.stakes_of_discard import lost_by

        if lost := lost_by(effect, forms[-1], site.paths):
            yield DISCARD._replace(reason=lost)


def _why_not(push: Push) -> str | None:
    """Say why a push may not rewrite or delete its branches, even with a lease."""
    for name in push.branches:
        if not is_exact(name):
            return "which branches it changes cannot be told"
        if name.startswith("refs/"):
            return f"{quoted(name)} is not a branch"
        if re.fullmatch(_SHARED, name) or name in (push.defaults or ()):
            return f"{quoted(name)} is a shared branch"
    return "the remote's default branch cannot be told" if push.defaults is None else None
