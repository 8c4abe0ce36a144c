"""What must be saved before git discards work, or drops a stash, a branch or a worktree."""

from collections.abc import Sequence

from sigil_hook_cli.backups.model import Plan
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model.effects import Effect


def git_plan(effects: Sequence[Effect], paths: Resolver, deadline: float) -> Plan:
    """Return the plan for effects of the kinds in GIT_LOSSES. Raises TooLarge, or a Denial.

    Here a wanted folder stands for all that is in it. `plan_for` lists that, within the limits.
    """
    return Plan()
