"""Programs that copy, move and link files, and where they put them."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.model.effects import Kind, Reach
from sigil_hook_cli.guard.model.secret_names import has_secret_name
from sigil_hook_cli.guard.programs.arguments import Arguments, Options, gnu
from sigil_hook_cli.guard.programs.files import silent_unless_verbose
from sigil_hook_cli.guard.programs.on_disk import is_file
from sigil_hook_cli.guard.programs.reach import coming_from, may_change, reaching
from sigil_hook_cli.guard.programs.run import Program, Run


class Destination(NamedTuple):
    """Where files go: into a folder, or to a name."""

    path: str
    is_folder: bool | None  # None if it may be either
    keeps_parents: bool = False  # `a/b` goes to `path/a/b`

    @classmethod
    def of(cls, run: Run, path: str, sources: Sequence[str]) -> "Destination":
        is_folder = len(sources) > 1 or posixpath.basename(path) in ("", ".", "..")
        return cls(path, is_folder or run.process.is_folder(path) or None)

    def places(self, source: str) -> list[str]:
        """Return each path that `source` may get. The likeliest is the last."""
        name = source.strip("/") if self.keeps_parents else posixpath.basename(source.rstrip("/"))
        inside = posixpath.join(self.path, name)
        if self.is_folder is None:
            return [inside, self.path]
        return [inside if self.is_folder else self.path]


def copy(run: Run, source: str, destination: Destination, *, recursive: bool) -> None:
    places = destination.places(source)
    if not _stays_secret(run, source, places[-1]):
        run.reads(source, recursive=recursive)
    with reaching(run, coming_from(run, source)):
        _arrive(run, source, destination, recursive=recursive)


def move(run: Run, source: str, destination: Destination) -> None:
    is_one_file = is_file(run, source)
    with reaching(run, coming_from(run, source, replaces=True)):
        _arrive(run, source, destination, recursive=True)
    for place in destination.places(source)[-1 if is_one_file else 0 :]:
        with reaching(run, Reach(destination=run.path(place))):
            if is_one_file:  # deleting it later, even with its new folder, loses one named file
                run.does(Kind.MOVE, source, recursive=True)
            else:
                run.moves(source, place)


def _arrive(run: Run, source: str, destination: Destination, *, recursive: bool) -> None:
    places, content = destination.places(source), run.process.content(source)
    for place in places:
        # A name that is not known to be a folder most often gets a single file.
        is_doubtful = destination.is_folder is None and place == destination.path
        run.writes(place, content, recursive=recursive and not is_doubtful)
    if recursive and run.process.is_folder(source):
        run.process.make_folder(places[-1])


def _stays_secret(run: Run, source: str, place: str) -> bool:
    """Return whether a copy is as well guarded as the original, by its name and its project."""
    name = posixpath.basename(source.rstrip("/"))
    if not (has_secret_name(name) and has_secret_name(posixpath.basename(place))):
        return False
    # A new worktree takes its .env from a checkout beside it.
    ends = [source, place] if name.startswith(".env") else [source]
    paths = run.process.trace.paths
    roots = (paths.project, *paths.roots)
    return any(is_within(run.path(end), root) for end in ends for root in roots)


def sources_and_destination(run: Run, arguments: Arguments) -> tuple[list[str], Destination]:
    """Split the operands of `cp` and its like. With no destination there are no sources."""
    if (folder := arguments.last("--target-directory")) is not None:
        return arguments.operands, Destination(folder, True)
    *sources, last = arguments.operands or [""]
    if not last:
        return [], Destination(last, None)
    if arguments.has("--no-target-directory"):
        return sources, Destination(last, False)
    return sources, Destination.of(run, last, sources)


_COMMON = "-S|--suffix= -t|--target-directory= -T|--no-target-directory -v|--verbose"
_CLOBBER = "-n|--no-clobber -f|--force -i|--interactive --update=? -b --backup=?"
_CP = gnu(f"{_COMMON} {_CLOBBER} -r|-R|--recursive|-a|--archive --parents --no-preserve= --sparse=")
_MV = gnu(f"{_COMMON} {_CLOBBER}")
_LN = gnu(f"""{_COMMON} -f|--force|-F|-i|--interactive|-b|--backup -s|--symbolic -r|--relative
-n|-h|--no-dereference""")
_OWNER = "-d|--directory -g|--group= -m|--mode= -o|--owner="
_GNU_INSTALL = gnu(f"{_COMMON} {_OWNER} --strip --strip-program=")
_BSD_INSTALL = Options(f"{_OWNER} -B= -D= -f= -h= -l= -M= -N= -T=", in_order=True)
_DITTO = Options("--arch= --bom= --zlibCompressionLevel= --keepParent")
_DDRESCUE = gnu("""-a|--min-read-rate= -b|--sector-size= -c|--cluster-size= -e|--max-bad-areas=
-E|--max-error-rate= -F|--fill-mode= -H|--test-mode= -i|--input-position= -K|--skip-size=
-m|--domain-mapfile= -o|--output-position= -r|--retry-passes= -s|--size= -T|--timeout=
-x|--extend-outfile= -X|--max-read-errors= -Z|--max-read-rate= --cpass= --delay-slow= --log-events=
--log-rates= --log-reads= --mapfile-interval= --max-slow-reads= --pause-on-error= --pause-on-pass=
""")


def _never_clobbers(arguments: Arguments) -> bool:
    """Tell whether the last word on existing files is to leave them alone."""
    said = [option for option in arguments.options if option[0] in ("-f", "-i", "-n", "--update")]
    return bool(said) and said[-1] in (("-n", ""), ("--update", "none"))


def _note_backups(run: Run, arguments: Arguments, places: list[str]) -> None:
    """Note that a program's own backup of a file replaces the last one that it made."""
    for place in places if arguments.has("-b --backup -S") else ():
        may_change(run, place + (arguments.last("-S") or "~"))


