"""Programs that run text. A string or a here-document is code only when one of these gets it."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sigil_hook_cli.guard.model.budget import Unreadable
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN
from sigil_hook_cli.guard.programs.run import Language, Program, Run, Source
from sigil_hook_cli.guard.programs.verbs import split

_STDIN = ("-", "/dev/stdin", "/dev/fd/0")
_SHEBANG = re.compile(r"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]+)?)?(\S+)")
_MODULE = re.compile(r"(?:-[WX]\0[^\0]*\0|-[^c\0]+\0)*?-[BEIOPqsSu]*m\0?([\w-]*)")
_PROJECT_SCRIPTS = ("manage.py", "artisan")  # they have rows of their own


def _shell(run: Run) -> str:
    words = ["-" + word[1:] if word.startswith("+") else word for word in run.args]
    arguments = split(words, "-o -O --rcfile --init-file", in_order=True)
    operands = run.args[len(words) - len(arguments.operands) :]
    if arguments.has("-n --version --help"):
        return UNKNOWN
    if arguments.has("-c"):
        return run.script(operands[0], operands[1:]) if operands else ""
    if arguments.has("-s") or not operands or operands[0] in _STDIN:
        return run.script(run.stdin, [run.name, *operands])
    return run.script(run.reads(operands[0]), operands)


def _with_shell(run: Run) -> str:
    """`su -c`, `script -c`: shell text in an option, or else on the input."""
    code = split(run.args, "-c -s --command --shell").values("-c --command")
    return run.script(code[-1] if code else run.stdin)


def _made_here(run: Run) -> str:
    """A file that this same command wrote or downloaded, started by its path."""
    shebang = _SHEBANG.match(run.process.content(run.args[0]))
    usual = "python" if run.args[0].endswith(".py") else "sh"  # as `uv run` takes it
    return run.execute([shebang[1] if shebang else usual, *run.args])


def _other_language(run: Run) -> None:
    """Its code is not read, but a download is still a download."""
    script, *_ = split(run.args).operands or ["-"]
    if (run.stdin if script in _STDIN else run.process.content(script)).startswith(DOWNLOAD):
        run.does(Kind.RUN_DOWNLOAD, run.name)


def _powershell(run: Run) -> None:
    if run.stdin or any(re.match("-[ce]", word, re.IGNORECASE) for word in run.args):
        raise Unreadable("the guard cannot read PowerShell yet")


@dataclass(frozen=True)
class Interpreter:
    language: str
    code: str  # the options that carry the program
    takes_value: str = ""

    def __call__(self, run: Run) -> str | None:
        if self.language == "python" and (module := _MODULE.match("\0".join(run.args[:6]))):
            return run.execute([module[1], *run.args[module[0].count("\0") + 1 :]])
        valued = f"{self.code} {self.takes_value}"
        # The suffix in "-i.bak" is no cluster of options, and Node's "-pe" is one option.
        words = [re.sub(r"^(-\w*i)\.\w+$", r"\1", word) for word in run.args]
        if self.language == "javascript":
            words = ["-e" if word == "-pe" else word for word in words]
        arguments = split(words, valued, in_order=True)
        operands = arguments.operands
        if self.language == "javascript" and operands[:1] in (["eval"], ["run"]):
            verb, *operands = operands
            operands = split(operands, in_order=True).operands
            if verb == "eval":
                return self.scan(run, " ".join(operands[:1]), operands[1:])
        if code := arguments.values(self.code):
            if self.language in ("perl", "ruby") and arguments.has("-n -p"):
                _filter_files(run, operands, in_place=arguments.has("-i"))
            return self.scan(run, "\n".join(code), operands)
        if arguments.has("--version --help -V --check"):
            return None
        if not operands or operands[0] in _STDIN:
            return self.scan(run, run.stdin, operands[1:])
        if posixpath.basename(operands[0]) in _PROJECT_SCRIPTS or "sigil-hook" in operands[0]:
            return run.execute(operands)
        if operands[0].startswith(("http://", "https://")):
            return self.scan(run, DOWNLOAD, operands[1:])
        return self.scan(run, run.reads(operands[0]), operands[1:])

    def scan(self, run: Run, code: str, argv: Sequence[str]) -> str | None:
        return run.interpret(Source(Language(self.language), code, ["-c", *argv]))


def _filter_files(run: Run, files: Sequence[str], *, in_place: bool) -> None:
    for file in files:
        run.does(Kind.WRITE if in_place else Kind.READ, file)


_NODE = Interpreter("javascript", "-e -p --eval --print", "-r --import --input-type --require")
_PYTHON = Interpreter("python", "-c", "-W -X")

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["ash", "bash", "csh", "dash", "fish", "ksh", "sh", "tcsh", "zsh"], _shell),
    **dict.fromkeys(["bun", "deno", "node", "nodejs", "ts-node", "tsx"], _NODE),
    **dict.fromkeys(["ipython", "py", "pypy", "python"], _PYTHON),
    **dict.fromkeys(["powershell", "pwsh"], _powershell),
    **dict.fromkeys(["script", "su"], _with_shell),
    **dict.fromkeys(["julia", "lua", "nu", "osascript", "rscript", "tclsh"], _other_language),
    "#!": _made_here,
    "perl": Interpreter("perl", "-e -E", "-I -M"),
    "php": Interpreter("php", "-r", "-d"),
    "ruby": Interpreter("ruby", "-e", "-I -r"),
}
