"""Runs git so that it starts no other program, reaches no network and takes no lock."""

import contextlib
import functools
import os
import posixpath
import select
import signal
import stat
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.facts.git import common_folder, own_folder, stamp_of
from sigil_hook_cli.facts.git_settings import LISTING, GitSettings, contents_of, parse_settings

if TYPE_CHECKING:
    from subprocess import Popen

MAX_SECONDS = 3.0
MAX_OUTPUT = 64 * 2**20
_MAX_KEPT = 64

# Not the hook's PATH, which a repository can set.
_FOLDERS = (
    *("/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "/opt/local/bin"),
    *("/run/current-system/sw/bin", "/home/linuxbrew/.linuxbrew/bin"),
)
_SETTINGS = (
    "core.fsmonitor=",  # before git 2.35, "false" would be a program's name
    "core.hooksPath=/dev/null",
    "diff.autoRefreshIndex=false",
    "gc.auto=0",
    "log.showSignature=false",
    "maintenance.auto=false",
    "status.submoduleSummary=false",
    "submodule.recurse=false",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # unlike protocol.allow, no setting beats it
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    # The user's settings can name files and sockets for these.
    **dict.fromkeys(["GIT_TRACE2", "GIT_TRACE2_EVENT", "GIT_TRACE2_PERF"], "0"),
}
# Git would enter a submodule with that one's filters on, so each is asked by itself.
_STAYS_HERE = ("--ignore-submodules=dirty",)
_PLAIN_DIFF = (*_STAYS_HERE, "--no-ext-diff", "--no-textconv", "--submodule=short")
_OPTIONS = {
    "status": _STAYS_HERE,
    **dict.fromkeys(["diff", "diff-files", "diff-index", "diff-tree", "log", "show"], _PLAIN_DIFF),
}
_READS_NO_FILE = ("check-ignore", "config", "for-each-ref", "ls-tree", "rev-list", "rev-parse")

_kept_settings: dict[tuple[str, ...], GitSettings] = {}


class GitFailed(Exception):
    """Git is missing, refused, or took too long. The text is the cause, for a person."""


class Allowance:
    """The time that is left for asking git. All the questions of one call share one."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._left = seconds
        self._deadline: float | None = None  # while it is being spent

    @contextlib.contextmanager
    def spending(self) -> Iterator[float]:
        """Count the time that a block takes, and give it its deadline on the monotonic clock."""
        if self._deadline is not None:
            yield self._deadline
            return
        self._deadline = deadline = time.monotonic() + self._left
        try:
            yield deadline
        finally:
            self._left, self._deadline = deadline - time.monotonic(), None


def time_left(deadline: float) -> float:
    """Return the seconds until a deadline. Raises GitFailed once it has passed."""
    if (left := deadline - time.monotonic()) <= 0:
        raise GitFailed("git took too long to answer")
    return left


class Git:
    """One work tree's git. It reads the settings once, so it serves for one call."""

    def __init__(self, root: str, home: str, allowance: Allowance | None = None) -> None:
        self.root = root
        self.home = home
        self.allowance = allowance  # with none, each command has only its own limit

    def at(self, root: str) -> "Git":
        """Return the git of another work tree, which shares this one's time."""
        return Git(root, self.home, self.allowance)

    def run(self, *arguments: str, stdin: bytes = b"", seconds: float = MAX_SECONDS) -> bytes:
        """Return what git prints. Pathspecs are literal. Raises GitFailed."""
        with (self.allowance or Allowance(seconds)).spending() as deadline:
            deadline = min(deadline, time.monotonic() + seconds)
            command, *rest = arguments
            settings = [*_SETTINGS, *(() if command in _READS_NO_FILE else self._filters_off())]
            words = [word for setting in settings for word in ("-c", setting)]
            words += ["--no-pager", command, *_OPTIONS.get(command, ()), *rest]
            return self._output_of(command, words, stdin, deadline)

    @functools.cached_property
    def folder(self) -> str:
        """The folder with this work tree's HEAD and index."""
        return own_folder(self.root)

    @functools.cached_property
    def common(self) -> str:
        """The folder with the history, which all the repository's work trees share."""
        is_shared = os.access(f"{self.folder}/commondir", os.F_OK)
        return common_folder(self.root) if is_shared else self.folder

    @functools.cached_property
    def settings(self) -> GitSettings:
        """What its settings say. Raises GitFailed."""
        usual = self._usual_settings()
        key = (self.root, *usual)
        settings = _kept_settings.get(key)
        if settings is None or not settings.is_current():
            before = contents_of(usual)
            settings = parse_settings(self.run(*LISTING), self.root, self.folder, self.home, before)
            if len(_kept_settings) >= _MAX_KEPT:
                _kept_settings.clear()
            _kept_settings[key] = settings
        return settings

    def _usual_settings(self) -> list[str]:
        prefix = _program().removesuffix("/bin/git").removesuffix("/usr")
        return [
            f"{prefix}/etc/gitconfig",
            f"{self._config_home()}/git/config",
            f"{self.home}/.gitconfig",
            f"{self.common}/config",
            f"{self.folder}/config.worktree",
        ]

    def _config_home(self) -> str:
        return os.environ.get("XDG_CONFIG_HOME") or f"{self.home}/.config"

    def _filters_off(self) -> Iterator[str]:
        for name in self.settings.filters:
            if "=" in name:  # -c would take the rest for the value
                raise GitFailed(f"git's filter {quoted(name)} cannot be turned off")
            for variable in ("clean=", "smudge=", "process=", "required=false"):
                yield f"filter.{name}.{variable}"

    def _output_of(
        self, command: str, words: Sequence[str], stdin: bytes, deadline: float
    ) -> bytes:
        import subprocess  # slow, and most deletions ask no git

        time_left(deadline)
        for file in (f"{self.folder}/HEAD", f"{self.folder}/index", f"{self.common}/config"):
            if (stamp := stamp_of(file)) and not stat.S_ISREG(stamp[0]):  # git would wait on it
                raise GitFailed(f"git's {posixpath.basename(file)} is not a plain file")
        env = _ENVIRONMENT | {
            "HOME": self.home,
            "XDG_CONFIG_HOME": self._config_home(),
            # A broken repository is not answered for by one around it.
            "GIT_CEILING_DIRECTORIES": posixpath.dirname(self.root),
        }
        if command == "check-ignore":  # it takes plain paths, and refuses this
            del env["GIT_LITERAL_PATHSPECS"]
        try:
            with subprocess.Popen(
                [_program(), *words],
                cwd=self.root,
                env=env,
                bufsize=0,
                stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            ) as process:
                try:
                    output, complaint = _exchange(process, stdin, deadline)
                except BaseException:
                    os.killpg(process.pid, signal.SIGKILL)
                    raise
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise GitFailed(f"git could not be started: {cause}") from error
        if process.returncode:
            said = complaint.decode(errors="replace").partition("\n")[0]
            raise GitFailed(f"git {command} failed" + (f": {quoted(said)}" if said else ""))
        return output


def _program() -> str:
    for folder in _FOLDERS:
        if os.access(f"{folder}/git", os.X_OK):
            return f"{folder}/git"
    raise GitFailed("git is not installed")


def _exchange(process: "Popen[bytes]", stdin: bytes, deadline: float) -> tuple[bytes, bytes]:
    """Feed a process and return its two outputs. `communicate` would not bound their size."""
    assert process.stdout and process.stderr
    outputs = {process.stdout.fileno(): bytearray(), process.stderr.fileno(): bytearray()}
    poll, unsent, still_open = select.poll(), memoryview(stdin), len(outputs)
    for descriptor in outputs:
        poll.register(descriptor, select.POLLIN)
    if process.stdin:
        os.set_blocking(process.stdin.fileno(), False)
        poll.register(process.stdin, select.POLLOUT)
    while still_open:
        for descriptor, _ in poll.poll(time_left(deadline) * 1000):
            if descriptor not in outputs:
                assert process.stdin
                try:
                    unsent = unsent[os.write(descriptor, unsent) :]
                except BrokenPipeError:  # its exit status says why
                    unsent = unsent[:0]
                if not unsent:
                    poll.unregister(descriptor)
                    process.stdin.close()
            elif chunk := os.read(descriptor, 2**16):
                outputs[descriptor] += chunk
                if len(outputs[descriptor]) > MAX_OUTPUT:
                    raise GitFailed("git's answer is too long")
            else:
                poll.unregister(descriptor)
                still_open -= 1
    output, complaint = map(bytes, outputs.values())
    return output, complaint
