"""Self-protection: the guard's own files and commands, and what makes each host run it."""

from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model.effects import CHANGES, READS, Effect, Kind
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site
from sigil_hook_cli.hosts.protected import PROTECTIONS

KINDS = READS | CHANGES | {Kind.OPERATE}
_OURS = "That belongs to the guard"
FILE = Rule("self-protection.file", Code.GUARD_SELF_PROTECTION, _OURS)
COMMAND = Rule("self-protection.command", Code.GUARD_SELF_PROTECTION, _OURS)

_IN_ANY_PROJECT = tuple(f"/{name}" for host in PROTECTIONS for name in host.project_files)


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    if effect.kind == Kind.OPERATE:
        yield COMMAND
        return
    is_change = effect.kind in CHANGES and _changes_the_guard(effect, forms, site)
    if is_change or site.touches(effect, forms, site.places(_unreadable)):
        yield FILE


def _changes_the_guard(effect: Effect, forms: list[str], site: Site) -> bool:
    paths = site.paths
    if site.touches(effect, forms, site.places(_unchangeable)):
        return True
    if any(x.lower().endswith(_IN_ANY_PROJECT) and not paths.is_temporary(x) for x in forms):
        return True
    # Anything in it can run inside the hook: a dependency, or a `.pth` file.
    return site.touches(effect, forms, site.places(_environment)) and paths.is_ours_alone()


def _unreadable(site: Site) -> list[str]:
    return site.policy.private


def _environment(site: Site) -> list[str]:
    folder = site.paths.own_environment()
    return [folder] if folder else []


def _unchangeable(site: Site) -> list[str]:
    home, project = site.paths.home, site.paths.project
    places = [*site.policy.installed]
    places += [folder + name for folder in (home, project) for name in _IN_ANY_PROJECT]
    for host in PROTECTIONS:
        places += [f"{home}/{host.folder}/{name}" for name in host.files]
        places += [f"{home}/{name}" for name in host.home_files]
        places += host.system_files
    return places
