"""Every program that the guard knows. One that it does not know is not harmful in itself."""

import re

from sigil_hook_cli.guard.programs import (
    databases,
    files,
    git,
    infrastructure,
    interpreters,
    listings,
    network,
    system,
    text,
    wrappers,
)
from sigil_hook_cli.guard.programs.run import Program, Run

PROGRAMS: dict[str, Program] = {
    **databases.PROGRAMS,
    **infrastructure.PROGRAMS,
    **files.PROGRAMS,
    **git.PROGRAMS,
    **interpreters.PROGRAMS,
    **listings.PROGRAMS,
    **network.PROGRAMS,
    **system.PROGRAMS,
    **text.PROGRAMS,
    **wrappers.PROGRAMS,
}
# python3.12, mkfs.ext4, prisma@latest and git.exe are known by their first word.
_FIRST_WORD = re.compile(r"[a-z_-]+(?=[\d.]*$|@|\.exe$)|mkfs|newfs")


def find_program(name: str) -> Program:
    name = name.lower()  # macOS finds RM
    if name not in PROGRAMS and (first := _FIRST_WORD.match(name)):
        name = first[0]
    return PROGRAMS.get(name, _unknown)


def _unknown(run: Run) -> None:
    return None
