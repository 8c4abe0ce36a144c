"""Self-protection: the guard's own files and commands, and what makes each host run it."""

import posixpath
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.effects import CHANGES, READS, Effect, Kind
from sigil_hook_cli.guard.model.text import has_wildcard
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site
from sigil_hook_cli.hosts.protected import PROTECTIONS

KINDS = READS | CHANGES | {Kind.OPERATE}
_OURS = "That belongs to the guard"
FILE = Rule("self-protection.file", Code.GUARD_SELF_PROTECTION, _OURS)
COMMAND = Rule("self-protection.command", Code.GUARD_SELF_PROTECTION, _OURS)

_IN_ANY_PROJECT = tuple(f"/{name}" for host in PROTECTIONS for name in host.project_files)
# Of each host's glob, the longest piece that every match has in its name.
_NAME_PARTS = [
    max(glob.split("*"), key=len)
    for host in PROTECTIONS
    for glob in (*host.file_globs, *host.temp_globs)
]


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
    if _changes_a_globbed_file(effect, forms, site):
        return True
    # Anything in it can run inside the hook: a dependency, or a `.pth` file.
    return site.touches(effect, forms, site.places(_environment)) and paths.is_ours_alone()


def _changes_a_globbed_file(effect: Effect, forms: list[str], site: Site) -> bool:
    name = posixpath.basename(forms[-1]).lower()
    if not has_wildcard(name) and not any(part in name for part in _NAME_PARTS):
        return False  # as for most changes, which then need no glob
    folder, rest = patterns.split_pattern(forms[-1])
    if not site.places(_globbed_folders).include(folder if rest else posixpath.dirname(folder)):
        return False
    globbed = site.globbed(_globs)
    # Clearing a temp folder plants nothing, so only a write is looked for among its files.
    is_write = effect.kind == Kind.WRITE
    return globbed.are_touched(effect, forms) if is_write else globbed.are_named(forms)


def _globs(site: Site) -> list[list[str]]:
    globs = [*site.policy.globs.get("installed", ())]
    for host in PROTECTIONS:
        globs += ([f"{site.paths.home}/{host.folder}", glob] for glob in host.file_globs)
        for glob in host.temp_globs:
            globs += (["/tmp", glob], [site.paths.temp_variable(), glob])
    return globs


def _globbed_folders(site: Site) -> list[str]:
    return [folder.rstrip("/") for folder, _ in _globs(site)]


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
