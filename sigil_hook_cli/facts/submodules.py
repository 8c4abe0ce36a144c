"""Which submodules a work tree has checked out. The answer is recorded."""

from sigil_hook_cli.facts.git_process import Git, GitFailed
from sigil_hook_cli.facts.history import submodules_of
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.facts.stakes import git_in


def submodules_in(paths: Resolver, root: str) -> list[str] | None:
    """Return their roots, at any depth, or None if that cannot be told."""

    def read() -> list[str] | None:
        try:
            return _roots_below(git_in(paths, root)) if paths.exists(f"{root}/.git") else None
        except GitFailed:
            return None

    return paths.fact("submodules", root, read, None)


def _roots_below(git: Git) -> list[str]:
    return [root for each in submodules_of(git) for root in (each.root, *_roots_below(each))]
