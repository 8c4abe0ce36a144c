"""Interpreters. A string or a here-document is code only when one of these gets it."""

import posixpath
import re
from collections.abc import Sequence

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.reach import may_change
from sigil_hook_cli.guard.programs.run import Language, Program, Run, Source
from sigil_hook_cli.guard.programs.runners import run_installed
from sigil_hook_cli.guard.programs.shells import STANDARD_INPUT
from sigil_hook_cli.guard.programs.wrapping import read_until, with_input

# Scripts that have rows of their own, and are often handed to their interpreter.
_HAS_ROW = r"(?:.*/)?(?:manage\.py|artisan|rails|rake|pip[\d.]*|sigil-hook|\.bin/[^/]+)"
_OUR_MODULE = r"(?:.*/)?sigil_hook_cli(?:[./](?:__main__|launcher)(?:\.py)?)?/?"
_PROGRAM_OF_MODULE = {"awscli": "aws", "django": "django-admin"}
_MODULES_OF_OTHER_MEANING = ("code", "http")

_PYTHON = Options("-c= -m= -W= -X= --check-hash-based-pycs= -V|--version -h|--help", in_order=True)
_NODE_OPTIONS = """-e|--eval= -p|--print -r|--require= --import= --input-type= -C|--conditions=
    --loader|--experimental-loader= --env-file= --env-file-if-exists= --title= --disable-warning=
    --unhandled-rejections= --watch-path= --inspect-port= --dns-result-order= --redirect-warnings=
    --experimental-default-type= --cpu-prof-dir= --cpu-prof-name= --diagnostic-dir= --run=
    -v|--version -h|--help"""
_NODE = Options(f"{_NODE_OPTIONS} -c|--check", in_order=True)
_TS_NODE = Options(
    f"{_NODE_OPTIONS} --tsconfig= -P|--project= -O|--compiler-options= --cwd|--dir=", in_order=True
)
_BUN = Options(f"{_NODE_OPTIONS} --cwd= --preload= -F|--filter= -d|--define=", in_order=True)
_DENO = Options(
    """-c|--config= --cert= --conditions= --ext= --location= --preload= --require= --seed=
    --import-map= -L|--log-level= -V|--version -h|--help""",
    in_order=True,
)
# The digits after -0 and -l read as switches, which do nothing.
_PERL = Options("-e|-E= -I= -i=? -m=? -M=? -F=? -x=? -C=? -D=? -V=?", in_order=True)
_RUBY = Options(
    "-e= -I= -r= -C|-X= -E|--encoding= -i=? -F=? -x=? -K=? -W=? --enable= --disable=", in_order=True
)
_PHP = Options(
    """-r|--run= -B|--process-begin= -R|--process-code= -E|--process-end= -f|--file= -d|--define=
    -F|--process-file= -c|--php-ini= -z= -t= -S|--server= -l|--syntax-check -v|--version""",
    in_order=True,
)


def _run_script(run: Run, language: Language, operands: Sequence[str]) -> str | None:
    """Follow the script that the first operand names, or else the one on the input."""
    if not operands or operands[0] in STANDARD_INPUT:
        if not run.stdin:
            return None
        return with_input(run, "").interpret(Source(language, run.stdin, ["-", *operands[1:]]))
    script = operands[0]
    if script.startswith(("http://", "https://")):
        return run.interpret(Source(language, DOWNLOAD, operands))
    if re.fullmatch(_OUR_MODULE, script):
        return run.execute(["sigil-hook", *operands[1:]])
    code = run.reads(script)
    if code == UNKNOWN and re.fullmatch(_HAS_ROW, script):
        return run.execute(operands)
    if script.endswith((".ts", ".tsx", ".mts", ".cts")) and language == Language.JAVASCRIPT:
        language = Language.TYPESCRIPT
    return run.interpret(Source(language, code, operands, run.path(script)))


def _python(run: Run) -> str | None:
    arguments, rest = read_until(_PYTHON, run.args, "-c -m")
    if arguments.has("-V -h"):
        return None
    if (code := arguments.last("-c")) is not None:
        return run.interpret(Source(Language.PYTHON, code, ["-c", *rest]))
    if module := arguments.last("-m"):
        return _run_module(run, module, rest)
    return _run_script(run, Language.PYTHON, rest)


def _run_module(run: Run, module: str, args: Sequence[str]) -> str | None:
    """Follow `python -m`, as the program of that name which is installed beside the interpreter."""
    if module in _MODULES_OF_OTHER_MEANING:
        return None
    module = "sigil-hook" if module.startswith("sigil_hook_cli") else module
    name = _PROGRAM_OF_MODULE.get(module, module.removesuffix(".__main__"))
    return run.execute([posixpath.join(posixpath.dirname(run.process.program[0]), name), *args])


def _json_tool(run: Run) -> None:
    files = Options("--indent=").read(run.args).operands
    for file in files[:1]:
        run.reads(file)
    for file in files[1:]:
        run.writes(file)


