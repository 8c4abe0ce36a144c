"""Programs that run the command that follows them."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from sigil_hook_cli.guard.model.budget import Unreadable
from sigil_hook_cli.guard.model.text import UNKNOWN, is_known
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.system import manage_packages
from sigil_hook_cli.guard.programs.verbs import split

_ASSIGNMENT = re.compile(r"\w+=")
_PACKAGE_VERBS = ("", "install", "link", "ls", "patch", "rm", "unlink")  # also names of programs


@dataclass(frozen=True)
class Wrapper:
    takes_value: str = ""
    skips: int = 0  # operands of its own that come before the command
    folder: str = ""  # options that name the working folder
    code: str = ""  # options whose value is shell text
    joins: bool = False  # it hands its operands to a shell

    def __call__(self, run: Run) -> str | None:
        valued = f"{self.takes_value} {self.folder} {self.code}"
        arguments = split(run.args, valued, in_order=True)
        argv = arguments.operands[self.skips :]
        if self.skips and argv and argv[0].startswith("-"):  # more options, after its own operand
            more = split(argv, valued, in_order=True)
            arguments, argv = more._replace(options=arguments.options + more.options), more.operands
        cwd = next(iter(arguments.values(self.folder)), None)
        if code := arguments.values(self.code):
            return run.within(cwd).script(" ".join([code[-1], *argv]))
        if self.joins:
            return run.within(cwd).script(" ".join(argv))
        variables = {}
        start = 0
        while start < len(argv) and (_ASSIGNMENT.match(argv[start]) or argv[start] == "-"):
            name, _, value = argv[start].partition("=")
            variables[name] = value
            start += 1
        if start == len(argv) and run.name in ("sudo", "doas"):  # it starts a shell
            return run.script(run.stdin)
        return run.within(cwd, variables).execute(argv[start:]) if start < len(argv) else None


@dataclass(frozen=True)
class Runner:
    """A package manager, which runs a command only after certain words."""

    verbs: str
    takes_value: str = ""

    def __call__(self, run: Run) -> str | None:
        verb, *rest = split(run.args, self.takes_value, in_order=True).operands or [""]
        if verb == "tool" and rest:
            verb, *rest = rest
        if verb in self.verbs.split():
            rest = ["python"] if rest == ["-"] else rest
            return Wrapper(self.takes_value)(run.with_args(rest))
        manage_packages(run)
        # `yarn prisma` and `pnpm prisma` run the program of that name.
        is_short_form = run.name in ("pnpm", "yarn") and verb not in _PACKAGE_VERBS
        return run.execute([verb, *rest]) if is_short_form else None


def _xargs(run: Run) -> str:
    valued = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-lines"
    arguments = split(run.args, valued + " -j --jobs", in_order=True)
    argv, text = arguments.operands or ["echo"], run.stdin
    for file in arguments.values("-a --arg-file"):
        text = run.reads(file)
    if ":::" in argv:
        at = argv.index(":::")
        argv, text = argv[:at], "\n".join(argv[at + 1 :])
    # However many items an unknown input holds, it is not one.
    items = [item if is_known(item) else item + "*" for item in (text or UNKNOWN).split()]
    placeholders = [*arguments.values("-I -J"), *(["{}"] if arguments.has("-i --replace") else [])]
    if run.name == "parallel":
        code = " ".join(argv if "{}" in " ".join(argv) else [*argv, "{}"])
        return "".join(run.script(code.replace("{}", shlex.quote(item))) for item in items)
    if not placeholders:
        return run.execute([*argv, *items], stdin="")
    lines = [line.strip() for line in text.splitlines()] if is_known(text) else items
    return "".join(run.execute(fill(argv, placeholders[0], line), stdin="") for line in lines)


def _tmux(run: Run) -> None:
    """What it starts runs apart, so nothing of its output comes back."""
    verb, *rest = split(run.args, "-f -L -S", in_order=True).operands or [""]
    if verb.startswith(("new", "split", "respawn")):
        arguments = split(rest, "-c -e -F -l -n -s -t -x -y", in_order=True)
        words, cwd = arguments.operands, next(iter(arguments.values("-c")), None)
        run.within(cwd).script(words[0] if len(words) == 1 else shlex.join(words))


def fill(argv: Sequence[str], placeholder: str, value: str) -> list[str]:
    if sum(word.count(placeholder) for word in argv) * len(value) > 2**24:
        raise Unreadable("its arguments expand too far")
    return [word.replace(placeholder, value) for word in argv]


_SUDO = "-C -g -h -p -r -R -t -T -u -U --group --host --prompt --user"
_NODE = "-C -p -w --cwd --dir --filter --package --prefix --workspace"
_UV = "-p --directory --env-file --extra --from --group --package --project --python --with"

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["busybox", "chronic", "nohup", "setsid", "unbuffer", "winpty"], Wrapper()),
    **dict.fromkeys(["fakeroot", "pkexec", "proxychains", "torsocks", "unshare"], Wrapper()),
    **dict.fromkeys(["bunx", "npx", "pnpx"], Wrapper(_NODE, code="-c --call")),
    **dict.fromkeys(["gtimeout", "timeout"], Wrapper("-k -s --kill-after --signal", skips=1)),
    **dict.fromkeys(["parallel", "xargs"], _xargs),
    **dict.fromkeys(["hatch", "pdm", "pipenv", "pipx", "poetry", "rye"], Runner("run", "--spec")),
    **dict.fromkeys(["conda", "mamba", "micromamba"], Runner("run", "-n -p --name --prefix")),
    **dict.fromkeys(["npm", "pnpm", "yarn"], Runner("dlx exec x", _NODE)),
    **dict.fromkeys(["chroot", "chrt", "taskset"], Wrapper(skips=1)),
    **dict.fromkeys(["cross-env", "dotenv"], Wrapper("-e -f -v")),
    **dict.fromkeys(["ltrace", "strace"], Wrapper("-e -o -p -s")),
    "bundle": Runner("exec"),
    "caffeinate": Wrapper("-t -w"),
    "doas": Wrapper("-C -u"),
    "env": Wrapper("-u --unset", folder="-C --chdir", code="-S --split-string"),
    "flock": Wrapper("-E -w --timeout", skips=1, code="-c --command"),
    "ionice": Wrapper("-c -n"),
    "mise": Runner("exec x"),
    "nice": Wrapper("-n --adjustment"),
    "runuser": Wrapper("-g -u", code="-c --command"),
    "screen": Wrapper("-c -p -S -t -T -X -Logfile"),
    "stdbuf": Wrapper("-e -i -o"),
    "sudo": Wrapper(_SUDO, folder="-D --chdir"),
    "tmux": _tmux,
    "uv": Runner("run", _UV),
    "uvx": Wrapper(_UV),
    "watch": Wrapper("-n --interval", joins=True),
    "xvfb-run": Wrapper("-n -s --server-args"),
}
