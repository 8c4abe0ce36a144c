"""The names in an archive, which are the files that unpacking it replaces."""

import os
import tarfile
import time
import zipfile

from sigil_hook_cli.backups.model import MAX_FILES

_MAX_TAR_BYTES = 16 * 2**20  # a tar has no index, so all of it is unpacked to list it
_MAX_SECONDS = 0.5


def members_of(archive: str) -> list[tuple[str, int]] | None:
    """Return the name and size of all but its folders, or None if that cannot be had quickly."""
    if not os.path.isfile(archive):
        return None
    try:
        # A tar that ends in a zip would pass for that zip.
        if archive.endswith(".tar") or not zipfile.is_zipfile(archive):
            return _in_tar(archive)
        with zipfile.ZipFile(archive) as opened:
            return [(x.filename, x.file_size) for x in opened.infolist() if not x.is_dir()]
    except Exception:  # each decompressor has errors of its own
        return None


def _in_tar(archive: str) -> list[tuple[str, int]] | None:
    if os.path.getsize(archive) > _MAX_TAR_BYTES and not archive.endswith(".tar"):
        return None
    deadline = time.monotonic() + _MAX_SECONDS
    found: list[tuple[str, int]] = []
    with tarfile.open(archive) as opened:
        for member in opened:
            is_slow = member.size > 4 * _MAX_TAR_BYTES and not archive.endswith(".tar")
            if is_slow or len(found) > MAX_FILES or time.monotonic() > deadline:
                return None
            if not member.isdir():
                found.append((member.name, member.size))
    return found
