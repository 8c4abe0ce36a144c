"""Every program that the guard knows. One that it does not know is not harmful in itself."""

import functools
import importlib
import re

from sigil_hook_cli.guard.programs.run import Program, Run

# Each has a table named PROGRAMS. They are loaded in this order until one has the name, so a
# process that judges only one call seldom pays for the rare ones.
MODULES = """printing git listings filters searches files copies text_scripts find interpreters
    shells runners wrappers batches downloads forges network containers archives packages fd users
    terminals patches databases kubernetes infrastructure system disks macos ourselves
    rewriters"""
_MAX_NAME = 255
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
    return _find(name.lower()) if len(name) <= _MAX_NAME else _unknown  # macOS finds RM


@functools.cache
def rows_in(module: str) -> dict[str, Program]:
    rows: dict[str, Program] = importlib.import_module(f"{__package__}.{module}").PROGRAMS
    return rows


@functools.lru_cache(maxsize=1024)
def _find(name: str) -> Program:
    if program := _row(name):
        return program
    plain = _SUFFIX.sub("", name)
    plain = plain if _row(plain) else _VERSION.sub("", plain)
    plain = _GNU_NAMES.get(plain, plain)
    row = _row(plain)
    return (lambda run: row(run.with_args(run.args, plain))) if row else _unknown


def _row(name: str) -> Program | None:
    tables = map(rows_in, MODULES.split())
    return next((rows[name] for rows in tables if name in rows), None)


def _unknown(run: Run) -> None:
    return None
