"""From a call's effects to the files that must be saved before it runs."""

import os
from collections.abc import Sequence

from sigil_hook_cli.backups.model import Plan, Wanted
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model.effects import GIT_LOSSES, Effect


def plan_for(effects: Sequence[Effect], paths: Resolver, deadline: float) -> Plan:
    """Return what the effects would remove or replace. Raises TooLarge.

    Each effect is on this machine, and `destroys`. The deadline is on the monotonic clock.
    """
    targets = [Wanted(paths.real(each.target)) for each in effects if each.kind not in GIT_LOSSES]
    of_git = Plan()
    if losses := [each for each in effects if each.kind in GIT_LOSSES]:
        from sigil_hook_cli.backups.git_plan import git_plan  # few calls need it

        of_git = git_plan(losses, paths, deadline)
    files = []
    for wanted in [*targets, *of_git.files]:
        files.append(wanted)
        for folder, folders, names in os.walk(wanted.path):
            files += [wanted._replace(path=f"{folder}/{name}") for name in folders + names]
    return Plan(list(dict.fromkeys(files)), of_git.ready)
