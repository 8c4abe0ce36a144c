"""Other machines and containers, and the paths of theirs that are really this machine's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import has_wildcard, is_known


class Mount(NamedTuple):
    """A folder or file of the host that a container sees."""

    inside: str
    outside: str
    read_only: bool = False


class Machine(NamedTuple):
    """Another machine, or a container. Only some of the effects there matter here."""

    keeps: frozenset[Kind]
    mounts: Sequence[Mount]
    host: "Machine | None"  # None is this machine


def matters_here(kind: Kind, machine: Machine | None) -> bool:
    while machine and kind in machine.keeps:
        machine = machine.host
    return machine is None


def on_this_machine(path: str, machine: Machine | None) -> str | None:
    """Return what a path of `machine` is here, or None if no mount leads to it."""
    while machine:
        mounted = next(through_mounts(path, machine.mounts, False), None)
        if mounted is None:
            return None
        path, machine = mounted[0], machine.host
    return path


def through_mounts(
    path: str, mounts: Sequence[Mount], recursive: bool
) -> Iterator[tuple[str, Mount]]:
    """Yield each of the host's paths that a path inside a container reaches."""
    for mount in sorted(mounts, key=lambda each: -len(each.inside)):
        if is_within(path, mount.inside):
            below = path[len(mount.inside.rstrip("/")) :].rstrip("/")
            yield mount.outside.rstrip("/") + below or "/", mount
            return  # the deepest mount hides those above it
        is_sweep = recursive or has_wildcard(path)
        if not is_known(path[:1]) or (is_sweep and patterns.may_hold(path, mount.inside)):
            yield (mount.outside if path.startswith("/") else path), mount
