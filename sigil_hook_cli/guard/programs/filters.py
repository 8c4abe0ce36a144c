"""Programs that read files and print them, filter them or open them for editing."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.listed import lists_in
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN, Rough, is_exact, unmarked
from sigil_hook_cli.guard.programs.arguments import Options, gnu
from sigil_hook_cli.guard.programs.run import Program, Run

_STDIN = ("-", "/dev/stdin", "/dev/fd/0")


def input_of(run: Run, files: Sequence[str]) -> str:
    """Note that `files` are read, and return their contents. With none, return standard input."""
    return "".join(run.stdin if file in _STDIN else run.reads(file) for file in files or "-")


def made_from(text: str) -> str:
    """Return what stands for output that is computed from `text`. A download stays one."""
    return DOWNLOAD if DOWNLOAD in text else Rough(lists_in(text)) or UNKNOWN


@dataclass(frozen=True)
class Prints:
    """A program that prints what is in the files that it is given, or in its input."""

    options: Options
    passes: bool = False  # what it prints is its input, or lines of it
    writes: str = ""  # options that name an output file
    has_output_operand: bool = False  # a second operand names the output file

    def __call__(self, run: Run) -> str | None:
        if self.options.asks_for_help(run.args):
            return None
        arguments = self.options.read(run.args)
        files, outputs = arguments.operands, arguments.values(self.writes)
        if self.has_output_operand:
            files, outputs = files[:1], files[1:2]
        text = input_of(run, files)
        result = text if self.passes else made_from(text)
        for file in outputs:
            if file != "-":
                run.writes(file, result)
        return Rough(result)


_LINES = Prints(Options(), passes=True)


def _cat(run: Run) -> str | None:
    # A file may have been changed by a program that is not known, but the input is as it was.
    return run.stdin if not run.args else _LINES(run)


_SHUF = gnu("-e|--echo -i|--input-range= -n|--head-count= -o|--output= --random-source=")


def _shuf(run: Run) -> str | None:
    arguments = _SHUF.read(run.args)
    if not arguments.has("-e -i"):
        return Prints(_SHUF, passes=True, writes="-o")(run)
    for file in arguments.values("-o"):
        run.writes(file)
    return Rough("".join(f"{word}\n" for word in arguments.operands)) or None


# The file after BSD's -i is read as an operand, since in GNU's the option is a switch.
_BASE64 = gnu("-d|-D|--decode -w|--wrap= -b|--break= --input= -o|--output=")


def _base64(run: Run) -> str | None:
    if _BASE64.asks_for_help(run.args):
        return None
    arguments = _BASE64.read(run.args)
    text = input_of(run, arguments.operands + arguments.values("--input"))
    result = _decoded(run.name, text) if arguments.has("-d") else made_from(text)
    if (file := arguments.last("-o")) and file != "-":
        run.writes(file, result)
        return ""
    return Rough(result)


def _decoded(program: str, text: str) -> str:
    if not is_exact(text):
        return made_from(text)
    decode = base64.b32decode if program == "base32" else base64.b64decode
    try:
        return unmarked(decode("".join(text.split())).decode(errors="replace"))
    except ValueError:
        return UNKNOWN


_TEE = gnu("-a|--append")


def _tee(run: Run) -> str | None:
    if _TEE.asks_for_help(run.args):
        return None
    arguments = _TEE.read(run.args)
    for file in arguments.operands:
        run.writes(file, keeps=arguments.has("-a"))
        run.process.remember(run.path(file), run.stdin or UNKNOWN, appends=arguments.has("-a"))
    return "" if run.name == "sponge" and arguments.operands else run.stdin


_DIFF = gnu("""-q|--brief -r|--recursive -C= -U= -D|--ifdef= -F|--show-function-line= -L|--label=
-I|--ignore-matching-lines= -S|--starting-file= -W|--width= -x|--exclude= -X|--exclude-from=
--from-file= --to-file= --horizon-lines= --line-format= --palette= --tabsize=""")
_SDIFF = gnu("-o|--output= -I|--ignore-matching-lines= -w|--width= --diff-program= --tabsize=")


def _diff(run: Run) -> None:
    arguments = (_SDIFF if run.name == "sdiff" else _DIFF).read(run.args)
    if arguments.has("-q --help --version"):
        return
    for file in arguments.operands + arguments.values("--from-file --to-file"):
        run.does(Kind.SEARCH, file, recursive=arguments.has("-r"))
    for file in arguments.values("--output"):
        run.writes(file)


@dataclass(frozen=True)
class Editor:
    """A program that shows each file, and may change it."""

    options: Options

    def __call__(self, run: Run) -> None:
        if self.options.asks_for_help(run.args):
            return
        for file in self.options.read(run.args).operands:
            if not file.startswith("+"):
                run.reads(file)
                run.writes(file)


_OPENSSL = Options("-in= -out= -keyout= -noout -pubout -pubin -text -help", clusters=False)


def _openssl(run: Run) -> None:
    """Follow `openssl`, which prints a key only when it is asked for the key itself."""
    arguments = _OPENSSL.read(run.args)
    if arguments.has("-help"):
        return
    is_public = arguments.has("-noout -pubout") and not arguments.has("-text")
    is_public |= arguments.has("-pubin") or arguments.operands[:1] in (["crl"], ["req"], ["x509"])
    for file in [] if is_public else arguments.values("-in"):
        run.reads(file)
    for file in arguments.values("-out -keyout"):
        run.writes(file)


_COLUMN = gnu("""-c|--output-width= -o|--output-separator= -s|--separator= -t|--table
-N|--table-columns= -l|--table-columns-limit= -R|--table-right= -T|--table-truncate=
-E|--table-noextreme= -W|--table-wrap= -H|--table-hide= -O|--table-order=""")
_CUT = gnu("-b|--bytes= -c|--characters= -d|--delimiter= -f|--fields= --output-delimiter=")
_ENDS = gnu("-b= -c|--bytes= -n|--lines= -s|--sleep-interval= --max-unchanged-stats= --pid=")
_NL = gnu("""-b|--body-numbering= -d|--section-delimiter= -f|--footer-numbering=
-h|--header-numbering= -i|--line-increment= -l|--join-blank-lines= -n|--number-format=
-s|--number-separator= -v|--starting-line-number= -w|--number-width=""")
_PAGER = Options("-p|--pattern= -P|--prompt= -t|--tag= -o|-O|--log-file|--LOG-FILE=")
_SORT = gnu("""-k|--key= -o|--output= -S|--buffer-size= -t|--field-separator= --batch-size=
-T|--temporary-directory= --compress-program= --files0-from= --parallel= --random-source=
--sort=""")
_UNIQ = gnu("-f|--skip-fields= -s|--skip-chars= -w|--check-chars=")
_XXD = Options("-c|-cols= -g|-groupsize= -l|-len= -n|-name= -o= -s|-seek= -R= -ps", clusters=False)
_BAT = Options("-l|--language= -r|--line-range= -H|--highlight-line= --file-name= --theme=")
_VIM = Options("-c= --cmd= -i= -S= -t= -T= -u= -U= -w= -W= --servername= --startuptime=")
# None of their options takes a value that could be mistaken for a secret's name.
_PRINTERS = """bzcat comm expand fmt fold gzcat hexdump hexyl json lolcat lz4cat od pr rev strings
unexpand view xclip xzcat zcat zless zmore zstdcat"""

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(_PRINTERS.split(), Prints(Options())),
    **dict.fromkeys(["base32", "base64"], _base64),
    **dict.fromkeys(["bat", "batcat"], Prints(_BAT, passes=True)),
    **dict.fromkeys(["code", "emacs", "nano"], Editor(Options())),
    **dict.fromkeys(["colordiff", "diff", "sdiff"], _diff),
    **dict.fromkeys(["ex", "nvim", "vi", "vim"], Editor(_VIM)),
    **dict.fromkeys(["head", "tail"], Prints(_ENDS, passes=True)),
    **dict.fromkeys(["less", "more", "most"], Prints(_PAGER, writes="-o")),
    **dict.fromkeys(["sponge", "tee"], _tee),
    "cat": _cat,
    "column": Prints(_COLUMN),
    "cut": Prints(_CUT),
    "ed": Editor(gnu("-p|--prompt=")),
    "iconv": Prints(gnu("-f|--from-code= -t|--to-code= -o|--output="), writes="-o"),
    "join": Prints(Options("-1= -2= -a= -e= -j= -o= -t= -v=")),
    "nl": Prints(_NL),
    "openssl": _openssl,
    "paste": Prints(gnu("-d|--delimiters=")),
    "pygmentize": Prints(Options("-f= -F= -l= -o= -O= -P="), writes="-o"),
    "shuf": _shuf,
    "sort": Prints(_SORT, passes=True, writes="-o"),
    "tac": Prints(gnu("-s|--separator="), passes=True),
    "tr": lambda run: Rough(run.stdin),
    "uniq": Prints(_UNIQ, passes=True, has_output_operand=True),
    "xxd": Prints(_XXD, has_output_operand=True),
}
