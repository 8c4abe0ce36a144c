"""Programs that pack, unpack and compress files."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sigil_hook_cli.guard.model.effects import Kind, Reach
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN, is_known, wild
from sigil_hook_cli.guard.programs.arguments import Options, gnu
from sigil_hook_cli.guard.programs.reach import follows_others, may_change, reaching
from sigil_hook_cli.guard.programs.run import Program, Run

# -H, -L and -s take a value in only one of GNU's tar and BSD's. Taken for a file, it does no harm.
_TAR = gnu("""-c|--create|-r|--append|-u|--update -x|--extract|--get -O|--to-stdout -t|--list
-A|--catenate|--concatenate|--delete --remove-files -f|--file= -C|--directory|--cd= --add-file=
-T|--files-from= -X|--exclude-from= -I|--use-compress-program= --to-command= --checkpoint=?
--checkpoint-action= -F|--info-script|--new-volume-script= -g|--listed-incremental= --index-file=
-b|--blocking-factor|--block-size= -K|--starting-file= -N|--newer= -V|--label= --exclude=
--exclude-ignore= --exclude-ignore-recursive= --exclude-tag= --exclude-tag-all= --exclude-tag-under=
--format= --gid= --gname= --group= --group-map= --hole-detection= --include= --level= --mode=
--mtime= --newer-mtime= --newer-mtime-than= --newer-than= --no-quote-chars= --older= --older-mtime=
--older-mtime-than= --older-than= --options= --owner= --owner-map= --passphrase= --pax-option=
--quote-chars= --quoting-style= --record-size= --rmt-command= --rsh-command= --sort= --sparse
--sparse-version= --strip-components= --suffix= --tape-length= --transform|--xform= --uid= --uname=
-k|--keep-old-files|--skip-old-files -P|--absolute-names
--volno-file= --warning= --xattrs --xattrs-exclude= --xattrs-include=""")
_TAR_LETTERS_WITH_VALUES = "bCfFgIKNTVX"


def _tar(run: Run) -> None:
    words = _with_dashes(run.args)
    arguments = _TAR.read(words)
    if arguments.has("--help --usage --version"):
        return
    packs = arguments.has("-c")
    unpacks = arguments.has("-x") and not arguments.has("-O --to-command")
    keeps = arguments.has("-k")
    folder = run.path(".")
    for option, value in _TAR.in_sequence(words):
        if option == "-C":  # it holds for the names that follow
            folder = run.path(value, folder)
        elif option in ("", "--add-file", "-T"):
            for name in _listed(run, value) if option == "-T" else [value]:
                if packs:
                    _pack(run, run.path(name, folder), removes=arguments.has("--remove-files"))
                elif unpacks:
                    run.writes(run.path(name, folder), keeps=keeps)
    if unpacks:
        is_renamed = arguments.has("--transform -s -P --one-top-level")
        archive = None if is_renamed else arguments.last("-f")
        strips = arguments.last("--strip-components") or "0"
        with reaching(run, _unpacking(run, archive, strips), keeps=keeps):
            run.writes(folder)
    for archive in arguments.values("-f") if packs or arguments.has("-A") else []:
        if archive != "-":
            run.writes(archive)
    actions = arguments.values("--checkpoint-action")
    commands = [action.removeprefix("exec=") for action in actions if action.startswith("exec=")]
    for code in commands + arguments.values("-F -I --to-command"):
        run.script(code)


def _unpacking(run: Run, archive: str | None, strips: str = "0") -> Reach:
    """Return the reach of unpacking. With no archive to look into, anything may be replaced."""
    if archive in (None, "-") or run.process.machine or not re.fullmatch("[0-9]{1,3}", strips):
        return Reach(archive=UNKNOWN)
    path = run.path(archive or "")
    return Reach(archive=path, strips=int(strips), may_differ=follows_others(run))


def _unpack_here(run: Run, reach: Reach) -> None:
    """Note unpacking into the working folder, which is aimed at no place that a rule guards."""
    with reaching(run, reach):
        may_change(run, ".")


def _with_dashes(args: Sequence[str]) -> Sequence[str]:
    """Rewrite tar's old style, in which each letter of the first word takes its value in turn."""
    if not args or args[0].startswith("-"):
        return args
    rest = iter(args[1:])
    words = []
    for letter in args[0]:
        words += [f"-{letter}", *([next(rest, "")] if letter in _TAR_LETTERS_WITH_VALUES else [])]
    return [*words, *rest]


