"""From a call's effects to the files that must be saved before it runs.

What a call destroys for certain is required, and too much of that holds the call. What it only may
destroy is optional: as much of it is saved as is worth the wait, and it never holds a call.
"""

import os
from collections.abc import Sequence

from sigil_hook_cli.backups.model import Plan
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model.effects import Effect, Kind
from sigil_hook_cli.guard.model.text import is_exact


def plan_for(
    effects: Sequence[Effect], paths: Resolver, deadline: float, state_dir: str = ""
) -> Plan:
    """Return what the effects would remove or replace. Raises TooLarge.

    Each effect is on this machine, and `destroys`. The deadline is on the monotonic clock. Our own
    files in `state_dir` are left out.
    """
    if all(map(_hits_nothing, effects)):
        return Plan()
    from sigil_hook_cli.backups.planning.gathering import (
        gather,  # writing a new file need not wait for it
    )

    return gather(effects, paths, deadline, state_dir)


def _hits_nothing(effect: Effect) -> bool:
    is_plain = effect.kind in (Kind.WRITE, Kind.DELETE) and is_exact(effect.target)
    return is_plain and not os.path.lexists(effect.target)
