"""Every program that the guard knows. One that it does not know is not harmful in itself."""

import re

from sigil_hook_cli.guard.programs import (
    archives,
    batches,
    containers,
    copies,
    databases,
    disks,
    downloads,
    fd,
    files,
    find,
    forges,
    git,
    infrastructure,
    interpreters,
    kubernetes,
    listings,
    macos,
    network,
    ourselves,
    packages,
    patches,
    printing,
    runners,
    searches,
    shells,
    system,
    terminals,
    text,
    text_scripts,
    users,
    wrappers,
)
from sigil_hook_cli.guard.programs.run import Program, Run

PROGRAMS: dict[str, Program] = {
    **archives.PROGRAMS,
    **batches.PROGRAMS,
    **containers.PROGRAMS,
    **copies.PROGRAMS,
    **databases.PROGRAMS,
    **disks.PROGRAMS,
    **downloads.PROGRAMS,
    **fd.PROGRAMS,
    **files.PROGRAMS,
    **find.PROGRAMS,
    **forges.PROGRAMS,
    **git.PROGRAMS,
    **infrastructure.PROGRAMS,
    **interpreters.PROGRAMS,
    **kubernetes.PROGRAMS,
    **listings.PROGRAMS,
    **macos.PROGRAMS,
    **network.PROGRAMS,
    **ourselves.PROGRAMS,
    **packages.PROGRAMS,
    **patches.PROGRAMS,
    **printing.PROGRAMS,
    **runners.PROGRAMS,
    **searches.PROGRAMS,
    **shells.PROGRAMS,
    **system.PROGRAMS,
    **terminals.PROGRAMS,
    **text.PROGRAMS,
    **text_scripts.PROGRAMS,
    **users.PROGRAMS,
    **wrappers.PROGRAMS,
}
# On macOS and BSD, GNU's versions of these are installed as `gsed` or `gnused`. It takes a list,
# since `grails` is not `rails`.
_GNU_TOOLS = """base32 base64 basename basenc cat chgrp chmod chown chroot cmp comm cp csplit cut
    date dd diff dir dirname echo ed egrep env expand false fgrep find fmt fold grep head hostname
    id install join link ln ls mkdir mktemp mv nice nl nohup nproc od paste patch pr printenv printf
    pwd readlink realpath rev rm rmdir sdiff sed seq shred shuf sort split stdbuf strings tac tail
    tar tee time timeout touch tr true truncate uname unexpand uniq unlink which whoami xargs"""
_GNU_NAMES = {prefix + name: name for name in _GNU_TOOLS.split() for prefix in ("g", "gnu")}
# What follows the name in prisma@latest, ruff==0.6, git.exe, python3.13t and mkfs.btrfs.
_SUFFIX = re.compile(r"(?<=.)[@=<>\[].*|\.(?:exe|cmd)$")
_VERSION = re.compile(r"(?<=[a-z])-?\d[\d.]{0,12}[mt]?$|(?<=^mkfs)\..*|(?<=^newfs)_.*")


def find_program(name: str) -> Program:
    """Return the row for a program's name. The row sees its own plain name in `run.name`."""
    name = name.lower()  # macOS finds RM
    known = _plain_name(name)
    program = PROGRAMS.get(known, _unknown)
    if known == name or program is _unknown:
        return program
    return lambda run: program(run.with_args(run.args, known))


def _plain_name(name: str) -> str:
    for decoration in (_SUFFIX, _VERSION):
        if name not in PROGRAMS:
            name = decoration.sub("", name)
    return _GNU_NAMES.get(name, name)


def _unknown(run: Run) -> None:
    return None
