"""The one place that turns a path as written into the file that it names.

What it reads from the disk is kept in `facts`, so that a decision can be made again without it.
"""

import os
import posixpath
import re
import stat
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from sigil_hook_cli.facts.git import has_ref
from sigil_hook_cli.facts.installation import serves_only_us, virtual_environment
from sigil_hook_cli.facts.project_folders import is_system_folder, worktrees_of

if TYPE_CHECKING:
    from sigil_hook_cli.facts.listing import Listing

T = TypeVar("T")
MAX_PATH = 4096  # no system call takes a longer one
_TEMP_FOLDERS = (
    *("/tmp/", "/var/tmp/", "/var/folders/", "/dev/shm/"),
    *("/private/tmp/", "/private/var/tmp/", "/private/var/folders/"),
)
# A repository can set $TMPDIR, so it counts as a temp folder only if its name says that it is one.
_TEMP_NAME = re.compile(r"(?i)/.*\b(?:te?mp(?:dir)?|scratch)\b.*")


def normalize(path: str) -> str:
    """Fold `.`, `..` and doubled slashes in an absolute path, without asking the disk."""
    return "/" + posixpath.normpath(path).lstrip("/")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class Resolver:
    """Resolves the paths of one call. Given `facts`, it answers from them and reads no disk."""

    def __init__(
        self,
        cwd: str,
        home: str,
        project: str | None = None,
        facts: dict[str, Any] | None = None,
        tmpdir: str | None = None,
    ) -> None:
        self.cwd = cwd
        self.home = home
        self.facts = {} if facts is None else facts
        self._live = facts is None
        self._tmpdir = tmpdir if tmpdir and tmpdir.startswith("/") else "/tmp"
        self._real: dict[str, str] = {}
        self._kept: dict[Hashable, Any] = {}
        self._absent: set[str] = set()
        self._answers: dict[str, Any] = dict(self.facts)
        # The folder that the session started in. A call that starts one has only its own to go by.
        self.project = normalize(project) if project else self.repository_around(cwd) or cwd

    @cached_property
    def roots(self) -> tuple[str, ...]:
        """The project's real folders: its own, its repository's, and that one's worktrees.

        There are none if the session started in the home folder, above it or in a system folder.
        """
        folder = self.real(self.project)
        repository = self.repository_around(folder)
        folders = [folder]
        if repository:
            none: list[str] = []
            folders += [repository, *self._ask("worktrees", repository, worktrees_of, none)]
        return tuple(
            root
            for root in dict.fromkeys(folders)
            if not is_within(self.real(self.home), root)
            and not is_system_folder(root, is_repository=repository is not None)
        )

    def temp_variable(self) -> str:
        """Return the agent's $TMPDIR, for which the hook's own stands."""
        return self._ask("variable", "TMPDIR", lambda _: self._tmpdir, "/tmp")

    def is_temporary(self, path: str) -> bool:
        """Return whether `path` is below a temp folder, and not in a home or project kept there."""
        folders: tuple[str, ...] = _TEMP_FOLDERS
        if (own := self.temp_variable()) != "/tmp" and _TEMP_NAME.fullmatch(own):
            folders += (self.real(own).rstrip("/") + "/",)
        folder = next((folder for folder in folders if path.startswith(folder)), None)
        if folder is None:
            return False
        ours = (self.home, self.real(self.home), self.project, *self.roots)
        return not any(is_within(path, place) and place.startswith(folder) for place in ours)

    def expand(self, text: str, cwd: str | None = None) -> str:
        """Make `text` absolute. `..` stays, since after a symlink it is not what it looks like."""
        if text == "~" or text.startswith("~/"):
            return self.home + text[1:]
        return text if text.startswith("/") else posixpath.join(cwd or self.cwd, text)

    def absolute(self, text: str, cwd: str | None = None) -> str:
        return normalize(self.expand(text, cwd))

    def real(self, path: str) -> str:
        """An absolute path with its symlinks followed. It need not exist."""
        if path not in self._real:
            is_possible = len(path) <= MAX_PATH and "\0" not in path
            self._real[path] = self._follow(path) if is_possible else normalize(path)
        return self._real[path]

    def _follow(self, path: str) -> str:
        # Name by name, as the places that a call is compared with share most of their folders.
        folder, _, last = path.rpartition("/")
        if folder not in self._real:
            real = ""
            for name in folder.split("/"):
                real = self._step(real, name)
            self._real[folder] = real or "/"
        return self._step(self._real[folder].rstrip("/"), last) or "/"

    def _step(self, real: str, name: str) -> str:
        if name in ("", "."):
            return real
        if name == "..":
            return real.rpartition("/")[0]
        path = f"{real}/{name}"
        if real in self._absent:  # so nothing below it is a link
            self._absent.add(path)
            return path
        return (self._ask("link", path, self._link_target, None) or path).rstrip("/")

    def _link_target(self, path: str) -> str | None:
        try:
            is_link = stat.S_ISLNK(os.lstat(path).st_mode)
        except (OSError, ValueError):
            self._absent.add(path)
            return None
        return os.path.realpath(path) if is_link else None

    def exists(self, path: str) -> bool:
        return self._ask("exists", path, os.path.lexists, False)

    def is_folder(self, path: str) -> bool:
        return self._ask("folder", path, os.path.isdir, False)

    def is_plain_file(self, path: str) -> bool:
        """Return whether it is a regular file, and no link to one."""
        return self._ask("file", path, lambda x: os.path.isfile(x) and not os.path.islink(x), False)

    def search(self, question: str, look: "Callable[[Listing], T]", usual: T) -> T:
        """Return what `look` finds by listing folders. Only its answer is recorded."""
        return self._ask("search", question, lambda _: look(self._listing), usual)

    @cached_property
    def _listing(self) -> "Listing":
        from sigil_hook_cli.facts.listing import Listing  # only a glob needs it

        return Listing()

    def own_environment(self) -> str | None:
        """Return the folder of the virtual environment that we run in, if we run in one."""
        return self._ask("environment", "ours", lambda _: virtual_environment(), None)

    def is_ours_alone(self) -> bool:
        """Return whether that environment holds no other program."""
        return self._ask("environment", "ours alone", lambda _: serves_only_us(), False)

    def spellings(self, text: str) -> tuple[str, ...]:
        """Every absolute path that `text` may mean; a relative one is tried in the project too."""
        paths = [self.expand(text)]
        user, slash, rest = text.partition("/")
        if user[:1] == "~" and user[1:2].isalpha() and user.isprintable():
            paths.append(
                self.expand(self._ask("home", user, os.path.expanduser, user) + slash + rest)
            )
        if not text.startswith(("/", "~/")):
            paths.append(self.expand(text, self.project))
        forms = [form for path in paths for form in (normalize(path), self.real(path))]
        return tuple(dict.fromkeys(forms))

    def fact(self, question: str, subject: str, read: Callable[[], T], unrecorded: T) -> T:
        """Return what `read` finds, as JSON, and record it. With no disk, it is `unrecorded`."""
        return self._ask(question, subject, lambda _: read(), unrecorded)

    def once(self, key: Hashable, read: Callable[[], T]) -> T:
        """Return what `read` finds, which is then kept for this call but not recorded."""
        if key not in self._kept:
            self._kept[key] = read()
        found: T = self._kept[key]
        return found

    def keep(self, name: str, answer: object) -> None:
        """Add to `facts` an answer that replay could not work out again. It must hold no secret."""
        self.facts[name] = answer

    def as_json(self) -> dict[str, Any]:
        """The arguments of a resolver that gives the same answers with no disk."""
        return {"cwd": self.cwd, "home": self.home, "project": self.project, "facts": self.facts}

    def repository_around(self, folder: str) -> str | None:
        """Return the root of the nearest repository. One that spans the home folder is none."""
        while folder not in ("/", self.home) and len(folder) <= MAX_PATH:
            if self.exists(folder + "/.git"):
                return folder
            folder = posixpath.dirname(folder)
        return None

    def has_ref(self, root: str, name: str) -> bool:
        """Return whether the repository at `root` has a branch or a tag of that name."""
        return self._ask("ref", f"{root} {name}", lambda _: has_ref(root, name), False)

    def _ask(self, question: str, path: str, read: Callable[[str], T], usual: T) -> T:
        key = f"{question} {path}"
        if key not in self._answers:
            self._answers[key] = read(path) if self._live else usual
            if self._answers[key] != usual:  # the usual answer goes without saying
                self.facts[key] = self._answers[key]
        answer: T = self._answers[key]
        return answer
