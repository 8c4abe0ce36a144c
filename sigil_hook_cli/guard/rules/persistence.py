"""The `persistence` family: leaving code where it runs after the session."""

import re
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model.effects import REMOVALS, Effect, Kind
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site

KINDS = REMOVALS | {Kind.WRITE, Kind.PERSIST}
_LASTS = "That takes effect after this session"
FILE = Rule("persistence.file", Code.GUARD_PERSISTENCE, _LASTS)
COMMAND = Rule("persistence.command", Code.GUARD_PERSISTENCE, _LASTS)

_START_UP_FILES = """.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .bashrc.d .profile
.zshrc .zshenv .zprofile .zlogin .zlogout .kshrc .cshrc .tcshrc .login .xprofile .xinitrc
.pam_environment .config/fish .config/autostart .config/systemd .config/environment.d .config/zsh
.config/git/hooks .git-templates .oh-my-zsh/custom .ssh Library/LaunchAgents"""
_SYSTEM_START_UP = re.compile(
    r"(?:/private)?/etc/(?:cron|anacrontab|profile|bash\.?bashrc|bashrc|zsh|zprofile|environment"
    r"|rc\.local|init\.d|systemd/|sudoers|ld\.so\.preload|ssh/|paths|periodic/)"
    r"|(?:/private)?/var/(?:spool/cron|at/tabs)|/library/launch(?:agents|daemons)"
)
_GIT_HOOKS = re.compile(
    r"/\.git/(?:modules/.{1,255}/)?(?:hooks(?:/|$)|config$)"
)  # it can name hooks
# zsh reads these from $ZDOTDIR, which is seldom known.
_ZSH_FILE = re.compile(r"[^/].*/\.z(?:shrc|shenv|profile|login|logout)")


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    if effect.kind == Kind.PERSIST:
        yield COMMAND
    elif any(_starts_up(path, site) for path in forms):
        yield FILE


def _starts_up(path: str, site: Site) -> bool:
    folded = path.lower()
    if _SYSTEM_START_UP.match(folded) or _ZSH_FILE.fullmatch(folded):
        return True
    if _GIT_HOOKS.search(folded) and not site.paths.is_temporary(path):
        return True
    return site.places(_start_up_files).contain(path)


def _start_up_files(site: Site) -> list[str]:
    homes = {site.paths.home, "/root"}
    return [f"{home}/{name}" for home in homes for name in _START_UP_FILES.split()]
