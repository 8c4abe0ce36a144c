"""Programs that print names, which the next program in a pipe may then act on."""

import posixpath

from sigil_hook_cli.guard.model.text import (
    SOME,
    SOME_NAMES,
    STAR,
    UNKNOWN,
    Rough,
    has_wildcard,
    is_exact,
    is_known,
)
from sigil_hook_cli.guard.programs.arguments import gnu
from sigil_hook_cli.guard.programs.on_disk import local_path
from sigil_hook_cli.guard.programs.run import Program, Run

# -I, -T and -w take a value only in GNU's ls, and -D only in BSD's.
_LS = gnu("""-d|--directory --block-size= --format= --hide= -I|--ignore= --indicator-style=
--quoting-style= --sort= --tabsize= --time= --time-style= --width=""")
_MKTEMP = gnu("-d|--directory -u|--dry-run -p= --tmpdir=? --suffix=")
_BASENAME = gnu("-a|--multiple -s|--suffix=")
_DIRNAME = gnu()
_REALPATH = gnu("-s|--strip|--no-symlinks --relative-to= --relative-base=")
_MAX_TEMP_NAMES = 8


def _ls(run: Run) -> str:
    arguments = _LS.read(run.args)
    lines = []
    for name in arguments.operands or ["."]:
        if has_wildcard(name) or arguments.has("-d"):
            lines.append(name)
        else:  # the bare names inside, which are all of the working folder's only if it is that one
            lines.append(STAR if run.path(name) == run.path(".") else SOME_NAMES)
    return Rough("".join(f"{line}\n" for line in lines))


def _mktemp(run: Run) -> str | None:
    if _MKTEMP.asks_for_help(run.args):
        return None
    arguments = _MKTEMP.read(run.args)
    template = next(iter(arguments.operands), "")
    folder = arguments.last("-p --tmpdir") or ""
    if not folder and (not template or arguments.has("-p -t --tmpdir")):
        folder = run.process.temp_folder()
    start = posixpath.join(folder, (template or "tmp.").rstrip("X") + SOME)
    path = _unused(run, start) + (arguments.last("--suffix") or "")
    if arguments.has("-d") and not arguments.has("-u"):
        run.process.make_folder(path)
    return path + "\n"


def _unused(run: Run, start: str) -> str:
    """Return a name that tells this temporary file from those that the call already uses."""
    files = run.process.trace.files
    for name in (start, *(f"{start}{number}" for number in range(2, _MAX_TEMP_NAMES))):
        path = run.path(name)
        if files.has_folder(path) is None and files.contents(path) == (UNKNOWN,):
            break
    return name


def _basename(run: Run) -> str | None:
    arguments = _BASENAME.read(run.args)
    paths, suffix = arguments.operands, arguments.last("-s") or ""
    if not paths or arguments.has("--help --version"):
        return None
    if len(paths) == 2 and not arguments.has("-a -s"):
        paths, suffix = paths[:1], paths[1]
    return "".join(_last_name(path, suffix) + "\n" for path in paths)


def _last_name(path: str, suffix: str) -> str:
    name = posixpath.basename(path.rstrip("/")) or path[:1]
    if not is_known(name) or (suffix and not is_exact(name + suffix)):
        return SOME
    return name.removesuffix(suffix) or name


def _dirname(run: Run) -> str | None:
    arguments = _DIRNAME.read(run.args)
    paths = [path.rstrip("/") or path[:1] for path in arguments.operands]
    if not paths or not all(is_known(posixpath.basename(path)) for path in paths):
        return None
    return "".join((posixpath.dirname(path) or ".") + "\n" for path in paths)


def _realpath(run: Run) -> str:
    """Print where each path leads. It is rough, since the real output may be relative, or none."""
    arguments, trace = _REALPATH.read(run.args), run.process.trace
    lines = []
    for name in arguments.operands:
        path = run.path(name)
        if not arguments.has("-s"):
            path = trace.files.through_links(path)
            path = trace.paths.real(path) if local_path(run, path) else path
        lines.append(f"{path}\n")
    return Rough("".join(lines))


def _some_word(run: Run) -> str:
    return Rough(f"{SOME}\n")


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["date", "hostname", "id", "nproc", "seq", "uname", "uuidgen"], _some_word),
    **dict.fromkeys(["readlink", "realpath"], _realpath),
    "basename": _basename,
    "dirname": _dirname,
    "ls": _ls,
    "mktemp": _mktemp,
    "whoami": lambda run: Rough((run.variable("USER") or SOME) + "\n"),
}
