"""Which folders make up a project: the session's folder, its repository, and the worktrees.

Git's own files are read directly, so no program runs.
"""

import itertools
import os
import posixpath
import re

from sigil_hook_cli.facts.git import common_folder, pointed_at

MAX_WORKTREES = 256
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
    common = common_folder(root)
    found = [posixpath.dirname(common)] if posixpath.basename(common) == ".git" else []
    try:
        with os.scandir(f"{common}/worktrees") as entries:
            records = [entry.path for entry in itertools.islice(entries, MAX_WORKTREES)]
    except OSError:
        records = []
    for record in sorted(records):
        link = pointed_at(f"{record}/gitdir")
        # A record outlives its worktree, and the folder may be used for something else by now.
        if link and pointed_at(link, "gitdir: ") == os.path.realpath(record):
            found.append(posixpath.dirname(link))
    return [folder for folder in found if folder != root]
