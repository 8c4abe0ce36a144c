"""sed, awk, jq and yq: programs whose first operand is a script, and whose others are files."""

import re
from collections.abc import Iterator

from sigil_hook_cli.guard.model.text import DOWNLOAD, Rough, is_known, plain
from sigil_hook_cli.guard.programs.arguments import Options, gnu
from sigil_hook_cli.guard.programs.filters import input_of, made_from
from sigil_hook_cli.guard.programs.reach import may_change
from sigil_hook_cli.guard.programs.run import Program, Run

# The suffix after BSD's -i is a word of its own. -l takes a number only in GNU's.
_SED = gnu("-e|--expression= -f|--file= -i|--in-place=? -I= --line-length= --follow-symlinks")
_SED_ADDRESS = r"(?:[\s\d$,~+!;{}]|/(?:\\.|[^\\/\n])*+/[IM]*)*+"
_SED_PART = r"(?:\\.|(?!(?P=mark))[^\\])*+(?P=mark)"
_SED_COMMAND = (
    rf"(?s){_SED_ADDRESS}(?:(?P<edit>[sy])(?P<mark>[^\\\n]){_SED_PART}{_SED_PART}[\dgiImMpe]*"
    r"|(?P<letter>[aciwWrRe#])[ \t]*(?P<text>[^\n]*)|(?P<other>[^/\\sy])[^;\n}]*)"
)
_SED_KEEPS_LINES = frozenset("dpqQ")


def _sed(run: Run) -> str | None:
    if _SED.asks_for_help(run.args):
        return None
    arguments = _SED.read(run.args)
    files, scripts = arguments.operands, arguments.values("-e")
    scripts += [run.process.content(file) for file in arguments.values("-f")]
    # No script starts with a dot, so that word is a suffix too.
    if arguments.has("-i") and files and (not files[0] or (not scripts and files[0][0] == ".")):
        files = files[1:]
    if not scripts:
        scripts, files = files[:1], files[1:]
    letters = set()
    for letter, text in _sed_commands(plain("\n".join(scripts))):
        letters.add(letter)
        if letter in ("w", "W"):
            run.writes(text)
        elif letter in ("r", "R"):
            run.reads(text)
        elif letter == "e" and text:
            run.script(text)
    if arguments.has("-i -I"):
        for file in files:
            run.writes(file)
            if suffix := arguments.last("-i -I"):  # the backup replaces an earlier one
                may_change(run, file + suffix)
        return ""
    text = input_of(run, files)
    return Rough(text) if letters <= _SED_KEEPS_LINES else made_from(text)


def _sed_commands(script: str) -> Iterator[tuple[str, str]]:
    """Yield the letter of each command, and its file or text. What is not understood is "?"."""
    command, at = re.compile(_SED_COMMAND), 0
    while found := command.match(script, at):
        yield found["edit"] or found["letter"] or found["other"], found["text"] or ""
        at = found.end()
    if script[at:].strip("; }\n"):
        yield "?", ""


_AWK = Options(
    """-f|--file|-E|--exec= -e|--source= -F|--field-separator= -v|--assign= -i|--include=
    -l|--load= -W= -d=? -D=? -L=? -o=? -p=? -V|--version""",
    in_order=True,
    abbreviates=True,
)
_AWK_STRING = r'"((?:[^"\\\n]|\\.){0,2000}+)"'


def _awk(run: Run) -> str | None:
    arguments = _AWK.read(run.args)
    if arguments.has("--help --version"):
        return None
    operands, programs = arguments.operands, arguments.values("-e")
    programs += [run.process.content(file) for file in arguments.values("-f")]
    if not programs:
        programs, operands = operands[:1], operands[1:]
    _follow_awk(run, plain("\n".join(programs)))
    files = [word for word in operands if not re.match(r"[A-Za-z_]\w*=", word)]
    if any(library.startswith("inplace") for library in arguments.values("-i")):
        for file in files:
            run.writes(file)
        return None
    return made_from(input_of(run, files))


def _follow_awk(run: Run, program: str) -> None:
    """Note the commands and files that an awk program names in full, as one string."""
    if '"' not in program and "FILENAME" not in program:
        return
    end = r"(?=\s*(?:[;})]|$))"
    commands = re.findall(rf"(?m)(?:\bsystem\s?\(\s?|(?<!\|)\|\s?){_AWK_STRING}{end}", program)
    commands += re.findall(rf"(?<![\w\\]){_AWK_STRING}\s?\|\s?getline\b", program)
    for code in commands:
        if code.strip() and is_known(code) and code.count("'") % 2 == 0:
            run.script(re.sub(r'\\(["\\])', r"\1", code))
    for file in re.findall(rf"\bgetline(?: \w+)?\s?<\s?{_AWK_STRING}", program):
        run.reads(file)
    printing = rf"(?m)\bprintf?\b[^;{{}}\n]{{0,200}}(?<!>)(>>?)\s?{_AWK_STRING}{end}"
    for operator, file in re.findall(printing, program):
        run.writes(file, keeps=operator == ">>")
    if re.search(r"\bprintf?\b[^;{}\n]{0,200}[^>]>\s?FILENAME\b", program):
        may_change(run, ".")


_JQ_VALUES = "--arg== --argjson== --rawfile|--slurpfile|--argfile== --indent= -L|--library-path="
_JQ = Options(f"{_JQ_VALUES} -h|--help -V|--version")
# One yq is written in Go. The other wraps jq, and takes its options too.
_YQ = Options(f"""{_JQ_VALUES} -i|--inplace|--in-place -n|--null-input --expression|--from-file=
-I= -o|--output-format= -p|--input-format= --front-matter= --split-exp= --split-exp-file=
--csv-separator= --lua-prefix= --lua-suffix= --properties-separator= --shell-key-separator=
--xml-attribute-prefix= --xml-content-name= --xml-directive-name= --xml-proc-inst-prefix=
-w|--width= -h|--help -V|--version""")


def _jq(run: Run) -> str | None:
    arguments = _JQ.read(run.args)
    if arguments.has("-h -V"):
        return None
    operands = []
    for option, value in _JQ.in_sequence(run.args):
        if option in ("--args", "--jsonargs"):  # the operands after it are values
            break
        operands += [] if option else [value]
    texts = [run.reads(file) for file in arguments.values("--rawfile")]
    texts.append(input_of(run, operands[1:]))
    return DOWNLOAD if any(DOWNLOAD in text for text in texts) else None


def _yq(run: Run) -> str | None:
    arguments = _YQ.read(run.args)
    if arguments.has("-h -V"):
        return None
    files = arguments.operands
    if files and files[0] in ("e", "ea", "eval", "eval-all"):
        files = files[1:]
    # The expression may be left out, as in `yq config.yml`.
    is_only_input = len(files) == 1 and not run.stdin and not arguments.has("-n")
    if files and not (arguments.has("--expression") or is_only_input or files[0].startswith("/")):
        files = files[1:]
    for file in arguments.values("--rawfile"):
        run.reads(file)
    if arguments.has("-i"):
        for file in files:
            run.writes(file)
        return ""
    return made_from(input_of(run, files))


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["awk", "gawk", "mawk", "nawk"], _awk),
    **dict.fromkeys(["gojq", "jaq", "jq"], _jq),
    "sed": _sed,
    "yq": _yq,
}
