"""Which folders make up a project: the session's folder, its repository, and the worktrees.

Git's own files are read directly, so no program runs.
"""

import itertools
import os
import posixpath
import re
import stat

MAX_WORKTREES = 256
_MAX_POINTER_BYTES = 4200
# Folders that hold the system, or everybody's files. A project may lie below some of them.
_SYSTEM_FOLDERS = re.compile(
    r"(?:/private)?/(?:|applications|home|library|media|mnt(?:/[a-z])?|nix|opt|private|run|snap|srv"
    r"|users|volumes|tmp|var(?:/(?:backups|cache|db|folders|lib|log|mail|spool|tmp|www))?"
    r"|usr(?:/local)?(?:/(?:share|src))?|opt/(?:homebrew|local))",
    re.IGNORECASE,
)
# These are the system's all the way down, unless somebody keeps a repository there.
_SYSTEM_TREES = re.compile(
    r"(?:/private)?/(?:boot|dev|etc|library|proc|sys|system|var/(?:cache|db|log|spool)"
    r"|(?:usr/(?:local/)?)?(?:s?bin|lib(?:32|64|exec)?|include))(?:/.*)?",
    re.IGNORECASE,
)


def is_system_folder(path: str, *, is_repository: bool) -> bool:
    if _SYSTEM_FOLDERS.fullmatch(path):
        return True
    is_top = path.count("/") == 1
    return bool(_SYSTEM_TREES.fullmatch(path)) and (is_top or not is_repository)


def worktrees_of(root: str) -> list[str]:
    """Return the other working trees of the repository that is checked out at `root`."""
    own = _pointed_at(f"{root}/.git", "gitdir: ") or f"{root}/.git"
    common = _pointed_at(f"{own}/commondir") or own
    found = [posixpath.dirname(common)] if posixpath.basename(common) == ".git" else []
    try:
        with os.scandir(f"{common}/worktrees") as entries:
            records = [entry.path for entry in itertools.islice(entries, MAX_WORKTREES)]
    except OSError:
        records = []
    for record in sorted(records):
        link = _pointed_at(f"{record}/gitdir")
        # A record outlives its worktree, and the folder may be used for something else by now.
        if link and _pointed_at(link, "gitdir: ") == os.path.realpath(record):
            found.append(posixpath.dirname(link))
    return [folder for folder in found if folder != root]


def _pointed_at(file: str, prefix: str = "") -> str | None:
    """Return the real path that one of git's one-line files names. A pipe is never waited for."""
    try:
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    except (OSError, ValueError):
        return None
    try:
        is_file = stat.S_ISREG(os.fstat(descriptor).st_mode)
        data = os.read(descriptor, _MAX_POINTER_BYTES) if is_file else b""
    finally:
        os.close(descriptor)
    line = data.decode(errors="replace").partition("\n")[0].rstrip("\r")
    if not line or not line.startswith(prefix) or "\0" in line:
        return None
    return os.path.realpath(posixpath.join(posixpath.dirname(file), line.removeprefix(prefix)))
