"""What self-protection needs to know about a host. Every call imports this, so it stays light."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

# Gives the value that a command sets an environment variable to, or None if it does not set it.
Lookup = Callable[[str], str | None]


class Protection(NamedTuple):
    """The files and commands through which an agent could get out from under one host's hook."""

    programs: tuple[str, ...]  # the host's executables, and its packages on npm or PyPI
    folder: str  # its usual folder, below the home folder
    variable: str  # the environment variable that moves that folder
    files: tuple[str, ...]  # in that folder: what can switch hooks off, or is sourced into a shell
    home_files: tuple[str, ...]  # the same, elsewhere below the home folder
    project_files: tuple[str, ...]  # the same, below any project
    system_files: tuple[str, ...]  # the same, as absolute paths
    # Given the program's arguments: a few words for what would take the hook out of the host, or
    # start the host without it. None for any other use.
    switches_off: Callable[[Sequence[str], Lookup], str | None]
    path_variables: tuple[str, ...] = ()  # variables that name one more file or folder to protect
    file_globs: tuple[str, ...] = ()  # more files directly in its folder, with * in their names
    temp_globs: tuple[str, ...] = ()  # the same, directly in $TMPDIR or /tmp
    scratch: tuple[
        str, ...
    ] = ()  # folders in its folder that it makes again, so they may be deleted
