"""A process as the guard imagines it: its variables, its working folder, and its effects."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from sigil_hook_cli.facts.paths import MAX_PATH, is_within, normalize
from sigil_hook_cli.facts.work import FILES
from sigil_hook_cli.guard.model.effects import (
    CHANGES,
    PATH_KINDS,
    REMOVALS,
    Effect,
    GitLoss,
    Kind,
    Origin,
    Push,
)
from sigil_hook_cli.guard.model.environment import Scope
from sigil_hook_cli.guard.model.listed import as_pattern, listed_work
from sigil_hook_cli.guard.model.machines import (
    Machine,
    matters_here,
    on_this_machine,
    through_mounts,
)
from sigil_hook_cli.guard.model.state import UNSET
from sigil_hook_cli.guard.model.steps import Discard, Step, Verb, status_of
from sigil_hook_cli.guard.model.text import (
    ANY_DEPTH,
    DOWNLOAD,
    SOME,
    UNKNOWN,
    has_wildcard,
    is_exact,
    is_known,
)
from sigil_hook_cli.guard.model.trace import Trace, first_variables

_FOLDER = "folder"  # with a path, a key of the state
_THE_CALL = Origin()
_STREAMS = re.compile(r"/dev/(?:null|zero|u?random|tty|std(?:in|out|err)|fd/\d+)")
_SOCKETS = re.compile(r"/dev/(?:tcp|udp)/([^/]+)/")


class Process:
    """A running program. As a key of the state, its value is the folder that it has moved to."""

    __slots__ = ("_has_moved", "_start", "machine", "origin", "program", "scope", "trace")

    def __init__(self, trace: Trace, scope: Scope, start: "str | Process") -> None:
        self.trace = trace
        self.scope = scope
        self.machine: Machine | None = None
        self.program: Sequence[str] = ()
        self.origin = _THE_CALL
        self._start = start  # its first working folder, or the process whose folder that is
        self._has_moved = False

    @classmethod
    def first(cls, trace: Trace, folder: str) -> "Process":
        """Return the process that a host starts for a call."""
        paths = trace.paths
        given = first_variables(paths.home, paths.project, paths.temp_variable())
        return cls(trace, Scope(None, given, is_process=True), folder)

    def child(
        self,
        variables: Mapping[str, str | None] | None = None,
        *,
        folder: str | None = None,
        inherits: bool = True,
        machine: Machine | None = None,
    ) -> "Process":
        """Return a process that this one starts. A variable that is None is taken away."""
        scope = Scope(self.scope, is_process=True, inherits=inherits)
        if variables:
            scope.given = {name: UNSET if x is None else x for name, x in variables.items()}
        child = Process(self.trace, scope, self if folder is None else self.path(folder or "."))
        child.machine = machine or self.machine
        child.program, child.origin = self.program, self.origin
        return child

    def variable(self, name: str) -> str:
        """Return an environment variable: "" if it is unset, UNKNOWN if the call never set it."""
        if name == "PWD":
            return self.folder()
        value = self.trace.environment.lookup(self.scope, name)
        return value if isinstance(value, str) else "" if value is UNSET else UNKNOWN

    def set_variable(self, name: str, value: str | None) -> None:
        """Set an environment variable for this process and its children. None unsets it."""
        self.trace.environment.bind(self.scope, name, UNSET if value is None else value)
        self.trace.environment.export(self.scope, name)

    def folder(self) -> str:
        place: str | Process = self
        while not isinstance(place, str):
            moved = self.trace.environment.get(place) if place._has_moved else None
            if moved is not None:
                return moved if isinstance(moved, str) else UNKNOWN
            place = place._start
        return place

    def temp_folder(self) -> str:
        """Return where new temporary names go. They are scratch, whatever $TMPDIR names."""
        environment = self.trace.environment
        had_guessed = environment.has_guessed  # a new name is never exact, wherever it lies
        folder = self.variable("TMPDIR").rstrip("/")
        environment.has_guessed = had_guessed
        return folder if self.trace.paths.is_temporary(f"{folder}/{SOME}") else "/tmp"

    def change_folder(self, path: str) -> None:
        folder = self.path(path)
        self._has_moved = True
        self.trace.environment.put(self, folder if len(folder) < MAX_PATH else UNKNOWN)

    def path(self, text: str, folder: str | None = None) -> str:
        """Return `text` as an absolute path, from `folder` or else the working folder."""
        joined = self._join(text, folder)
        return normalize(joined) if joined.startswith("/") else joined

    def expand_home(self, text: str) -> str:
        """Return `text` with a leading `~` or `~user` written out."""
        if not text.startswith("~"):
            return text
        user, slash, rest = text[1:].partition("/")
        home = self.trace.paths.home
        if not user:
            home = self.variable("HOME") or home
        elif user != posixpath.basename(home):
            home = "/root" if user == "root" else f"/home/{user}"
        return home + slash + rest

    def is_folder(self, text: str) -> bool:
        """Return whether `text` is known to be a folder: one that exists, or was just made."""
        path, paths = self.path(text), self.trace.paths
        place = on_this_machine(path, self.machine)
        is_made = self.trace.files.has_folder(place or path)
        # The state lacks what a subshell or a child did, but it knows which ways did the rest.
        on_this_way = self.trace.environment.state.get((_FOLDER, path))
        if is_made is False or on_this_way is True or (is_made and on_this_way is None):
            return is_made is not False
        if path == "/" or place is None or not is_exact(place):
            return path == "/"
        given = (paths.cwd, paths.home, paths.project, paths.temp_variable())
        return any(is_within(folder, place) for folder in given) or paths.is_folder(place)

    def make_folder(self, text: str) -> None:
        path = self.path(text)
        if is_known(path):
            self.trace.files.make_folder(on_this_machine(path, self.machine) or path)
            self.find_folder(path)

    def find_folder(self, text: str) -> None:
        """Note that a folder exists on this way, as after a test for it."""
        self.trace.environment.put((_FOLDER, self.path(text)), True)

    def content(self, text: str) -> str:
        """Return what this same call wrote or downloaded to a file, or else UNKNOWN."""
        if text == "/dev/null" or _SOCKETS.match(text):
            return "" if text == "/dev/null" else DOWNLOAD
        path = self.path(text)
        contents = self.trace.files.contents(on_this_machine(path, self.machine) or path)
        return self.trace.environment.choose(contents, contents[-1])

    def read(self, text: str, *, recursive: bool = False) -> str:
        """Note that a file is read, and return its content."""
        content, paths = self.content(text), self.trace.paths
        # A scratch file that this same call wrote out in full holds no secret, whatever its name.
        is_own = is_known(content) and not (recursive or self.trace.files.has_links())
        if not (is_own and ".." not in text and paths.is_temporary(paths.real(self.path(text)))):
            self.note(Kind.READ, text, recursive)
        return content

    def write(
        self, text: str, content: str | None = None, *, recursive: bool = False, keeps: bool = False
    ) -> None:
        """Note that a file is written, and remember its content if that is given."""
        self.note(Kind.WRITE, text, recursive, keeps=keeps)
        if content is not None:
            self.remember(self.path(text), content)
        elif self.trace.files.has_contents(self.path(text)):
            self.trace.environment.has_guessed = True  # it is about what it was, as after sed

    def remember(self, path: str, content: str, *, appends: bool = False) -> None:
        """Keep what was written to an absolute path, for a later part of the call that reads it."""
        if _STREAMS.fullmatch(path):
            return
        files, path = self.trace.files, on_this_machine(path, self.machine) or path
        if appends:
            files.append(path, content)
            files.steps.add(Step(Verb.WRITE, None, (path,)))
        else:
            files.write(path, content, is_certain=self._is_certain())

    def note(
        self,
        kind: Kind,
        target: str,
        recursive: bool = False,
        *,
        keeps: bool = False,
        loss: GitLoss | None = None,
        push: Push | None = None,
    ) -> None:
        """Record an effect. For the kinds whose target is a path, a relative one will do."""
        effects, first = self.trace.effects, len(self.trace.effects)
        if kind == Kind.DELETE and self._deletes_a_list(target, recursive):
            return
        self._note(kind, target, recursive)
        if keeps or loss or push:
            effects[first:] = [
                each._replace(keeps=keeps, loss=loss or GitLoss(), push=push)
                for each in effects[first:]
            ]
        elif kind == Kind.WRITE or (kind in REMOVALS and self._is_certain()):
            verb = Verb.WRITE if kind == Kind.WRITE else Verb.REMOVE
            places = tuple(each.target for each in effects[first:] if not each.elsewhere)
            self.trace.files.steps.add(Step(verb, None, places, is_certain=verb == Verb.REMOVE))

    def discard(self, target: str, loss: GitLoss, discard: Discard) -> None:
        """Record a wide discard, with the steps that lead to it."""
        discard = discard._replace(ways=self.trace.files.steps.ways(self.trace.environment))
        self.note(Kind.DISCARD, target, loss=loss._replace(discard=discard))

    def _deletes_a_list(self, target: str, recursive: bool) -> bool:
        """Record the deletion of one of git's whole lists of files, if the target is one."""
        work = listed_work(target)
        if work is None or not as_pattern(target).endswith(f"/{ANY_DEPTH}"):
            return False
        folder = as_pattern(target).removesuffix(ANY_DEPTH)
        if work:
            self.discard(folder, GitLoss(work), Discard(status_of(work)))
        if recursive:  # a listed folder goes with all that is in it
            self.note(Kind.RISK, folder, loss=GitLoss(FILES))
        return True

    def _note(self, kind: Kind, target: str, recursive: bool) -> None:
        if kind not in PATH_KINDS:
            self._record(kind, target, False, self.machine)
        elif socket := _SOCKETS.match(target):
            self._record(Kind.FETCH, socket[1], False, self.machine)
        elif target and not _STREAMS.fullmatch(path := self.path(target)):
            self._record(kind, path, recursive, self.machine)
            for place in self._other_places(kind, target, path, recursive):
                if place != path:
                    self._record(kind, place, recursive, self.machine)
            if kind == Kind.DELETE or (kind == Kind.MOVE and recursive):
                is_certain = kind == Kind.DELETE and self._is_certain()
                self.trace.files.remove(
                    on_this_machine(path, self.machine) or path, is_certain=is_certain
                )

    def _other_places(self, kind: Kind, target: str, path: str, recursive: bool) -> Iterator[str]:
        """Yield whatever else an effect on `path` reaches."""
        files = self.trace.files
        is_followed = ".." in target or target.endswith(("/", "/."))
        if files.has_links() and (is_followed or kind not in REMOVALS):  # as `rm link` is not
            yield files.through_links(path)
        elif files.has_links():  # but `rm link/file` is
            folder, name = posixpath.split(path)
            yield posixpath.join(files.through_links(folder), name)
        if is_followed and path.startswith("/") and is_known(path) and not self.machine:
            yield self.trace.paths.real(self._join(target, None))
        if kind == Kind.DELETE and files.has_moves() and (recursive or has_wildcard(path)):
            yield from files.moved_to(path)
        if target.startswith("~") and kind not in REMOVALS:  # many programs expand it themselves
            yield self.path(self.expand_home(target))

    def _record(self, kind: Kind, target: str, recursive: bool, machine: Machine | None) -> None:
        if machine and kind in PATH_KINDS:
            for path, mount in through_mounts(target, machine.mounts, recursive):
                if not (mount.read_only and kind in CHANGES):
                    self._record(kind, path, recursive, machine.host)
        if machine and not matters_here(kind, machine):
            return
        is_certain = self._is_certain()
        effect = Effect(
            kind, target, recursive, self.program, self.origin, is_certain, bool(machine)
        )
        self.trace.effects.append(effect)

    def _is_certain(self) -> bool:
        return self.trace.environment.state.share >= 1

    def _join(self, text: str, folder: str | None) -> str:
        text = as_pattern(text)
        if text.startswith(("/", UNKNOWN, DOWNLOAD)):
            return text
        return f"{folder or self.folder()}/{text}"
