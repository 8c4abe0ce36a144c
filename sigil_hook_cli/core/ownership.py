"""Who owns what root makes in another user's folder."""

import contextlib
import os


def hand_over(descriptor: int, folder: int | str) -> None:
    """Give what root has made to the owner of the folder that it is in."""
    with contextlib.suppress(OSError):  # as on a file system without owners
        os.fchown(descriptor, *heir(folder))


def heir(folder: int | str) -> tuple[int, int]:
    """Return the user and group for something new in a folder; -1 leaves each as it is."""
    status = os.stat(folder)
    return (status.st_uid, status.st_gid) if os.geteuid() == 0 != status.st_uid else (-1, -1)
