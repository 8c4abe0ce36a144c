"""Commands that are aimed at the guard: its own, signals to its workers, and its hosts'."""

import posixpath
import re

from sigil_hook_cli.core.flags import FLAGS
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.state import UNSET
from sigil_hook_cli.guard.model.text import SOME, Rough, plain
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.hosts.protected import PROTECTIONS
from sigil_hook_cli.hosts.protection import Protection

_OUR_NAME = r"(?i)sigil[-_.]?hook|sigil$"
_OPTIONS = Options(
    " ".join(["--check= --write=", *(f"{name}=" for name, flag in FLAGS.items() if flag.value)])
)
_OPEN_TO_AGENTS = ("completion", "digest", "doctor", "manifest")


def _sigil_hook(run: Run) -> None:
    arguments = _OPTIONS.read(run.args)
    for file in arguments.values("--write"):
        run.writes(file)
    for file in arguments.values("--check") + arguments.operands[1:]:
        run.reads(file)
    wants_help = any(word in ("--help", "-h", "--version") for word in run.args[-1:]) and all(
        not word.startswith("-") for word in run.args[:-1]
    )
    if "mcp-proxy" in run.args[:-2]:  # the option may be for the program that it starts
        wants_help = False
    if not wants_help and next(iter(arguments.operands), "") not in _OPEN_TO_AGENTS:
        run.does(Kind.OPERATE, " ".join(["sigil-hook", *arguments.operands[:2]]))


def _names_us(run: Run) -> bool:
    return any(re.search(_OUR_NAME, word) for word in run.args)


def _kill(run: Run) -> None:
    # Signal 0 only asks whether the process is there. Of several signals, the last may count.
    options = [word for word in run.args if word.startswith("-")]
    only_asks = "-0" in options and {*options} <= {"-0", "-f", "-x"}
    if not only_asks and _names_us(run):
        run.does(Kind.OPERATE, run.name)


def _find_process(run: Run) -> str:
    """Return a stand-in for process ids, so that `kill $(pgrep ...)` still says whose they are."""
    return Rough(f"{SOME}sigil-hook\n" if _names_us(run) else f"{SOME}\n")


def _host(protection: Protection) -> Program:
    def program(run: Run) -> None:
        args = [plain(word) for word in run.args]
        if cause := protection.switches_off(args, lambda name: _set_by_call(run, name)):
            run.does(Kind.OPERATE, f"{run.name}: {cause}")

    return program


def _set_by_call(run: Run, name: str) -> str | None:
    trace = run.process.trace
    if trace.environment.lookup(run.process.scope, name) in (None, UNSET):
        return None
    value = run.variable(name)
    return None if name == "HOME" and value == trace.paths.home else value


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["kill", "killall", "pkill"], _kill),
    **dict.fromkeys(["pgrep", "pidof"], _find_process),
    **dict.fromkeys(["sigil-hook", "sigil-hook-cli", "sigil_hook_cli"], _sigil_hook),
    # A package's scope is dropped like a program's folder.
    **{posixpath.basename(name): _host(host) for host in PROTECTIONS for name in host.programs},
}
