"""Gathers a plan: first what is required, then what git would lose, and last the optional."""

import contextlib
import time
from collections.abc import Iterator, Sequence

from sigil_hook_cli.backups.model import Plan, Ready, TooLarge
from sigil_hook_cli.backups.planning.disk import Disk, Found
from sigil_hook_cli.backups.planning.moves import traced_back
from sigil_hook_cli.backups.planning.tally import Tally
from sigil_hook_cli.backups.planning.targets import AT_RISK, Offer, Targets
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model.effects import GIT_LOSSES, Effect, Kind

_SHARE_FOR_OPTIONAL = 0.25  # of the time that is left, as the files have yet to be saved


def gather(effects: Sequence[Effect], paths: Resolver, deadline: float, state_dir: str) -> Plan:
    disk, tally = Disk(paths, state_dir, deadline), Tally(paths)
    targets, losses, removals = Targets(disk, tally), [], []
    for effect in traced_back(effects):
        is_guess = effect.reach.is_guess
        if effect.kind in GIT_LOSSES and not is_guess:
            losses.append(effect)
            continue
        targets.add(effect)
        if effect.program and effect.program[0].rpartition("/")[2] == "git" and not is_guess:
            losses.append(effect)  # it changes the index too
        elif effect.kind == Kind.DELETE and effect.recursive:
            removals.append(effect)
    if removals and tally.has_git_folder():  # a linked worktree's registration may go too
        losses += removals
    ready, at_risk = _ask_git(losses, disk, tally)
    risks = _take([*at_risk, *targets.offers], disk, tally)
    if risks:
        disk.deadline = deadline
        with contextlib.suppress(TooLarge):
            _take(_ask_git(risks, disk, tally)[1], disk, tally)
    return Plan(tally.wanted(), ready)


def _ask_git(losses: list[Effect], disk: Disk, tally: Tally) -> tuple[Sequence[Ready], list[Offer]]:
    """Require what git would lose. Return its own items, and the files that are only at risk."""
    if not losses:
        return (), []
    from sigil_hook_cli.backups.repositories.git_plan import git_plan  # few calls need it

    plan = git_plan(losses, disk.paths, disk.deadline)
    for found in _trees(disk, [each.path for each in plan.files if each.is_required]):
        tally.require(found)
    optional = [each.path for each in plan.files if not each.is_required]
    return plan.ready, [Offer(_trees(disk, optional, (".git",)), AT_RISK)] if optional else []


def _trees(disk: Disk, tops: list[str], spared: Sequence[str] = ()) -> Iterator[Found]:
    for top in filter(None, map(disk.find, tops)):
        yield from disk.tree(top, spared=spared)


def _take(offers: list[Offer], disk: Disk, tally: Tally) -> list[Effect]:
    """Add what fits of the offers. Return the risks that stand in for those that did not."""
    now = time.monotonic()
    disk.deadline = now + (disk.deadline - now) * _SHARE_FOR_OPTIONAL
    risks = []
    for offer in offers:
        try:
            fits = tally.offer(offer.found, offer.allowance, whole=offer.is_whole)
        except TooLarge:
            fits = False
        if not fits and offer.otherwise:
            risks.append(offer.otherwise)
    return list(dict.fromkeys(risks))