def _listed(run: Run, file: str) -> list[str]:
    """Return the names in a file that lists them, as far as they are known."""
    text = run.stdin if file == "-" else run.process.content(file)
    return [name for name in text.split("\n") if name and is_known(name)]


def _pack(run: Run, path: str, *, removes: bool, recursive: bool = True) -> None:
    run.reads(path, recursive=recursive)
    if removes:
        run.deletes(path, recursive=recursive)


_ZIP = gnu("""-r|--recurse-paths|-R|--recurse-patterns -m|--move -d|--delete -U|--copy-entries
-x|--exclude=? -i|--include=? -@|--names-stdin -O|--output-file= -b|--temp-path= -n|--suffixes=
-P|--password= -s|--split-size= -t|--from-date= -tt|--before-date= -Z|--compression-method=
-ds|--dot-size= -lf|--logfile-path= -TT|--unzip-command= -UN|--unicode= -sf|--show-files -h|--help
-sc|--show-command -db -dc -dd -dg -du -dv -FS -ic -la -li -ll -MM -nw -sb -sp -sv -ws""")


def _zip(run: Run) -> None:
    arguments = _ZIP.read(run.args)
    if arguments.has("-h -sc -sf --version"):
        return
    # The patterns of -x and -i go on up to the next option.
    lists: dict[str, list[str]] = {"": [], "-x": [], "-i": []}
    current = ""
    for option, value in _ZIP.in_sequence(run.args):
        if option:
            current = option if option in lists and not value else ""
        if value and option in lists:
            lists[option or current].append(value)
    archive, *paths = lists[""] or ["-"]
    paths += _listed(run, "-") if arguments.has("-@") else []
    if lists["-i"]:
        paths = [path + wild(f"/**/{pattern}") for path in paths for pattern in lists["-i"][:64]]
    for path in [] if arguments.has("-d -U") else paths:  # with those, they name its entries
        _pack(run, path, removes=arguments.has("-m"), recursive=arguments.has("-r"))
    if (output := arguments.last("-O") or archive) != "-":
        run.writes(output)


_UNZIP = Options("-d= -P=")


def _unzip(run: Run) -> None:
    arguments = _UNZIP.read(run.args)
    if arguments.has("-c -h -l -p -t -v -z -Z"):
        return
    keeps = arguments.has("-n")
    reach = _unpacking(run, None if arguments.has("-j") else next(iter(arguments.operands), None))
    if folder := arguments.last("-d"):
        with reaching(run, reach, keeps=keeps):
            run.writes(folder)
        run.process.make_folder(folder)
    elif arguments.operands and not keeps:
        _unpack_here(run, reach)
    wanted = run.args[: run.args.index("-x")] if "-x" in run.args else run.args
    for member in _UNZIP.read(wanted).operands[1:]:
        name = posixpath.basename(member) if arguments.has("-j") else member
        run.writes(posixpath.join(folder or "", wild(name)), keeps=True)  # it is in `reach`


def _seven_zip(run: Run) -> None:
    """Follow 7-Zip, whose switches always have their values attached."""
    operands = [word for word in run.args if not word.startswith("-")]
    if len(operands) < 2:
        return
    command, archive, *paths = operands
    if command in ("a", "u"):
        for path in paths or ["."]:
            _pack(run, wild(path), removes="-sdel" in run.args)
    if command in ("a", "d", "rn", "u"):
        run.writes(archive)
    elif command in ("e", "x"):
        keeps = "-aos" in run.args
        reach = _unpacking(run, archive if command == "x" and archive.endswith(".zip") else None)
        folders = [word[2:] for word in run.args if word.startswith("-o")]
        for folder in folders:
            with reaching(run, reach, keeps=keeps):
                run.writes(folder)
            run.process.make_folder(folder)
        if not folders and not keeps and "-so" not in run.args:
            _unpack_here(run, reach)


