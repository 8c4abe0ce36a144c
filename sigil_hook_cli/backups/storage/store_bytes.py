"""Reads, digests and copies a file's bytes in bounded memory, and skips its holes.

A content's digest is its SHA-256, but hashing a terabyte of holes would take a quarter of an hour.
So for a file of over 16 MiB with any block of zeros, it is "sparse-" and the SHA-256 of two others:
that of the remaining blocks, and that of where the zeros are. Either depends on the bytes alone,
and not on which of the zeros a file system keeps as holes.
"""

import errno
import fcntl
import hashlib
import os
import sys
from collections.abc import Callable, Iterator

PIECE = 2**20
_BLOCK = 4096
_ZEROS = bytes(_BLOCK)
_SPARSE = "sparse-"
_MAX_PLAIN_BYTES = 16 * 2**20
_FICLONE = 0x40049409  # from linux/fs.h; Python 3.11 has no name for it

Run = tuple[int, bytes]  # an offset, and what is there


class Unreadable(Exception):
    """The file that is being read is at fault, and not the one being written. Says why."""


class Digest:
    """The digest of a content that is given as runs, in order, with zeros between them."""

    def __init__(self, *, skips_zeros: bool) -> None:
        self.size = 0
        self._skips_zeros = skips_zeros
        self._data = hashlib.sha256()
        self._gaps = hashlib.sha256()
        self._gap_start: int | None = None
        self._has_gaps = False

    @classmethod
    def for_size(cls, size: int) -> "Digest":
        return cls(skips_zeros=size > _MAX_PLAIN_BYTES)

    @classmethod
    def like(cls, digest: str) -> "Digest":
        return cls(skips_zeros=digest.startswith(_SPARSE))

    def add(self, offset: int, data: bytes) -> None:
        if not self._skips_zeros:
            for piece in zeros(offset - self.size):
                self._data.update(piece)
        elif offset > self.size and self._gap_start is None:
            self._gap_start = self.size
        self.size = offset + len(data)
        if data:
            self._end_gap(offset)
            self._data.update(data)

    def text(self) -> str:
        self._end_gap(self.size)
        if not self._has_gaps:
            return self._data.hexdigest()
        return _SPARSE + hashlib.sha256(self._data.digest() + self._gaps.digest()).hexdigest()

    def _end_gap(self, offset: int) -> None:
        if self._gap_start is not None:
            self._gaps.update(b"%d-%d," % (self._gap_start, offset))
            self._gap_start, self._has_gaps = None, True


def runs(descriptor: int, size: int) -> Iterator[Run]:
    """Yield a file's blocks that are not all zeros, up to a size or its end. Raises Unreadable.

    An empty run says how far the reading has come, so the last run ends where the content does.
    """
    offset = 0
    try:
        while offset < size:
            start = _next_data(descriptor, offset)
            if start is None or start >= size:
                yield max(offset, min(size, os.fstat(descriptor).st_size)), b""
                return
            # Little is read after a hole, as another may follow.
            wanted = min(PIECE if start == offset else 4 * _BLOCK, size - start)
            piece = read(descriptor, wanted, start)
            yield from _without_zeros(start, piece)
            offset = start + len(piece)
            yield offset, b""
            if len(piece) < wanted:  # it has shrunk
                return
    except OSError as error:
        raise Unreadable(error.strerror) from error


def read(descriptor: int, size: int, offset: int = 0) -> bytes:
    """Read this many bytes, or all that there are."""
    data = os.pread(descriptor, size, offset)
    while len(data) < size and (more := os.pread(descriptor, size - len(data), offset + len(data))):
        data += more
    return data


def scan(
    source: int,
    size: int,
    digest: Digest,
    *,
    copy_to: int | None = None,
    watch: Callable[[int], None] | None = None,
) -> str:
    """Return a file's digest, and copy it on the way. `watch` is told the bytes found so far."""
    found = 0
    for offset, data in runs(source, size):
        found += len(data)
        if watch:
            watch(found)
        digest.add(offset, data)
        if copy_to is not None:
            write(copy_to, data, offset)
    if copy_to is not None:
        os.ftruncate(copy_to, digest.size)
    return digest.text()


def has_digest(
    descriptor: int, size: int, digest: str, watch: Callable[[int], None] | None = None
) -> bool:
    try:
        is_as_long = os.fstat(descriptor).st_size == size
        return is_as_long and scan(descriptor, size, Digest.like(digest), watch=watch) == digest
    except Unreadable:
        return False


def write(descriptor: int, data: bytes, offset: int = 0) -> None:
    done = 0
    while done < len(data):
        done += os.pwrite(descriptor, memoryview(data)[done:], offset + done)


def zeros(count: int) -> Iterator[bytes]:
    for done in range(0, count, PIECE):
        yield bytes(min(PIECE, count - done))


def clone_into(source: int, target: int) -> bool:
    """Have an empty file share another's blocks until either changes, if the file system can."""
    if sys.platform == "linux":
        try:
            fcntl.ioctl(target, _FICLONE, source)
            return True
        except OSError:
            os.ftruncate(target, 0)  # it may have got halfway
    return False


def clone_as(source: int, path: str) -> bool:
    """Make a new file that is a clone, as macOS does it, if the file system can."""
    # Flags are cloned too, and one of them forbids deleting the file.
    if sys.platform == "darwin" and not os.fstat(source).st_flags:
        import ctypes  # slow to import

        at_working_folder, no_owner_copy = -2, 2  # AT_FDCWD, CLONE_NOOWNERCOPY
        clone = ctypes.CDLL(None).fclonefileat
        return not clone(source, at_working_folder, os.fsencode(path), no_owner_copy)
    return False


def _next_data(descriptor: int, offset: int) -> int | None:
    """Return the start of the next block that is not a hole, if there is one."""
    try:
        return max(offset, os.lseek(descriptor, offset, os.SEEK_DATA) // _BLOCK * _BLOCK)
    except OSError as error:
        return None if error.errno == errno.ENXIO else offset  # some file systems cannot tell


def _without_zeros(offset: int, piece: bytes) -> Iterator[Run]:
    start = 0
    for at in range(0, len(piece), _BLOCK):
        is_last = at + _BLOCK > len(piece)  # and short
        if piece.startswith(_ZEROS[: len(piece) - at] if is_last else _ZEROS, at):
            if start < at:
                yield offset + start, piece[start:at]
            start = at + _BLOCK
    if start < len(piece):
        yield offset + start, piece[start:]
