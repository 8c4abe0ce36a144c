"""What a repository's own files say about it. They are read directly, so no program runs."""

import os
import posixpath
import re
import stat

_MAX_POINTER_BYTES = 4200
_MAX_PACKED_BYTES = 4 * 2**20
_NOT_IN_A_NAME = r"[\x00-\x20~^:?*\[\\]|(?:^|/)[./]|/$|\.\."


def has_ref(root: str, name: str) -> bool:
    """Return whether the repository at `root` has a branch, tag or remote branch of that name."""
    if not name or re.search(_NOT_IN_A_NAME, name):
        return False
    common = common_folder(root)
    refs = [f"refs/{kind}/{name}" for kind in ("heads", "tags", "remotes")]
    if any(os.path.isfile(f"{common}/{ref}") for ref in refs):
        return True
    packed = start_of(f"{common}/packed-refs", _MAX_PACKED_BYTES)
    return any(f" {ref}\n".encode(errors="replace") in packed for ref in refs)


def common_folder(root: str) -> str:
    """Return the folder that all the work trees of the repository at `root` share."""
    own = own_folder(root)
    return pointed_at(f"{own}/commondir") or own


def own_folder(root: str) -> str:
    """Return the folder with the HEAD and index of the work tree, or bare repository, at `root`."""
    if root.endswith(".git") and not os.path.lexists(f"{root}/.git"):
        return root
    return pointed_at(f"{root}/.git", "gitdir: ") or f"{root}/.git"


def pointed_at(file: str, prefix: str = "") -> str | None:
    """Return the real path that one of git's one-line files names."""
    data = start_of(file, _MAX_POINTER_BYTES)
    line = data.decode(errors="replace").partition("\n")[0].rstrip("\r")
    if not line or not line.startswith(prefix) or "\0" in line:
        return None
    return os.path.realpath(posixpath.join(posixpath.dirname(file), line.removeprefix(prefix)))


def stamp_of(file: str) -> tuple[int, ...] | None:
    """Return what changes whenever a file does, with its mode first. None if it is absent."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def start_of(file: str, limit: int) -> bytes:
    """Return the first bytes of a plain file, and none of anything else, such as a pipe."""
    try:
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    except (OSError, ValueError):
        return b""
    try:
        status = os.fstat(descriptor)
        is_file = stat.S_ISREG(status.st_mode)
        return os.read(descriptor, min(limit, status.st_size)) if is_file else b""
    except OSError:
        return b""
    finally:
        os.close(descriptor)
