"""What a program knows of the files that an effect reaches, beyond its target.

The rules judge the target alone. A backup reads this too, to save what is lost and little else.
"""

import contextlib
import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from sigil_hook_cli.facts.work import Work
from sigil_hook_cli.guard.model.effects import GitLoss, Kind

if TYPE_CHECKING:
    from sigil_hook_cli.guard.programs.run import Run

_FEW_EFFECTS = 64


class Reach(NamedTuple):
    source: str = ""  # what is copied onto the target, or what a deletion makes it a mirror of
    archive: str = ""  # what is unpacked into the target
    strips: int = 0  # how many leading folders its members lose
    may_differ: bool = False  # an earlier part of the call may make or change that source
    spared: tuple[str, ...] = ()  # what a mirror leaves alone, as `rsync --exclude` is given it
    destination: str = ""  # where a move leads
    replaces: bool = False  # a write takes the name itself: it follows no link, and fills no folder
    is_guess: bool = False  # a RISK that is not git's, so committed files are worth saving too
    is_shallow: bool = False  # such a RISK is to a folder itself, and to nothing in it
    is_glance: bool = False  # such a RISK is to one file, which is most often a new one
    is_privileged: bool = False  # the program may get into folders that we cannot


class Reached(str):
    """An effect's target, with its reach."""

    reach: Reach


_USUAL = Reach()


def reach_of(target: str) -> Reach:
    return target.reach if isinstance(target, Reached) else _USUAL


def with_reach(path: str, reach: Reach) -> str:
    target = Reached(path)
    target.reach = reach
    return target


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
            own = reach_of(effect.target)
            both = Reach._make(old or new for old, new in zip(own, reach, strict=True))
            effects[at] = effect._replace(target=with_reach(effect.target, both))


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
