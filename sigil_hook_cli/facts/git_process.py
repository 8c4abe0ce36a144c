"""Runs git so that it starts no other program, reaches no network and takes no lock."""

import shutil
import subprocess

# Not the hook's PATH, which a repository can set.
_FOLDERS = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin"
_SETTINGS = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "protocol.allow=never")


class GitFailed(Exception):
    """Git is missing, refused, or took too long. The text is the cause, for a person."""


class Git:
    """One work tree's git."""

    def __init__(self, root: str, home: str) -> None:
        self.root = root
        self.home = home

    def run(self, *arguments: str, stdin: bytes = b"", seconds: float = 3.0) -> bytes:
        """Return what git prints. Pathspecs are literal. Raises GitFailed."""
        program = shutil.which("git", path=_FOLDERS)
        if program is None:
            raise GitFailed("git is not installed")
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        env = {"HOME": self.home, "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
        try:
            return subprocess.run(
                [program, *settings, *arguments],
                cwd=self.root,
                env=env,
                input=stdin,
                capture_output=True,
                timeout=seconds,
                check=True,
            ).stdout
        except (OSError, subprocess.SubprocessError) as error:
            raise GitFailed(f"git {arguments[0]} failed") from error
