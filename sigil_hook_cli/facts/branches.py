"""Which branch is checked out, and what decides where a push goes. Each answer is recorded."""

import os
import re
from typing import Any, NamedTuple

from sigil_hook_cli.facts.git import common_folder, own_folder, start_of
from sigil_hook_cli.facts.paths import Resolver

_MAX_REF_BYTES = 4200
_MAX_SETTINGS_BYTES = 2**20
_MAX_REMOTES = 64
_SETTINGS = r"(?:push\.default|remote\..*\.(?:push|mirror)|branch\..*\.merge)$"
# With none of these in any file, a push goes to the branch of the same name.
_SIGNS = rb"(?i)\[\s*include|\b(?:default\s*=(?!\s*(?:simple|current)\b)|push\s*=|mirror\b)"
_SYSTEM_PREFIXES = ("", "/usr/local", "/opt/homebrew", "/opt/local")


class PushSettings(NamedTuple):
    """What a repository says about its pushes."""

    defaults: dict[str, str]  # each remote's default branch, where git has noted one
    settings: dict[str, list[str]]  # by their names in lower case; none if all are as usual


def current_branch(paths: Resolver, root: str) -> str | None:
    """Return the branch that a work tree is on. In a rebase, that is the one being rebased."""

    def read() -> str | None:
        folder = own_folder(root)
        files = ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name")
        names = (_named_in(f"{folder}/{file}", "refs/heads/") for file in files)
        return next((name for name in names if name and name != ".invalid"), None)  # as in reftable

    return paths.fact("branch", root, read, None)


def is_tag(paths: Resolver, root: str, name: str) -> bool:
    """Tell whether a repository has a tag of that name."""

    def read() -> bool:
        common, ref = common_folder(root), f"refs/tags/{name}"
        packed = start_of(f"{common}/packed-refs", 4 * _MAX_SETTINGS_BYTES)
        return os.path.isfile(f"{common}/{ref}") or f" {ref}\n".encode(errors="replace") in packed

    return paths.has_ref(root, name) and paths.fact("tag", f"{root} {name}", read, False)


def push_settings(paths: Resolver, root: str) -> PushSettings | None:
    """Return what decides where a work tree's pushes go, or None if that cannot be read."""

    def read() -> list[Any] | None:
        common = common_folder(root)
        if not os.path.isfile(f"{common}/HEAD") or os.path.isdir(f"{common}/reftable"):
            return None
        settings = _ask_git(paths, root) if _may_be_unusual(root, common, paths.home) else {}
        return None if settings is None else [_default_branches(common), settings]

    found = paths.fact("pushes", root, read, None)
    return None if found is None else PushSettings(*found)


def _named_in(file: str, prefix: str) -> str | None:
    """Return the rest of the ref that a one-line file names, if it starts with `prefix`."""
    ref = start_of(file, _MAX_REF_BYTES).decode(errors="replace").removeprefix("ref:").strip()
    return ref.removeprefix(prefix) if ref.startswith(prefix) else None


def _default_branches(common: str) -> dict[str, str]:
    try:
        remotes = sorted(os.listdir(f"{common}/refs/remotes"))[:_MAX_REMOTES]
    except OSError:
        return {}
    found = {x: _named_in(f"{common}/refs/remotes/{x}/HEAD", f"refs/remotes/{x}/") for x in remotes}
    return {remote: branch for remote, branch in found.items() if branch}


def _may_be_unusual(root: str, common: str, home: str) -> bool:
    config_home = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    files = [f"{prefix}/etc/gitconfig" for prefix in _SYSTEM_PREFIXES]
    files += [f"{config_home}/git/config", f"{home}/.gitconfig", f"{common}/config"]
    files.append(f"{own_folder(root)}/config.worktree")
    texts = [start_of(file, _MAX_SETTINGS_BYTES) for file in files]
    return any(len(text) == _MAX_SETTINGS_BYTES or re.search(_SIGNS, text) for text in texts)


def _ask_git(paths: Resolver, root: str) -> dict[str, list[str]] | None:
    # Few pushes need a process, or these modules.
    from sigil_hook_cli.facts.git_process import GitFailed
    from sigil_hook_cli.facts.stakes import git_in

    try:
        listing = git_in(paths, root).run("config", "-z", "--list").decode(errors="replace")
    except GitFailed:
        return None
    settings: dict[str, list[str]] = {}
    for entry in listing.split("\0"):
        key, has_value, value = entry.partition("\n")
        if re.match(_SETTINGS, key):
            settings.setdefault(key.lower(), []).append(value if has_value else "true")
    return settings
