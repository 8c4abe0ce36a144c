"""Shells, and the files that a call writes and then starts by their paths."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from sigil_hook_cli.guard.model.text import UNKNOWN
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.run import Language, Program, Run, Source
from sigil_hook_cli.guard.programs.wrapping import with_input

STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
OPTION_LETTERS = {"allexport": "a", "errexit": "e", "noexec": "n", "noglob": "f", "nounset": "u"}
_LONG_WITH_VALUE = ("--emulate", "--init-file", "--rcfile")
_FISH = Options(
    """-c|--command= -C|--init-command= -d|--debug= -o|--debug-output= -p|--profile= -f|--features=
    -n|--no-execute -v|--version -h|--help""",
    in_order=True,
    abbreviates=True,
)
_BY_SUFFIX = {".py": "python", ".js": "node", ".mjs": "node", ".ts": "tsx"}


def _shell(run: Run) -> str | None:
    letters, operands = _read_options(run.name, run.args)
    if "n" in letters:
        return None
    language = Language.ZSH if run.name == "zsh" else Language.BASH
    options = "".join(sorted(letters & {"a", "e", "f", "u"}))
    if "c" in letters:
        if not operands:
            return None
        source = Source(language, operands[0], operands[1:] or [run.name], None, options)
        return run.interpret(source)
    if "s" in letters or not operands or operands[0] in STANDARD_INPUT:
        args = [run.name, *(operands if "s" in letters else operands[1:])]
        return with_input(run, "").interpret(Source(language, run.stdin, args, None, options))
    file = operands[0]
    return run.interpret(Source(language, run.reads(file), operands, run.path(file), options))


def _read_options(shell: str, args: Sequence[str]) -> tuple[set[str], list[str]]:
    """Return the options that are on, by Bash's letters, and the operands."""
    letters: set[str] = set()
    words: Iterator[str] = iter(args)
    while (word := next(words, None)) is not None:
        if word in ("-", "--"):
            break
        if not word.startswith(("-", "+")):
            return letters, [word, *words]
        if word in _LONG_WITH_VALUE:
            next(words, "")
        elif word.startswith("--"):
            letters.add("n" if word in ("--help", "--version") else _letter_of(word))
        else:
            if shell == "zsh" and (attached := re.fullmatch(r"(.[^o]*o)(.+)", word)):
                word, words = attached[1], chain([attached[2]], words)
            given = {_letter(shell, letter, words) for letter in word[1:]}
            letters = letters | given if word[0] == "-" else (letters - given) | (given & {"c"})
    return letters, list(words)


def _letter(shell: str, letter: str, words: Iterator[str]) -> str:
    if letter == "o" or (letter == "O" and shell != "zsh"):
        return _letter_of(next(words, ""))
    if shell in ("csh", "tcsh", "zsh"):  # their -f only skips the start-up files
        return {"f": "", "F": "f"}.get(letter, letter)
    return letter


def _letter_of(name: str) -> str:
    return OPTION_LETTERS.get(name.lower().replace("_", "").replace("-", ""), "")


def _fish(run: Run) -> str | None:
    """Follow fish as if it were Bash, which is right for simple commands."""
    arguments = _FISH.read(run.args)
    if arguments.has("-n -v -h"):
        return None
    code = arguments.values("-C -c")
    return _shell(run.with_args(["-c", "\n".join(code)] if code else ["--", *arguments.operands]))


def _made_here(run: Run) -> str:
    """Follow a file that this same call wrote or downloaded. Its path is the first argument."""
    path = run.args[0]
    line = run.process.content(path).partition("\n")[0]
    words = line[2:].split() if line.startswith("#!") else []
    if not words:  # a shell takes it for its own, and a runner goes by its name
        return run.execute([_BY_SUFFIX.get(posixpath.splitext(path)[1], "sh"), *run.args])
    return run.execute([posixpath.basename(words[0]), *words[1:], *run.args])


def _powershell(run: Run) -> None:
    """Note that PowerShell is given code. A script that is already on disk is not read."""
    scripts = [word for word in run.args if word.lower().endswith(".ps1") and " " not in word]
    own = run.args[: run.args.index(scripts[0])] if scripts else run.args
    has_code = any(re.match(r"(?i)--?(c(?!onf|us)|e(?!x|p))", word) for word in own)
    if not scripts:  # Windows PowerShell takes its operands for a command
        has_code = has_code or bool(run.stdin) or any(" " in word for word in own)
        has_code = has_code or any(not word.startswith("-") for word in own[:1])
    if has_code or any(run.reads(script) != UNKNOWN for script in scripts[:1]):
        run.process.trace.problems.append("the guard cannot read PowerShell yet")


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["ash", "bash", "csh", "dash", "ksh", "mksh", "sh", "tcsh", "zsh"], _shell),
    **dict.fromkeys(["powershell", "pwsh"], _powershell),
    "#!": _made_here,
    "fish": _fish,
}
