"""Why one of our SQLite files cannot be used, and what to do about it."""

import errno
import fcntl
import sqlite3

# The remedies for these two depend on what the file holds, so its owner adds them.
FULL = "its disk is full"
CORRUPT = "it is corrupt"
LOCKED = "another program keeps it locked. Close that program"
NEWER = "a newer sigil-hook wrote it. Upgrade this one"
FAILING = "its disk is full or failing. Free some space, or set state_dir"
_READ_ONLY = "it or its folder is read-only. Make it writable, or set state_dir"
_NETWORK = (
    "its folder is on a network disk, or another that lacks the locks and shared memory "
    "of SQLite's WAL mode. Set state_dir to a folder on a local disk"
)
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Make it and its folder writable",
    sqlite3.SQLITE_IOERR: FAILING,
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_LOCKED: LOCKED,
    sqlite3.SQLITE_PROTOCOL: LOCKED,
}
# How a file system refuses a lock or a shared mapping.
_UNSUPPORTED = (errno.ENOLCK, errno.ENODEV, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
_BY_ERRNO = {
    errno.ENOSPC: FULL,
    errno.EDQUOT: FULL,
    errno.EACCES: _READ_ONLY,
    errno.EROFS: _READ_ONLY,
    errno.ESTALE: _NETWORK,
    **dict.fromkeys(_UNSUPPORTED, _NETWORK),
}


def cause_of(error: BaseException, folder: str) -> str | None:
    """Return the cause of an error, or None if the error is not the file's."""
    if isinstance(error, sqlite3.DatabaseError):
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_IOERR_SHMSIZE:  # the journal's index found no room
            return FULL
        cause = _BY_SQLITE_CODE.get(code & 0xFF, CORRUPT)
        return _NETWORK if cause not in (FULL, CORRUPT) and _cannot_hold_wal(folder) else cause
    # After a broken pipe, whoever read a command's output has gone; the file is fine.
    if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
        return _BY_ERRNO.get(error.errno or 0, f"{error.strerror}. Fix that, or set state_dir")
    return None


def _cannot_hold_wal(folder: str) -> bool:
    """Try what WAL mode needs. SQLite reports its lack as a busy file, or as a failing disk."""
    import mmap
    import tempfile  # slow to import

    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.truncate(1)
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            mmap.mmap(file.fileno(), 1).close()
    except OSError as error:
        return error.errno in (*_UNSUPPORTED, errno.EINVAL)
    return False
