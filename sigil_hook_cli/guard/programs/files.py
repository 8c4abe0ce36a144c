"""Programs that create, copy, move, pack and delete files."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.secret_names import has_secret_name
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN
from sigil_hook_cli.guard.programs.arguments import split
from sigil_hook_cli.guard.programs.run import Program, Run, both

_RECURSIVE = "-r -R --recursive"


@dataclass(frozen=True)
class Touches:
    """It does one thing to each operand."""

    kind: Kind
    takes_value: str = ""
    recursive: str = ""  # the options that make it so, or "always"
    skips: int = 0

    def __call__(self, run: Run) -> str:
        arguments = split(run.args, self.takes_value)
        is_recursive = self.recursive == "always" or arguments.has(self.recursive)
        for path in arguments.operands[self.skips :]:
            run.does(self.kind, path, recursive=is_recursive)
        return ""


def _change_mode(run: Run) -> str:
    # In `chmod -x file` the mode looks like an option.
    words = ["mode" if re.fullmatch("-[rwxXst]+", word) else word for word in run.args]
    skips = 0 if any(word.startswith("--reference") for word in words) else 1
    touches = Touches(Kind.PERMIT, recursive="-R --recursive", skips=skips)
    return touches(run.with_args(words))


def copy(run: Run, sources: Sequence[str], target: str, *, recursive: bool, kind: Kind) -> None:
    """One cannot tell whether the target is a folder, so both readings are noted."""
    for source in sources:
        name = posixpath.basename(source.rstrip("/"))
        is_folder = len(sources) > 1 or target.endswith(("/", "/.")) or target in (".", "..", "~")
        places = [posixpath.join(target, name), *([] if is_folder else [target])]
        # A copy that is still named as a secret is as well guarded as the original.
        stays_secret = has_secret_name(name) and has_secret_name(posixpath.basename(places[-1]))
        # A new worktree takes its .env from a checkout beside it.
        ends = [source, target] if name.startswith(".env") else [source]
        project = run.process.trace.paths.project
        if not (stays_secret and any(is_within(run.path(end), project) for end in ends)):
            run.reads(source, recursive=recursive and kind != Kind.MOVE)
        if kind == Kind.MOVE:
            run.does(Kind.MOVE, source, recursive=True)
        for place in places:
            run.writes(place, run.process.content(source), recursive=recursive and place != target)


def _copy(run: Run) -> str:
    valued = "-t -S --target-directory" + (" -g -m -o" if run.name == "install" else "")
    arguments = split(run.args, valued)
    operands = arguments.operands + [f"{to}/" for to in arguments.values("-t --target-directory")]
    if len(operands) > 1 and not (run.name == "install" and arguments.has("-d")):
        is_move = run.name == "mv"
        recursive = is_move or arguments.has(f"{_RECURSIVE} -a --archive") or run.name == "ditto"
        kind = Kind.MOVE if is_move else Kind.READ
        copy(run, operands[:-1], operands[-1], recursive=recursive, kind=kind)
    return ""


def _link(run: Run) -> str:
    arguments = split(run.args, "-t")
    *sources, link = arguments.operands + ["."] * (len(arguments.operands) < 2)
    for source in sources:
        is_folder = link.endswith("/") or link in (".", "~") or len(sources) > 1
        place = posixpath.join(link, posixpath.basename(source)) if is_folder else link
        run.writes(place)
        folder = posixpath.dirname(run.path(place)) if arguments.has("-s --symbolic") else None
        run.links(place, run.path(source, folder))
    return ""


def _dd(run: Run) -> str:
    operands = dict(word.partition("=")[::2] for word in run.args)
    content = run.reads(operands["if"]) if "if" in operands else run.stdin
    if "of" in operands:
        run.writes(operands["of"], content)
    return content


def _tar(run: Run) -> str | None:
    words = list(run.args)
    if words and not words[0].startswith("-"):
        words[0] = "-" + words[0].replace("f", "") + "f" * ("f" in words[0])
    arguments = split(words, "-C -f -T -X --directory --exclude --file --strip-components")
    folder = next(iter(arguments.values("-C --directory")), ".")
    archives = [name for name in arguments.values("-f --file") if name != "-"]
    if arguments.has("-c -r -u --create --append"):
        for path in arguments.operands:
            run.reads(run.process.path(path, run.path(folder)), recursive=True)
            if arguments.has("--remove-files"):
                run.deletes(run.process.path(path, run.path(folder)), recursive=True)
        for archive in archives:
            run.writes(archive)
    elif arguments.has("-x --extract") and not arguments.has("-O --to-stdout"):
        run.writes(folder)
    return None


def _zip(run: Run) -> None:
    words = run.args[: run.args.index("-x")] if "-x" in run.args else run.args
    operands = split(words, "-P").operands
    archive, *paths = (operands[1:] if run.name.startswith("7z") else operands) or [""]
    for path in paths:
        run.reads(path, recursive=True)
    if paths:
        run.writes(archive)


def _unzip(run: Run) -> None:
    for folder in split(run.args, "-d").values("-d"):
        run.writes(folder)


def _compress(run: Run) -> str | None:
    arguments = split(run.args)
    for path in arguments.operands:
        content = run.reads(path)
        if DOWNLOAD in content:
            run.writes(posixpath.splitext(path)[0], content)
    return UNKNOWN if arguments.operands else None


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["grm", "rm", "srm"], Touches(Kind.DELETE, recursive=_RECURSIVE)),
    **dict.fromkeys(
        ["del-cli", "rimraf", "trash", "trash-put"], Touches(Kind.DELETE, "", "always")
    ),
    **dict.fromkeys(["chattr", "chflags", "chgrp", "chmod", "chown"], _change_mode),
    **dict.fromkeys(["cp", "ddrescue", "ditto", "install", "mv"], _copy),
    **dict.fromkeys(["bsdtar", "gtar", "tar"], _tar),
    **dict.fromkeys(["7z", "7za", "zip"], _zip),
    **dict.fromkeys(["dc3dd", "dcfldd", "dd", "gdd"], _dd),
    **dict.fromkeys(["bzip2", "gzip", "xz", "zstd"], _compress),
    "ln": _link,
    "mkdir": Touches(Kind.WRITE, "-m"),
    "patch": Touches(Kind.WRITE, "-d -i -o -p"),
    "setfacl": Touches(Kind.PERMIT, "-m -x", "-R"),
    "shred": both(Touches(Kind.WRITE, "-n -s"), Touches(Kind.DELETE, "-n -s")),
    "touch": Touches(Kind.WRITE, "-d -r -t"),
    "truncate": Touches(Kind.WRITE, "-r -s --size"),
    "unlink": Touches(Kind.DELETE),
    "unzip": _unzip,
}