def _run_javascript(run: Run, language: Language, arguments: Arguments) -> str | None:
    if arguments.has("-v -h --check --run"):
        return None
    run, operands = run.within(arguments.last("--cwd")), arguments.operands
    code = arguments.last("-e")
    if code is None and arguments.has("-p") and operands:
        code, *operands = operands
    if code is None:
        return _run_script(run, language, operands)
    output = run.interpret(Source(language, code, ["-e", *operands]))
    return None if arguments.has("-p") else output  # it prints the code's value as well


def _node(run: Run) -> str | None:
    arguments = _NODE.read(run.args)
    has_types = "typescript" in (arguments.last("--input-type") or "") or arguments.has(
        "--experimental-strip-types --experimental-transform-types"
    )
    return _run_javascript(
        run, Language.TYPESCRIPT if has_types else Language.JAVASCRIPT, arguments
    )


def _ts_node(run: Run) -> str | None:
    args = run.args[1:] if run.args and run.args[0] == "watch" else run.args
    return _run_javascript(run, Language.TYPESCRIPT, _TS_NODE.read(args))


def _bun(run: Run) -> str | None:
    arguments = _BUN.read(run.args)
    verb, *rest = arguments.operands or ["-"]
    if arguments.has("-e -p -v -h") or verb == "-":
        return _run_javascript(run, Language.TYPESCRIPT, arguments)
    run = run.within(arguments.last("--cwd"))
    if verb == "run":
        return _bun(run.with_args(rest))
    if verb == "x":
        return run.execute(["bunx", *rest])
    if verb == "exec":
        return run.script(" ".join(rest))
    if verb.endswith(".sh"):
        return run.execute(["sh", *arguments.operands])
    if "." in verb or "/" in verb:
        return _run_script(run, Language.TYPESCRIPT, arguments.operands)
    return run_installed(run.with_args(arguments.operands))


def _deno(run: Run) -> str | None:
    arguments = _DENO.read(run.args)
    verb, *rest = arguments.operands or ["-"]
    if verb in ("eval", "run", "serve", "x"):
        arguments = _DENO.read(rest)
    operands = arguments.operands
    if arguments.has("-V -h"):
        return None
    if verb == "eval" and operands:
        output = run.interpret(Source(Language.TYPESCRIPT, operands[0], ["-e", *operands[1:]]))
        return None if arguments.has("-p --print") else output
    if operands and (verb == "x" or operands[0].startswith("npm:")):
        return run.execute([operands[0].removeprefix("npm:"), *operands[1:]])
    return _run_script(run, Language.TYPESCRIPT, operands)


def _line_by_line(language: Language, options: Options) -> Program:
    """Return the row of Perl or Ruby, which can loop over files and edit them in place."""

    def program(run: Run) -> str | None:
        arguments = options.read(run.args)
        if arguments.has("--version --help -h") or (
            arguments.has("-c") and not arguments.has("-e")
        ):
            return None
        if language == Language.RUBY:
            run = run.within(arguments.last("-C"))
        code, operands = arguments.values("-e"), arguments.operands
        is_filter = arguments.has("-n -p -a -F -i")
        files = operands if code else operands[1:]
        for file in files if is_filter else ():
            if arguments.has("-i"):
                run.writes(file, UNKNOWN)
                if suffix := arguments.last("-i"):  # the backup replaces an earlier one
                    may_change(run, file + suffix)
            else:
                run.reads(file)
        if code:
            output: str | None = run.interpret(Source(language, "\n".join(code), ["-e", *operands]))
        else:
            output = _run_script(run, language, operands)
        return None if is_filter or arguments.has("-l") else output

    return program


def _php(run: Run) -> str | None:
    arguments = _PHP.read(run.args)
    if arguments.has("-l -v -S -h -i -m"):
        return None
    if code := arguments.values("-r -B -R -E"):
        return run.interpret(Source(Language.PHP, "\n".join(code), ["-r", *arguments.operands]))
    return _run_script(run, Language.PHP, arguments.values("-f -F") + arguments.operands)


def _other_language(run: Run) -> None:
    """Note a download that is run by an interpreter whose language is not read."""
    arguments = Options("-e|-c|--eval=").read(run.args)
    script, *_ = arguments.operands or ["-"]
    code = arguments.values("-e")
    code = code or [run.stdin if script in STANDARD_INPUT else run.process.content(script)]
    if any(text.startswith(DOWNLOAD) for text in code):
        run.does(Kind.RUN_DOWNLOAD, run.name)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["ipython", "py", "pypy", "python", "pythonw"], _python),
    **dict.fromkeys(["node", "nodejs"], _node),
    **dict.fromkeys(["ts-node", "ts-node-esm", "tsx"], _ts_node),
    **dict.fromkeys(["julia", "lua", "luajit", "nu", "rscript", "tclsh"], _other_language),
    "bun": _bun,
    "deno": _deno,
    "json.tool": _json_tool,
    "perl": _line_by_line(Language.PERL, _PERL),
    "php": _php,
    "ruby": _line_by_line(Language.RUBY, _RUBY),
}
