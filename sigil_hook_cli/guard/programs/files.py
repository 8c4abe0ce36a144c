"""Programs that create, change or delete the files that they are given."""

import posixpath
import re
from dataclasses import dataclass

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import Rough, is_known, plain, wild
from sigil_hook_cli.guard.programs.arguments import Arguments, Options, gnu
from sigil_hook_cli.guard.programs.reach import may_change, remove_empty
from sigil_hook_cli.guard.programs.run import Program, Run, both


@dataclass(frozen=True)
class Touches:
    """A program that does one thing to each operand."""

    kind: Kind
    options: Options
    recursive: str = ""  # the options that make it so, or "always"
    skips: int = 0  # operands that come before the files
    unless: str = ""  # options with which it only rehearses
    keeps: bool = False  # it destroys nothing

    def __call__(self, run: Run) -> str | None:
        arguments = self.options.read(run.args)
        if self.options.asks_for_help(run.args) or arguments.has(self.unless):
            return None
        is_recursive = self.recursive == "always" or arguments.has(self.recursive)
        for path in arguments.operands[self.skips :]:
            run.process.note(self.kind, path, is_recursive, keeps=self.keeps)
        return silent_unless_verbose(arguments)


def silent_unless_verbose(arguments: Arguments) -> str | None:
    """Return the output of a program that says nothing unless it is asked to."""
    return None if arguments.has("-v --verbose --changes") else ""


_PERMISSIONS = gnu("-R|--recursive -v|--verbose -c|--changes --reference= --from=")
# In `chmod -x file` the mode looks like an option. The capitals change an access list on macOS.
_IN_PLACE_OF_A_MODE = "--reference -r -w -x -X -s -t -u -g -o -a -0 -1 -2 -3 -4 -5 -6 -7 -E -I -N"


def _change_permissions(run: Run) -> str | None:
    stand_ins = _IN_PLACE_OF_A_MODE if run.name == "chmod" else "--reference"
    skips = 0 if _PERMISSIONS.read(run.args).has(stand_ins) else 1
    return Touches(Kind.PERMIT, _PERMISSIONS, "-R", skips)(run)


_CHATTR = Touches(Kind.PERMIT, Options("-v= -p="), "-R")


def _change_attributes(run: Run) -> str | None:
    return _CHATTR(run.with_args([word for word in run.args if not word.startswith(("+", "="))]))


_MKDIR = gnu("-m|--mode= -p|--parents -v|--verbose")


def _make_folders(run: Run) -> str | None:
    if _MKDIR.asks_for_help(run.args):
        return None
    arguments = _MKDIR.read(run.args)
    for folder in arguments.operands:
        run.writes(folder, keeps=True)
        if arguments.has("-p") or run.process.is_folder(posixpath.dirname(run.path(folder))):
            run.process.make_folder(folder)
    return silent_unless_verbose(arguments)


@dataclass(frozen=True)
class DeletesMatches:
    """A program that expands patterns itself, and deletes what they match with all below it."""

    options: Options
    unless: str = ""  # options with which it only rehearses
    literal: str = ""  # options with which a pattern is only a name

    def __call__(self, run: Run) -> None:
        arguments = self.options.read(run.args)
        if arguments.has(f"--help --version {self.unless}"):
            return
        for pattern in arguments.operands:
            if arguments.has(self.literal):
                run.deletes(pattern, recursive=True)
            elif not pattern.startswith("!"):
                run.deletes(wild(pattern), recursive=True)


def _dd(run: Run) -> str | None:
    if run.args[:1] and run.args[0] in ("--help", "--version"):
        return None
    operands = [word.partition("=")[::2] for word in run.args]
    inputs = [value for name, value in operands if name == "if"]
    outputs = [value for name, value in operands if name == "of"]
    content = run.reads(inputs[-1]) if inputs else run.stdin
    flags = {flag for name, value in operands if name != "of" for flag in value.split(",")}
    for file in outputs:
        run.writes(file, content, keeps={"append", "notrunc"} <= flags or "excl" in flags)
    return "" if outputs else Rough(content)


