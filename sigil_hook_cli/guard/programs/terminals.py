"""Programs that run a command in a terminal of their own, so that its output is not piped on."""

import itertools
from collections.abc import Sequence

from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.wrapping import leading, passed, readings, with_input

_WATCH = leading("""-n|--interval= -q|--equexit= -d|--differences=? -p|--precise -t|--no-title
    -b|--beep -e|--errexit -g|--chgexit -c|--color -x|--exec -w|--no-wrap""")
_SCRIPT_OPTIONS = """-c|--command= -E|--echo= -B|--log-io= -I|--log-in= -O|--log-out=
    -T|--log-timing= -m|--logging-format= -o|--output-limit= -h|--help -V|--version"""
_LINUX_SCRIPT = Options(f"{_SCRIPT_OPTIONS} -t|--timing=?", abbreviates=True)
_BSD_SCRIPT = Options(f"{_SCRIPT_OPTIONS} -t=", in_order=True)
_SCREEN = Options("-c= -e= -h= -p= -s= -S= -t= -T= -Logfile= -ls -list -wipe", in_order=True)
_TMUX = Options("-c= -f= -L= -S= -T=", in_order=True)
_TMUX_START = Options("-c= -e= -F= -l= -n= -p= -s= -t= -x= -y=", in_order=True)
_TMUX_NEW_SESSION = Options("-c= -e= -f= -F= -n= -s= -t= -x= -y=", in_order=True)
_TMUX_RUN = Options("-c= -d= -t=", in_order=True)
_TMUX_SEND = Options("-c= -N= -t=", in_order=True)
_KEYS = {"enter": "\n", "c-m": "\n", "c-j": "\n", "c-c": "\n", "c-u": "\n", "space": " "}


def _watch(run: Run) -> None:
    for arguments in readings(_WATCH, run.args):
        argv = arguments.operands
        if not argv or arguments.has("--help --version"):
            continue
        if not arguments.has("-x"):
            run.script(" ".join(argv))
        # Joining loses the quotes of `sh -c 'a b'`, so what the writer meant is judged as well.
        if arguments.has("-x") or (" " not in argv[0] and any(" " in word for word in argv)):
            run.execute(argv)


def _script(run: Run) -> None:
    """Follow `script`. BSD's takes a command after the file, and Linux's takes it in `-c`."""
    arguments = _BSD_SCRIPT.read(run.args)
    argv = arguments.operands[1:]
    if not argv or argv[0].startswith("-"):
        arguments = _LINUX_SCRIPT.read(run.args)
        code = arguments.last("-c")
        argv = arguments.operands[1:] or (["sh"] if code is None else ["sh", "-c", code])
    if arguments.has("-h -V"):
        return
    for file in arguments.operands[:1] + arguments.values("-B -I -O"):
        run.writes(file)
    run.execute(argv)


def _type(run: Run, text: str) -> None:
    """Follow keys sent to a terminal. Any program may get them, so they need not be a command."""
    problems = run.process.trace.problems
    count = len(problems)
    with_input(run, "").script(text)
    del problems[count:]


def _screen(run: Run) -> None:
    arguments = _SCREEN.read(run.args)
    if "-X" in run.args and (arguments.has("-X") or arguments.has("-r -x")):
        verb, *words = _SCREEN.read(run.args[run.args.index("-X") :]).operands or [""]
        if verb == "stuff":
            _type(run, "".join(words).replace("\\n", "\n").replace("^M", "\n").replace("\r", "\n"))
        elif verb in ("exec", "screen"):
            run.execute(_SCREEN.read(words).operands, stdin="")
    elif not arguments.has("-r -x -ls -list -wipe -Q -v"):
        run.execute(arguments.operands, stdin="")


def _tmux(run: Run) -> None:
    arguments = _TMUX.read(run.args)
    for code in arguments.values("-c"):
        run.script(code)
    for is_separator, words in itertools.groupby(arguments.operands, lambda word: word == ";"):
        if not is_separator:
            verb, *rest = words
            _tmux_command(with_input(run, ""), verb, rest)


def _tmux_command(run: Run, verb: str, words: Sequence[str]) -> None:
    if verb.startswith(("new", "split", "respawn")):
        is_session = verb == "new" or verb.startswith("new-s")
        arguments = (_TMUX_NEW_SESSION if is_session else _TMUX_START).read(words)
        argv = arguments.operands
        there = run.within(arguments.last("-c"), passed(run, arguments.values("-e")))
        there.execute(["sh", "-c", *argv] if len(argv) == 1 else argv)
    elif verb.startswith(("run", "if", "pipe")):
        for code in _TMUX_RUN.read(words).operands[:1]:
            run.script(code)
    elif verb == "send" or verb.startswith("send-k"):
        _type(run, "".join(_KEYS.get(key.lower(), key) for key in _TMUX_SEND.read(words).operands))


PROGRAMS: dict[str, Program] = {
    "screen": _screen,
    "script": _script,
    "tmux": _tmux,
    "watch": _watch,
}
