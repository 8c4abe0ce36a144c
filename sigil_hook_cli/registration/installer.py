"""What `install`, `uninstall` and `doctor` need to know of a host."""

import abc
import os
import re
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from sigil_hook_cli.core.locations import home_folder
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.script import is_our_script
from sigil_hook_cli.wire import working_folder

TIMEOUT_SECONDS = 15  # above the launcher's deadline, so that the launcher always answers first
_ANSWER_SECONDS = 20


class Registered(NamedTuple):
    """One place where a host is told to run us."""

    source: Path
    command: list[str]  # exactly what the host starts; empty if it is not safe for us to run
    flags: list[str]
    env: Mapping[str, str] = {}
    findings: tuple[Finding, ...] = ()
    is_attached: bool = False  # the command is a server that the host keeps running
    is_enabled: bool = True
    is_managed: bool = False  # an administrator's, which a user's settings cannot switch off


class Installer(abc.ABC):
    """Puts the hook into one host's settings, finds it there, and takes it out again."""

    name: ClassVar[str]
    title: ClassVar[str]
    executable: ClassVar[str]
    scopes: ClassVar[tuple[str, ...]] = ("user",)
    attachable_scopes: ClassVar[tuple[str, ...]] = ()  # those in which `--attached` works
    # The file of each scope but the user's, below the project's folder.
    scoped_files: ClassVar[Mapping[str, str]] = {}
    # Those that the host also reads at the root of the repository, when it starts further down.
    inherited_scopes: ClassVar[tuple[str, ...]] = ()

    @abc.abstractmethod
    def settings_file(self, scope: str) -> Path: ...

    def file_in(self, folder: Path, scope: str) -> Path:
        return folder / self.scoped_files[scope]

    @abc.abstractmethod
    def add(self, document: Document, script: Path, arguments: list[str]) -> None:
        """Register the script, in place of any earlier one."""

    @abc.abstractmethod
    def remove(self, document: Document) -> None:
        """Take out what `add` put in, and nothing else."""

    @abc.abstractmethod
    def registered_in(self, document: Document) -> Iterator[Registered]: ...

    def companions(self, script: Path, arguments: list[str]) -> dict[Path, str]:
        """Return the other files that the host needs in order to start the script."""
        return {}

    def last_step(self, script: Path) -> str:
        """Return what the operator still has to do after `install`."""
        return ""

    def open(self, path: Path) -> Document:
        return Document(path)

    def files_to_check(self) -> list[Path]:
        return [self.settings_file("user"), *self.project_files()]

    def project_files(self) -> list[Path]:
        """Return those that a session started here reads, in rising order of precedence."""
        here, home = working_folder(), home_folder()
        root = Resolver(here, home, here).repository_around(here) or here
        files = [
            self.file_in(Path(folder), scope)
            for scope in self.scoped_files
            for folder in ([root, here] if scope in self.inherited_scopes else [here])
        ]
        return [file for file in dict.fromkeys(files) if file != self.settings_file("user")]

    def other_registrations(self) -> Iterator[Registered]:
        return iter(())

    def switched_off_by(self, document: Document) -> Iterator[Finding]:
        return iter(())

    def switched_off(
        self, documents: list[Document], registrations: list[Registered]
    ) -> Iterator[Finding]:
        """Yield what no single file tells: what they come to together, with the environment."""
        return iter(())

    def version_finding(self) -> Finding:
        if version := self.version():
            return Finding.ok(f"{self.title} {dotted(version)} is installed.")
        return Finding.warning(f"`{self.executable}` is not on PATH, so its version is unknown.")

    def complaints(self) -> Iterator[Finding]:
        """Yield what the host itself says is wrong with its settings."""
        return iter(())

    def version(self) -> tuple[int, ...] | None:
        found = re.search(r"(\d+)\.(\d+)\.(\d+)", self.ask("--version"))
        return tuple(map(int, found.groups())) if found else None

    def ask(self, *arguments: str, **env: str) -> str:
        """Run the host's executable and return its output; nothing if it is absent or stuck."""
        try:
            return subprocess.run(
                [self.executable, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env=os.environ | env,
                timeout=_ANSWER_SECONDS,
            ).stdout
        except (OSError, subprocess.TimeoutExpired):
            return ""


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def home_of(variable: str, default: str) -> Path:
    """Return the host's own folder: the one that `variable` names, else `default` below home."""
    return Path(os.environ.get(variable) or Path(home_folder(), default)).absolute()


def words_of(command: Any) -> list[str]:
    """Split a command line into words. One that is not text, or cannot be split, has none."""
    try:
        return shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return []


def is_installed(words: list[str]) -> bool:
    return bool(words) and is_our_script(words[0])


def is_by_hand(words: list[str]) -> bool:
    return bool(words) and os.path.basename(words[0]) == "sigil-hook"


def flags_in(words: list[str]) -> list[str]:
    return words[1 : words.index("||")] if "||" in words else words[1:]
