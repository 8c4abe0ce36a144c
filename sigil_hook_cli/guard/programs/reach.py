"""Lets a program say which files its effects really hit, for their backup."""

import contextlib
import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sigil_hook_cli.facts.work import Work
from sigil_hook_cli.guard.model.effects import GitLoss, Kind, Reach

if TYPE_CHECKING:
    from sigil_hook_cli.guard.programs.run import Run

_FEW_EFFECTS = 64
_USUAL = Reach()


@contextlib.contextmanager
def reaching(run: "Run", reach: Reach = _USUAL, *, keeps: bool = False) -> Iterator[None]:
    """Add to the reach of the effects that are noted inside. With `keeps`, no write destroys."""
    effects, first = run.process.trace.effects, len(run.process.trace.effects)
    yield
    for at in range(first, len(effects)):
        effect = effects[at]
        if keeps and effect.kind == Kind.WRITE:
            effects[at] = effect._replace(keeps=True)
        elif reach is not _USUAL and effect.destroys():
            both = Reach._make(old or new for old, new in zip(effect.reach, reach, strict=True))
            effects[at] = effect._replace(reach=both)


def coming_from(run: "Run", source: str, *, replaces: bool = False) -> Reach:
    """Return the reach of a copy. Another machine's files cannot be compared with ours."""
    path = "" if run.process.machine else run.path(source)
    return Reach(source=path, may_differ=follows_others(run), replaces=replaces)


def follows_others(run: "Run") -> bool:
    """Tell whether the call may have made files before this program starts."""
    effects, own = run.process.trace.effects, run.process.program
    return len(effects) > _FEW_EFFECTS or any(
        each.program is not own and each.program[:1] not in (["mkdir"], ("mkdir",))
        for each in effects
    )


def may_change(run: "Run", path: str) -> None:
    """Note that files at or below `path` may be rewritten. They are saved, and no rule objects."""
    with reaching(run, Reach(is_guess=True)):
        run.process.note(Kind.RISK, path, loss=GitLoss(Work.EDITS | Work.UNTRACKED))


def remove_empty(run: "Run", folder: str, *, with_parents: bool = False) -> None:
    """Note that a folder is removed if it is empty, and then perhaps each one that leads to it."""
    with reaching(run, Reach(is_shallow=True)):
        may_change(run, folder)
        while with_parents and (folder := posixpath.dirname(folder.rstrip("/"))).strip("./"):
            run.spend(1)
            may_change(run, folder)
