"""Whether git ignores a folder by its name, as it does a build folder.

A plain line in a `.gitignore` settles the common case with no process. Git is asked about the rest.
"""

import fnmatch
import os
import posixpath

from sigil_hook_cli.facts.git import start_of
from sigil_hook_cli.facts.git_process import Git, GitFailed

_MAX_BYTES = 2**20
_PLACEHOLDERS = (".gitkeep", ".keep", ".gitignore")


def is_ignored_by_name(git: Git, folder: str) -> bool:
    """Tell whether a pattern is aimed at a folder, given from the root, or at all that is in it.

    One that only lies in an ignored folder is not, and nor is one that `*` catches.
    """
    if _is_plainly_ignored(git.root, folder):
        return True
    try:
        asked = os.fsencode(f"./{folder}\0")
        answer = git.run("check-ignore", "--no-index", "-v", "-z", "--stdin", stdin=asked)
    except GitFailed:  # which is also how it says no
        return False
    pattern = os.fsdecode(answer.split(b"\0")[2])
    last = posixpath.basename(pattern.rstrip("/"))
    is_aimed = bool(last.strip("*.")) and _may_fit(last, posixpath.basename(folder))
    return is_aimed and not pattern.startswith("!")


def _is_plainly_ignored(root: str, folder: str) -> bool:
    """Read the lines as git ranks them: the nearest file first, and its last line first."""
    names = folder.split("/")
    name, has_exceptions = names[-1], os.path.lexists(f"{root}/{folder}/.gitignore")
    for depth in reversed(range(len(names))):
        file = "/".join([root, *names[:depth], ".gitignore"])
        text = b"" if os.path.islink(file) else start_of(file, _MAX_BYTES)  # git follows no link
        if len(text) == _MAX_BYTES:
            return False
        path = "/".join(names[depth:])
        ways = {path, f"/{path}", f"**/{name}"}
        whole = {way + end for way in (name, *ways) for end in ("", "/")}
        contents = {way + end for way in ways for end in ("/*", "/**")}
        for line in reversed(os.fsdecode(text).removeprefix("\ufeff").split("\n")):
            line = line.removesuffix("\r").rstrip(" ")
            if line in whole or (line in contents and not has_exceptions):
                return True
            if line.startswith("!"):
                above, last = posixpath.split(line[1:].rstrip("/"))
                if "\\" in last or "[" in last or _may_fit(last, name):
                    return False
                may_be_inside = not above or name in above or "*" in above
                has_exceptions |= may_be_inside and last not in _PLACEHOLDERS
    return False


def _may_fit(pattern: str, name: str) -> bool:
    return fnmatch.fnmatchcase(name.lower(), pattern.lower())
