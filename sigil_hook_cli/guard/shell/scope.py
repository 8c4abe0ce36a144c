"""One shell's variables and working folder, and the effects that happen in that folder."""

import posixpath
import re
from collections.abc import Callable, Iterable

from sigil_hook_cli.facts.paths import normalize
from sigil_hook_cli.guard.effects import (
    DOWNLOAD,
    PATH_KINDS,
    SOME,
    UNKNOWN,
    Effect,
    Kind,
    is_known,
)
from sigil_hook_cli.guard.places import is_temporary
from sigil_hook_cli.guard.shell.trace import Trace

Values = tuple[str, ...]  # after a branch, a variable may hold any one of several
MAX_VALUES = 64
_MAX_APPENDED = 16_384
_STREAMS = re.compile(r"/dev/(?:null|zero|u?random|tty|std(?:in|out|err)|fd/\d+)")
_SOCKETS = re.compile(r"/dev/(?:tcp|udp)/([^/]+)/")
_HOME_FOLDERS = {
    "XDG_CACHE_HOME": "/.cache",
    "XDG_CONFIG_HOME": "/.config",
    "XDG_DATA_HOME": "/.local/share",
    "XDG_STATE_HOME": "/.local/state",
    "HOME": "",
}


def starting_variables(trace: Trace, cwd: str) -> dict[str, Values]:
    home = trace.paths.home
    known = {name: home + folder for name, folder in _HOME_FOLDERS.items()}
    known |= dict.fromkeys(("$", "!", "?", "#", "RANDOM", "BASHPID", "SECONDS", "UID"), SOME)
    known |= {"PWD": cwd, "TMPDIR": "/tmp", "USER": posixpath.basename(home)}
    known |= dict.fromkeys(("SHELL", "BASH"), "/bin/sh")
    known["CLAUDE_PROJECT_DIR"] = trace.paths.project
    return {name: (value,) for name, value in known.items()}


class Scope:
    def __init__(self, trace: Trace, parent: "Scope | None" = None) -> None:
        self.trace = trace
        self.parent = parent
        self.variables: dict[str, Values] = {}  # only what differs from the parent
        self.keeps: Callable[[Kind], bool] | None = parent.keeps if parent else None

    def values_of(self, name: str) -> Values:
        scope: Scope | None = self
        while scope:
            if name in scope.variables:
                return scope.variables[name]
            scope = scope.parent
        return (UNKNOWN,)

    def assign(self, name: str, values: Iterable[str]) -> None:
        distinct = tuple(dict.fromkeys(values)) or ("",)
        self.variables[name] = distinct if len(distinct) <= MAX_VALUES else (UNKNOWN,)

    def path(self, text: str, cwd: str | None = None) -> str:
        joined = self._join(text, cwd)
        return normalize(joined) if joined.startswith("/") else joined

    def note(self, kind: Kind, target: str, recursive: bool = False) -> None:
        if self.keeps and not self.keeps(kind):
            return
        if kind not in PATH_KINDS:
            self.trace.effects[Effect(kind, target)] = None
            return
        path = self.path(target)
        if socket := _SOCKETS.match(path):
            self.note(Kind.FETCH, socket[1])
            return
        if not target or _STREAMS.fullmatch(path):
            return
        places = [path]
        is_followed = ".." in target or target.endswith(("/", "/."))
        if is_followed or kind not in (Kind.DELETE, Kind.MOVE):
            places.append(self.trace.through_links(path))
        if is_followed and path.startswith("/") and is_known(path) and not self.keeps:
            places.append(self.trace.paths.real(self._join(target)))
        for place in places:
            self.trace.effects[Effect(kind, place, recursive)] = None

    def read(self, path: str, recursive: bool = False) -> str:
        content, paths = self.content(path), self.trace.paths
        # A scratch file that this same call wrote out in full holds no secret, whatever its name.
        is_scratch = is_known(content) and not (recursive or self.trace.links or ".." in path)
        if not (is_scratch and is_temporary(paths.real(self.path(path)), paths)):
            self.note(Kind.READ, path, recursive)
        return content

    def content(self, path: str) -> str:
        if path.startswith(("/dev/tcp/", "/dev/udp/")):
            return DOWNLOAD
        return self.trace.contents.get(self.path(path), "" if path == "/dev/null" else UNKNOWN)

    def write(self, path: str, content: str | None = None, recursive: bool = False) -> None:
        self.note(Kind.WRITE, path, recursive)
        if content is not None and not _STREAMS.fullmatch(path):
            self.trace.spend(len(content) // 256)
            self.trace.contents[self.path(path)] = content

    def append(self, path: str, content: str) -> None:
        before = self.content(path)
        if len(before) > _MAX_APPENDED:  # else a long log would be copied once for each line
            before = DOWNLOAD if before.startswith(DOWNLOAD) else UNKNOWN
        self.write(path, f"{before}\n{content}")

    def _join(self, text: str, cwd: str | None = None) -> str:
        if text.startswith(("/", UNKNOWN, DOWNLOAD)):
            return text
        if not text.startswith("~"):
            return f"{cwd or self.values_of('PWD')[0]}/{text}"
        user, slash, rest = text[1:].partition("/")
        home = self.trace.paths.home
        special = {"": "HOME", "+": "PWD", "-": "OLDPWD"}
        if user in special:
            home = self.values_of(special[user])[0]
            home = self.trace.paths.home + home[1:] if home.startswith("~") else home
        elif user != posixpath.basename(home):
            home = "/root" if user == "root" else f"/home/{user}"
        return home + slash + rest