_PATCH = gnu("""-B|--prefix= -d|--directory= -D|--ifdef= -F|--fuzz= -g|--get= -i|--input=
-o|--output= -p|--strip= -r|--reject-file= -V|--version-control= -x|--debug= -Y|--basename-prefix=
-z|--suffix= --quoting-style= --read-only= --reject-format= --dry-run|-C|--check --version""")


def _patch(run: Run) -> None:
    arguments = _PATCH.read(run.args)
    if arguments.has("--dry-run --help --version"):
        return
    # A second operand is the patch itself.
    for file in (arguments.values("-o") or arguments.operands[:1]) + arguments.values("-r"):
        if file != "-":
            run.writes(posixpath.join(*arguments.values("-d"), file))
    if not arguments.operands and not arguments.has("-o"):
        there = run.within(arguments.last("-d"))
        text = run.process.content(arguments.last("-i") or "") if arguments.has("-i") else run.stdin
        for file in _patched(text, arguments.last("-p")):
            may_change(there, file)


def _patched(diff: str, strips: str | None) -> list[str]:
    """Return the files that a diff names, or the whole folder if they are not known."""
    names = re.findall(r"(?m)^(?:---|\+\+\+|\*\*\*) ([^\t\n]+)", plain(diff))
    if not names or not is_known(diff) or '"' in "".join(names) or "\nrename from " in diff:
        return ["."]
    count = int(strips) if strips and re.fullmatch("[0-9]{1,3}", strips) else -1
    return [name.split("/", count)[-1] for name in names if name != "/dev/null"]


_RMDIR = gnu("-p|--parents -v|--verbose")


def _remove_folders(run: Run) -> str | None:
    """Follow `rmdir`. It takes only empty folders, which no rule needs to guard."""
    if _RMDIR.asks_for_help(run.args):
        return None
    arguments = _RMDIR.read(run.args)
    for folder in arguments.operands:
        remove_empty(run, folder, with_parents=arguments.has("-p"))
    return silent_unless_verbose(arguments)


_RM = gnu("-r|-R|--recursive -v|--verbose")
_SHRED = gnu("-n|--iterations= -s|--size= --random-source=")
_SETFACL = gnu("""-m|--modify= -M|--modify-file= -x|--remove= -X|--remove-file= --set= --set-file=
--restore= -R|--recursive --test""")

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["rm", "srm"], Touches(Kind.DELETE, _RM, "-r")),
    **dict.fromkeys(["chflags", "chgrp", "chmod", "chown"], _change_permissions),
    **dict.fromkeys(["dc3dd", "dcfldd", "dd"], _dd),
    **dict.fromkeys(["trash", "trash-cli"], DeletesMatches(Options())),
    "chattr": _change_attributes,
    "del-cli": DeletesMatches(Options("-d|--dry-run --cwd="), unless="-d"),
    "mkdir": _make_folders,
    "patch": _patch,
    # Before version 4 it expanded patterns without being asked.
    "rimraf": DeletesMatches(Options("-G|--no-glob"), unless="-h", literal="-G"),
    "rmdir": _remove_folders,
    "setfacl": Touches(Kind.PERMIT, _SETFACL, "-R", unless="--test"),
    # The contents are lost whether or not the name is removed too.
    "shred": both(Touches(Kind.WRITE, _SHRED), Touches(Kind.DELETE, _SHRED)),
    "touch": Touches(Kind.WRITE, gnu("-A= -d|--date= -r|--reference= -t= --time="), keeps=True),
    "trash-put": Touches(Kind.DELETE, gnu("--trash-dir="), "always", unless="-h"),
    "truncate": Touches(Kind.WRITE, gnu("-r|--reference= -s|--size=")),
    "unlink": Touches(Kind.DELETE, Options()),
}