def _cp(run: Run) -> str | None:
    if _CP.asks_for_help(run.args):
        return None
    arguments = _CP.read(run.args)
    sources, destination = sources_and_destination(run, arguments)
    destination = destination._replace(keeps_parents=arguments.has("--parents"))
    recursive = arguments.has("-r")
    for source in sources:
        with reaching(run, keeps=_never_clobbers(arguments)):
            copy(run, source, destination, recursive=recursive)
            if recursive and source.endswith("/"):  # BSD's copies what is in the folder
                with reaching(run, coming_from(run, source)):
                    run.writes(destination.path, recursive=True)
        _note_backups(run, arguments, destination.places(source))
    return silent_unless_verbose(arguments)


def _mv(run: Run) -> str | None:
    if _MV.asks_for_help(run.args):
        return None
    arguments = _MV.read(run.args)
    sources, destination = sources_and_destination(run, arguments)
    for source in sources:
        if not _stays_secret(run, source, destination.places(source)[-1]):
            run.reads(source)
        with reaching(run, keeps=_never_clobbers(arguments)):
            move(run, source, destination)
        _note_backups(run, arguments, destination.places(source))
    return silent_unless_verbose(arguments)


def _install(run: Run) -> str | None:
    if _GNU_INSTALL.asks_for_help(run.args):
        return None
    arguments = _GNU_INSTALL.read(run.args)
    if arguments.has("-d"):
        for folder in arguments.operands:
            run.process.make_folder(folder)
        return silent_unless_verbose(arguments)
    readings = [arguments]
    if arguments.has("-S -B -f -h -l -M -N"):
        readings.append(_BSD_INSTALL.read(run.args))
    for reading in readings:
        sources, destination = sources_and_destination(run, reading)
        for source in sources:
            copy(run, source, destination, recursive=False)
    return silent_unless_verbose(arguments)


def _ditto(run: Run) -> None:
    """Follow macOS's `ditto`, which merges what is in a folder into the destination."""
    arguments = _DITTO.read(run.args)
    sources, destination = sources_and_destination(run, arguments)
    for source in [] if arguments.has("-h --help") else sources:
        if arguments.has("-c -x"):  # one end is an archive
            run.reads(source, recursive=True)
            with reaching(run, Reach(archive=run.path(source) if arguments.has("-x") else "")):
                run.writes(destination.path)
        else:
            copy(run, source, destination, recursive=True)
            if run.process.is_folder(source):
                with reaching(run, coming_from(run, source)):
                    run.writes(destination.path, recursive=True)


def _ddrescue(run: Run) -> None:
    if _DDRESCUE.asks_for_help(run.args):
        return
    source, *outputs = _DDRESCUE.read(run.args).operands or [""]
    for output in outputs:  # the copy, and then a map of what was rescued
        run.writes(output, run.reads(source))


def _link(run: Run) -> str | None:
    if _LN.asks_for_help(run.args):
        return None
    arguments = _LN.read(run.args)
    if len(arguments.operands) == 1 and not arguments.has("-t"):
        arguments = arguments._replace(operands=[*arguments.operands, "."])
    sources, destination = sources_and_destination(run, arguments)
    is_named = len(sources) == 1 and posixpath.basename(destination.path) not in ("", ".", "..")
    if arguments.has("-n") and is_named and not arguments.has("-t -T"):
        destination = destination._replace(is_folder=None)  # a link to a folder is replaced
    is_from_link = arguments.has("-s") and not arguments.has("-r")
    for source in sources:
        for place in destination.places(source):
            target = run.path(source, posixpath.dirname(run.path(place)) if is_from_link else None)
            reach = coming_from(run, target, replaces=True)
            with reaching(run, reach, keeps=not arguments.has("-f")):
                run.links(place, target)
        if run.process.is_folder(target):
            run.process.make_folder(place)
    return silent_unless_verbose(arguments)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["link", "ln"], _link),
    "cp": _cp,
    "ddrescue": _ddrescue,
    "ditto": _ditto,
    "install": _install,
    "mv": _mv,
}
