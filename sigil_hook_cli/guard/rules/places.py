"""The places that the rules care about."""

import bisect
import functools
import posixpath
import re

from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.guard import patterns
from sigil_hook_cli.guard.effects import Effect, Kind, is_known
from sigil_hook_cli.guard.policy import in_home_folder

TEMP_FOLDERS = (
    "/tmp",
    "/var/tmp",
    "/var/folders",
    "/dev/shm",
    "/private/tmp",
    "/private/var/tmp",
    "/private/var/folders",
)
DEVICE = re.compile(r"/dev/(?:[shv]d|xvd|nvme|mmcblk|r?disk|mapper/|md[\d/]|dm-|loop|k?mem$|root$)")

_START_UP_FILES = """.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .bashrc.d .profile
.zshrc .zshenv .zprofile .zlogin .zlogout .kshrc .cshrc .tcshrc .login .xprofile .xinitrc
.pam_environment .config/fish .config/autostart .config/systemd .config/environment.d
.config/git/hooks .git-templates .oh-my-zsh/custom .ssh Library/LaunchAgents"""
_SYSTEM_START_UP = re.compile(
    r"(?:/private)?/etc/(?:cron|anacrontab|profile|bash\.?bashrc|bashrc|zsh|zprofile|environment"
    r"|rc\.local|init\.d|systemd/|sudoers|ld\.so\.preload|ssh/)|/var/(?:spool/cron|at/tabs)"
    r"|/Library/Launch(?:Agents|Daemons)"
)
_GIT_HOOKS = re.compile(r"/\.git/(?:modules/.+/)?(?:hooks(?:/|$)|config$)")  # it can name hooks

# A host reads these in the home folder, and most of them in any project too.
_HOST_FILES = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
)
_MANAGED = ("/etc/claude-code", "/etc/codex", "/Library/Application Support/ClaudeCode")


def forms(effect: Effect, paths: Resolver) -> list[str]:
    """The target as written and with symlinks followed. Deleting a link does not follow it."""
    folder, rest = patterns.split_pattern(effect.target)
    if not folder.startswith("/") or not is_known(folder):
        return [effect.target]
    if not rest and effect.kind in (Kind.DELETE, Kind.MOVE):
        folder, rest = posixpath.split(folder)
    real = posixpath.join(paths.real(folder), rest) if rest else paths.real(folder)
    return [effect.target] if real == effect.target else [effect.target, real]


def both(place: str, paths: Resolver) -> set[str]:
    return {place, paths.real(place)}


def is_temporary(path: str, paths: Resolver) -> bool:
    """Below a temp folder, and not in a home or project that happens to be kept there."""
    if not path.startswith(TEMP_FOLDERS):
        return False
    folder = next((folder for folder in TEMP_FOLDERS if path.startswith(folder + "/")), None)
    if folder is None:
        return False
    ours = both(paths.home, paths) | both(paths.project, paths)
    return not any(is_within(path, place) and place.startswith(folder + "/") for place in ours)


def starts_up(path: str, paths: Resolver) -> bool:
    """Whether what is written there runs later, wherever the home folder is."""
    is_hook = _GIT_HOOKS.search(path) and not is_temporary(path, paths)
    return bool(is_hook or _SYSTEM_START_UP.match(path))


def start_up_files(paths: Resolver) -> list[str]:
    homes = {paths.home, "/root"}
    return [f"{home}/{name}" for home in homes for name in _START_UP_FILES.split()]


def host_settings(paths: Resolver) -> list[str]:
    places = [f"{folder}/{name}" for folder in (paths.home, paths.project) for name in _HOST_FILES]
    return [*places, *in_home_folder(paths.home), *_MANAGED]


def is_other_projects_settings(path: str, paths: Resolver) -> bool:
    return path.endswith(_HOST_FILES) and not is_temporary(path, paths)


@functools.lru_cache(maxsize=64)
def _index(places: frozenset[str]) -> tuple[list[str], tuple[str, ...], set[str]]:
    """In order, as prefixes, and the folders above them. It is the same from call to call."""
    above = {"/"} if places else set()
    for path in places:
        while path := path.rpartition("/")[0]:
            above.add(path)
    return sorted(places), tuple(place + "/" for place in places), above


class Places:
    """Some files and folders, under their own names and their real ones."""

    def __init__(self, names: list[str], paths: Resolver) -> None:
        places = frozenset([*names, *map(paths.real, names)])
        self._places, self._prefixes, self._above = _index(places)

    def are_near(self, folder: str) -> bool:
        """Whether one lies above or below it. A quick test that most paths fail."""
        return folder in self._above or (folder + "/").startswith(self._prefixes)

    def contain(self, path: str) -> bool:
        folder, rest = patterns.split_pattern(path)
        if (folder + "/").startswith(self._prefixes):
            return True
        if not rest or folder not in self._above:
            return False
        return any(patterns.may_be_within(path, place) for place in self._below(folder))

    def held_by(self, path: str) -> list[str]:
        folder, rest = patterns.split_pattern(path)
        below = self._below(folder)
        return [place for place in below if patterns.may_hold(path, place)] if rest else below

    def _below(self, folder: str) -> list[str]:
        # They are sorted, and "0" is the character after the slash.
        folder = folder.rstrip("/")
        start, end = (bisect.bisect_left(self._places, folder + char) for char in "/0")
        return self._places[start:end]
