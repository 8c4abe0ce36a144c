"""Whether a file is what git has stored, where git itself does not say."""

import hashlib
import os
import stat
from collections.abc import Iterator

from sigil_hook_cli.facts.git_process import time_left

_CHUNK = 2**20
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%b\nsize %d\n"


def is_stored_as(path: str, object_name: str, deadline: float, *, by_lfs: bool = False) -> bool:
    """Tell whether a file has an object's contents, itself or through LFS. Raises GitFailed."""
    algorithm = "sha1" if len(object_name) == 40 else "sha256"

    def is_object(data: bytes) -> bool:
        return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest() == object_name

    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return not by_lfs and is_object(os.fsencode(os.readlink(path)))
        if not stat.S_ISREG(status.st_mode):
            return False
        as_blob, for_lfs = hashlib.new(algorithm, b"blob %d\0" % status.st_size), hashlib.sha256()
        chunk = b""
        for chunk in _chunks(path, deadline):
            for_lfs.update(chunk)
            if not by_lfs:
                as_blob.update(chunk)
    except OSError:
        return False
    if is_object(_LFS_POINTER % (for_lfs.hexdigest().encode(), status.st_size)):
        return True
    if by_lfs:
        return False
    is_small = len(chunk) == status.st_size  # then it may be text, checked out with CRLF
    return as_blob.hexdigest() == object_name or (
        is_small and is_object(chunk.replace(b"\r\n", b"\n"))
    )


def _chunks(path: str, deadline: float) -> Iterator[bytes]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW | os.O_NOCTTY)
    try:
        while time_left(deadline) and (chunk := os.read(descriptor, _CHUNK)):
            yield chunk
    finally:
        os.close(descriptor)
