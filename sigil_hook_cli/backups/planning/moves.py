"""Where a call's moves lead: what is destroyed at a new name is lost from the old one."""

from collections.abc import Iterator, Sequence

from sigil_hook_cli.guard.model.effects import Effect, Kind
from sigil_hook_cli.guard.model.text import is_exact, is_known


def traced_back(effects: Sequence[Effect]) -> Iterator[Effect]:
    """Yield each effect once, and again for the place where its target lies before the call."""
    seen = set()
    came_from: dict[str, list[str]] = {}
    for effect in effects:
        reach = effect.reach
        # A loop's body, or a whole call, may be followed more than once.
        key = (*effect[:3], effect.loss, reach._replace(may_differ=False))
        if key in seen:
            continue
        seen.add(key)
        yield effect
        earlier = list(_earlier_places(effect.target, came_from)) if came_from else []
        for place in earlier if effect.kind in (Kind.WRITE, Kind.DELETE) else ():
            if place != reach.source:
                yield effect._replace(target=place)
        if effect.kind == Kind.MOVE and reach.destination:
            came_from[reach.destination] = [effect.target, *earlier[:1], *earlier[-1:]]
            if _may_collide(effect.target, reach.destination):
                yield effect._replace(kind=Kind.DELETE, recursive=False)


def _earlier_places(path: str, came_from: dict[str, list[str]]) -> Iterator[str]:
    folder = path
    while folder:
        for old in dict.fromkeys(came_from.get(folder, ())):
            yield old + path[len(folder) :]
        folder = folder.rpartition("/")[0]


def _may_collide(source: str, destination: str) -> bool:
    """Tell whether several files may be moved to one name, so that only the last is left."""
    if destination.startswith("/dev/null"):
        return True
    if is_exact(source):
        return False
    folder, _, name = source.rpartition("/")
    new_folder, _, new_name = destination.rpartition("/")
    keeps_name = is_known(name) and name in new_name
    if folder == new_folder and is_known(folder):  # each file stays in its own folder
        return not (keeps_name or is_exact(name))
    return not (is_exact(folder) and keeps_name)
