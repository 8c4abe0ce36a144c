"""Programs that read files and print them, filter them or edit them in place."""

import base64
import binascii
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import DOWNLOAD, SOME, UNKNOWN, Rough, is_known
from sigil_hook_cli.guard.programs.arguments import Arguments, split
from sigil_hook_cli.guard.programs.run import Program, Run


@dataclass(frozen=True)
class Reader:
    takes_value: str = ""
    passes: bool = False  # what it prints is its input, or lines of it
    script: str = ""  # its first operand is a program, unless one of these options gives that
    writes: str = ""  # options that name an output file
    reads: str = ""  # options that name an input file
    in_place: str = ""  # options that make it rewrite its files

    def __call__(self, run: Run) -> str | None:
        valued = f"{self.takes_value} {self.script} {self.writes} {self.reads}"
        arguments = split(run.args, valued)
        files = arguments.operands
        if arguments.has(self.in_place):
            files = list(filter(None, files))  # BSD's `sed -i ''`
        if self.script and not arguments.has(self.script):
            files = files[1:]
        if arguments.has(self.in_place):
            for file in files:
                run.writes(file)
            return ""
        for file in arguments.values(self.reads):
            run.reads(file)
        text = input_of(run, files)
        output = text if self.passes else DOWNLOAD if DOWNLOAD in text else UNKNOWN
        for file in arguments.values(self.writes):
            run.writes(file, output)
        return Rough(output)


def input_of(run: Run, files: Sequence[str]) -> str:
    stdin = ("-", "/dev/stdin")
    return "".join(run.stdin if file in stdin else run.reads(file) for file in files or "-")


def some_of(names: str) -> str:
    """A list of paths after a filter: no longer every name that a bare wildcard stands for."""
    names = re.sub(r"\*\*$", f"**/*{SOME}", names, flags=re.MULTILINE)
    return re.sub(r"(?<![^/\n])\*$", f"*{SOME}", names, flags=re.MULTILINE)


def _grep(run: Run) -> str | None:
    valued = "-e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir --max-count"
    valued += " --after-context --before-context --context"
    is_grep = run.name.endswith("grep")
    if not is_grep:
        valued += " -g -t -T -j -M -r --glob --iglob --type --type-not --replace"
        valued += " --color --max-columns --max-depth --max-filesize --sort --threads"
    arguments = split(run.args, valued)
    has_pattern = arguments.has("-e -f --regexp --file --files")
    places = arguments.operands if has_pattern else arguments.operands[1:]
    is_recursive = arguments.has("-r -R --recursive") if is_grep else bool(places or not run.stdin)
    if arguments.has("-l -L --files-with-matches --files-without-match --files"):
        below = "/**" if is_recursive else ""
        return some_of("".join(f"{place}{below}\n" for place in places or ["."]))
    if arguments.has("-q -c --quiet --silent --count"):
        return SOME
    if is_recursive:
        _search(run, places or ["."], arguments)
        return None
    text = input_of(run, places)
    return text if arguments.has("-v --invert-match") else some_of(text)


def _search(run: Run, places: list[str], arguments: Arguments) -> None:
    for place in places:
        run.does(Kind.SEARCH, place, recursive=True)
        for name in arguments.values("--include -g --glob --iglob"):
            if not name.startswith("!"):
                run.does(Kind.SEARCH, f"{place}/**/{name.removeprefix('**/')}")


def _awk(run: Run) -> str | None:
    for code in re.findall(r'\bsystem\("([^"\\]*+)"\)', " ".join(run.args)):
        run.script(code)
    is_in_place = "inplace" in run.args
    words = [word for word in run.args if not re.match(r"\w+=|inplace$|-i$", word)]
    reader = Reader("-F", script="-f --file", in_place="-i")
    return reader(run.with_args(["-i"] * is_in_place + words))


def _query(run: Run) -> str | None:
    """jq and yq. A filter such as `.spec.env` is not a file."""
    words = list(run.args[run.args[:1] in (["e"], ["ea"], ["eval"], ["eval-all"]) :])
    for at, word in enumerate(words[:-2]):
        if word in ("--arg", "--argjson"):  # a name follows, and then a value
            words[at + 1] = "--indent"
    reader = Reader("--indent -I -o -p", script="-f --from-file", in_place="-i --inplace")
    return reader(run.with_args(words))


def _base64(run: Run) -> str | None:
    arguments = split(run.args, "-i -o -w --input --output --wrap")
    text = input_of(run, arguments.operands + arguments.values("-i --input"))
    if not arguments.has("-d -D --decode") or not is_known(text):
        return DOWNLOAD if DOWNLOAD in text else None
    try:
        return base64.b64decode(text).decode(errors="replace")
    except (binascii.Error, ValueError):
        return None


def _tee(run: Run) -> str:
    for file in split(run.args).operands:
        run.writes(file, run.stdin or UNKNOWN)
    return run.stdin


def _diff(run: Run) -> None:
    arguments = split(run.args, "-x -I -U -C --exclude --label")
    for file in [] if arguments.has("-q --brief") else arguments.operands:
        run.does(Kind.SEARCH, file, recursive=arguments.has("-r"))


def _editor(run: Run) -> None:
    for file in split(run.args, "-c -u").operands:
        if not file.startswith("+"):
            run.reads(file)
            run.writes(file)


def _openssl(run: Run) -> None:
    """It prints a key only when asked for the key itself."""
    is_public = any(word in ("-noout", "-pubout") for word in run.args) and "-text" not in run.args
    for option, value in zip(run.args, run.args[1:], strict=False):
        if option == "-in" and not is_public and run.args[0] not in ("x509", "req", "crl"):
            run.reads(value)
        elif option in ("-out", "-keyout"):
            run.writes(value)


_PRINTERS = """bzcat column comm envsubst expand fmt fold gunzip hexdump hexyl iconv join json
less lolcat more most nl od paste pbcopy pr pygmentize rev strings view xclip xsel xxd xzcat
zcat zless"""

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(_PRINTERS.split(), Reader()),
    **dict.fromkeys(["bat", "batcat", "cat", "shuf", "tac", "uniq"], Reader(passes=True)),
    **dict.fromkeys(["head", "tail"], Reader("-c -n --bytes --lines", passes=True)),
    **dict.fromkeys(["ack", "ag", "egrep", "fgrep", "grep", "rg", "zgrep"], _grep),
    **dict.fromkeys(["awk", "gawk", "mawk"], _awk),
    **dict.fromkeys(["gsed", "sed"], Reader(script="-e -f --expression", in_place="-i --in-place")),
    **dict.fromkeys(["base32", "base64"], _base64),
    **dict.fromkeys(["colordiff", "diff", "sdiff"], _diff),
    **dict.fromkeys(["code", "ed", "emacs", "ex", "nano", "nvim", "vi", "vim"], _editor),
    **dict.fromkeys(["sponge", "tee"], _tee),
    **dict.fromkeys(["gojq", "jq", "yq"], _query),
    "cut": Reader("-b -c -d -f"),
    "openssl": _openssl,
    "sort": Reader("-k -S -t -T", passes=True, writes="-o --output"),
    "tr": lambda run: run.stdin,
}