@dataclass(frozen=True)
class Compressor:
    """A program that turns each file into a compressed one beside it, or back."""

    suffix: str
    options: Options
    keeps: bool = False  # it leaves its input in place, unless it is given --rm
    unpacks: bool = False  # even without -d

    def __call__(self, run: Run) -> str | None:
        arguments = self.options.read(run.args)
        if arguments.has("-h -V --list -t"):
            return None
        files = [file for file in arguments.operands if file != "-"]
        output = arguments.last("-o")
        if run.name.endswith("lz4") and len(files) == 2 and not arguments.has("-m"):
            output = files.pop()
        prints = arguments.has("-c") and not output
        removes = (arguments.has("--rm") or not self.keeps) and not arguments.has("-k")
        unpacks = (self.unpacks or arguments.has("-d")) and not arguments.has("-z")
        suffix, recursive = arguments.last("-S") or self.suffix, arguments.has("-r")
        result = DOWNLOAD if DOWNLOAD in run.stdin else UNKNOWN
        for file in files:
            result = DOWNLOAD if DOWNLOAD in run.reads(file, recursive=recursive) else UNKNOWN
            if not prints:
                beside = posixpath.splitext(file)[0] if unpacks else file + suffix
                run.writes(output or beside, result)
                if unpacks and file.endswith((".tgz", ".tbz", ".tbz2", ".txz")):
                    may_change(run, f"{beside}.tar")
                if removes:  # the contents live on under the other name
                    run.does(Kind.MOVE, file, recursive=recursive)
        if output and not files:
            run.writes(output, result)
        return result


_MODES = """-c|--stdout|--to-stdout -d|--decompress|--uncompress -z|--compress -k|--keep -t|--test
-h|--help -V|--version"""
_GZIP = f"{_MODES} -l|--list -r|--recursive -S|--suffix="
_PIGZ = f"{_GZIP} -A|--alias= -b|--blocksize= -C|--comment= -I|--iterations= -p|--processes="
_XZ = f"""{_MODES} -l|--list -S|--suffix= -F|--format= -C|--check= -T|--threads= --block-size=
-M|--memlimit|--memory= --block-list= --flush-timeout="""
_ZSTD = f"{_MODES} -l|--list --rm -o= -D= -B=? -M=? -T=? --output-dir-flat= --output-dir-mirror="
_BROTLI = f"{_MODES} -j|--rm -o|--output= -S|--suffix= -q|--quality= -w|--lgwin="
# By the name that packs, and the name that unpacks.
_COMPRESSORS = {
    ("brotli", "unbrotli"): Compressor(".br", gnu(_BROTLI), keeps=True),
    ("bzip2", "bunzip2"): Compressor(".bz2", Options(_MODES)),
    ("gzip", "gunzip"): Compressor(".gz", gnu(_GZIP)),
    ("lz4", "unlz4"): Compressor(".lz4", Options(f"{_MODES} -m|--multiple -D= -B=?"), keeps=True),
    ("lzma", "unlzma"): Compressor(".lzma", gnu(_XZ)),
    ("pigz", "unpigz"): Compressor(".gz", Options(_PIGZ)),
    ("xz", "unxz"): Compressor(".xz", gnu(_XZ)),
    ("zstd", "unzstd"): Compressor(".zst", Options(_ZSTD), keeps=True),
}

PROGRAMS: dict[str, Program] = {
    **{name: row for (name, _), row in _COMPRESSORS.items()},
    **{name: replace(row, unpacks=True) for (_, name), row in _COMPRESSORS.items()},
    **dict.fromkeys(["7z", "7za", "7zr", "7zz"], _seven_zip),
    **dict.fromkeys(["bsdtar", "gnutar", "tar"], _tar),
    "unzip": _unzip,
    "zip": _zip,
}
