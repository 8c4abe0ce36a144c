"""The protections of all hosts. They apply to every call, whichever host sends it."""

from collections.abc import Mapping

from sigil_hook_cli.hosts.folders import import_from, names_with
from sigil_hook_cli.hosts.protection import Protection

PROTECTIONS: tuple[Protection, ...] = tuple(
    import_from(host, "protection").PROTECTION for host in names_with("protection")
)


def named_by_environment(env: Mapping[str, str]) -> list[str]:
    """Return the hosts' protected files that the hook's environment puts in unusual places."""
    paths = []
    for host in PROTECTIONS:
        if folder := env.get(host.variable):
            paths += [f"{folder}/{name}" for name in host.files]
        paths += filter(None, map(env.get, host.path_variables))
    return paths


def globs_by_environment(env: Mapping[str, str]) -> list[list[str]]:
    """Return the same for the files that only a glob can name, each with its folder."""
    moved = (host for host in PROTECTIONS if env.get(host.variable))
    return [[env[host.variable], glob] for host in moved for glob in host.file_globs]
