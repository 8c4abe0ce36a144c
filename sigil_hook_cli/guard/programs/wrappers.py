"""Programs that run the command that follows them, once."""

import re
import shlex

from sigil_hook_cli.guard.model.effects import PATH_KINDS, Kind
from sigil_hook_cli.guard.model.machines import Mount
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.wrapping import (
    Wrapper,
    assignments,
    leading,
    one_of,
    read_until,
    readings,
)

# -L, -P and -U are BSD's.
_ENV = leading("""-i|--ignore-environment -0|--null -v|--debug -u|--unset= -C|--chdir= -a|--argv0=
    -S|--split-string= --block-signal --default-signal --ignore-signal --list-signal-handling
    -L= -P= -U=""")
_CHROOT = leading("--groups= --userspec= --skip-chdir -u= -g= -G=")
_HYPERFINE = Options("""-w|--warmup= -m|--min-runs= -M|--max-runs= -r|--runs= -s|--setup=
    -p|--prepare= -c|--cleanup= -D|--parameter-step-size= -L|--parameter-list== --style= -S|--shell=
    -u|--time-unit= --export-asciidoc= --export-csv= --export-json= --export-markdown=
    --export-orgmode= --output= -n|--command-name=""")


def _env(run: Run) -> str | None:
    first, rest = read_until(_ENV, run.args, "-S")
    if text := first.last("-S"):
        run = _changed_by(run, first._replace(operands=[]))[0]
        return run.execute(["env", *_split_string(run, text), *rest])
    outputs = []
    for arguments in readings(_ENV, run.args):
        changed, argv = _changed_by(run, arguments)
        is_run = argv and not arguments.has("--help --version")
        outputs.append(changed.execute(argv) if is_run else None)
    return one_of(outputs)


def _changed_by(run: Run, arguments: Arguments) -> tuple[Run, list[str]]:
    """Return the run as `env` sets it up, and the command that it then starts."""
    has_dash = arguments.operands[:1] == ["-"]
    is_emptied = has_dash or arguments.has("-i")
    assigned, argv = assignments(arguments.operands[has_dash:])
    variables: dict[str, str | None] = dict.fromkeys(arguments.values("-u"))
    if is_emptied:
        variables["HOME"] = run.variable("HOME")  # programs find it without the variable too
    return run.within(arguments.last("-C"), variables | assigned, inherits=not is_emptied), argv


def _split_string(run: Run, text: str) -> list[str]:
    text = text.replace("\\_", " ")
    try:
        words = shlex.split(text)
    except ValueError:
        words = text.split()
    return [re.sub(r"\$\{(\w+)\}", lambda name: run.variable(name[1]), word) for word in words]


def _chroot(run: Run) -> str | None:
    root, *argv = _CHROOT.read(run.args).operands or ["/"]
    mounts = [Mount("/", run.path(root))]
    inside = run.elsewhere(frozenset(Kind) - PATH_KINDS, "/", {"HOME": "/root"}, mounts)
    return inside.execute(argv or ["sh"])


def _hyperfine(run: Run) -> None:
    arguments = _HYPERFINE.read(run.args)
    for code in [*arguments.values("-s -p"), *arguments.operands, *arguments.values("-c")]:
        run.script(code)


_PLAIN = Wrapper(leading())
_TIME = Wrapper(
    leading("-f|--format= -o|--output= -a|--append -p|--portability -v|--verbose -l -h")
)
_STRACE = """-e= -E|--env= -p|--attach= -u|--user= -b|--detach-on= -I|--interruptible= -a|--columns=
    -P|--trace-path= -o|--output= -s|--string-limit= -X= -O= -S= -U= --trace= --signal= --status=
    -f|--follow-forks -c -C -D -i -k -n -q -r -t -T -v -w -x -y -Y -z -Z"""
_UNSHARE = """-R|--root= -w|--wd= -S|--setuid= -G|--setgid= --propagation= --setgroups= --map-user=
    --map-users= --map-group= --map-groups= --monotonic= --boottime= -i|--ipc -m|--mount -n|--net
    -p|--pid -u|--uts -U|--user -C|--cgroup -T|--time -f|--fork -r|--map-root-user -c"""
_NSENTER = """-t|--target= -S|--setuid= -G|--setgid= -a|--all -F|--no-fork -m|--mount=? -u|--uts=?
    -i|--ipc=? -n|--net=? -p|--pid=? -U|--user=? -C|--cgroup=? -T|--time=? -r|--root=? -w|--wd=?"""
_SYSTEMD_RUN = """-u|--unit= -p|--property= --description= --slice= --service-type= --uid= --gid=
    --nice= --working-directory= -E|--setenv= -H|--host= -M|--machine= --user --system --scope
    -d|--same-dir -t|--pty -P|--pipe -q|--quiet --wait --no-block -G|--collect -r"""
_XVFB = """-e|--error-file= -f|--auth-file= -n|--server-num= -p|--xauth-protocol= -s|--server-args=
    -w|--wait= -a|--auto-servernum -l|--listen-tcp"""
_RLWRAP = "-b= -C= -D= -e= -f= -g= -H= -l= -M= -O= -P= -q= -s= -S= -t= -w= -z= -a=? -m=? -p=?"

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["busybox", "toybox", "nohup", "winpty", "catchsegv", "eatmydata"], _PLAIN),
    **dict.fromkeys(["proxychains", "proxychains4"], Wrapper(leading("-f= -q"))),
    "chronic": Wrapper(leading("-e -v"), is_silent=False),
    "chroot": _chroot,
    "chrt": Wrapper(
        leading("""-T|--sched-runtime= -P|--sched-period= -D|--sched-deadline= -p|--pid -m|--max
            -o|--other -f|--fifo -r|--rr -b|--batch -i|--idle -d|--deadline -R -a -v"""),
        skips=1,
        stops="-p -m",
    ),
    "cross-env": Wrapper(leading(), assigns=True),
    "dbus-run-session": Wrapper(leading("--config-file= --dbus-daemon=")),
    "entr": Wrapper(leading("-a -c -d -n -p -r -s -z"), is_silent=False),
    "env": _env,
    "fakeroot": Wrapper(leading("-l|--lib= --faked= -s= -i= -b= -u|--unknown-is-real")),
    "faketime": Wrapper(leading("-p= --date-prog= -f -m --exclude-monotonic"), skips=1),
    "firejail": _PLAIN,
    "flock": Wrapper(
        leading("""-c|--command= -E|--conflict-exit-code= -w|--wait|--timeout= -F|--no-fork
            -e|-x|--exclusive -n|--nb|--nonblock -o|--close -s|--shared -u|--unlock --verbose"""),
        skips=1,
        code="-c",
    ),
    "hyperfine": _hyperfine,
    "ionice": Wrapper(
        leading("-c|--class= -n|--classdata= -p|--pid= -P|--pgid= -u|--uid= -t|--ignore"),
        stops="-p -P -u",
    ),
    "ltrace": Wrapper(leading("-a= -A= -D= -e= -F= -l= -n= -o= -p= -s= -u= -w= -x= -c -f -S")),
    # Its old form, `nice -5`, reads as a cluster of digits.
    "nice": Wrapper(leading("-n|--adjustment= -0 -1 -2 -3 -4 -5 -6 -7 -8 -9")),
    "nsenter": Wrapper(leading(_NSENTER)),
    "numactl": Wrapper(leading("-i|--interleave= -m|--membind= -N|--cpunodebind= -C= -l -a")),
    "prlimit": Wrapper(leading("-o|--output= -p|--pid="), stops="-p"),
    "rlwrap": Wrapper(leading(_RLWRAP)),
    "setpriv": Wrapper(leading("--reuid= --regid= --groups= --clear-groups --init-groups")),
    "setsid": Wrapper(leading("-c|--ctty -f|--fork -w|--wait")),
    "sshpass": Wrapper(leading("-p= -f= -d= -P= -e -v")),
    "stdbuf": Wrapper(leading("-i|--input= -o|--output= -e|--error=")),
    "strace": Wrapper(leading(_STRACE)),
    "systemd-inhibit": Wrapper(leading("--what= --who= --why= --mode=")),
    "systemd-run": Wrapper(
        leading(_SYSTEMD_RUN), folder="--working-directory", sets="-E", is_silent=False
    ),
    "taskset": Wrapper(leading("-a|--all-tasks -c|--cpu-list -p|--pid"), skips=1, stops="-p"),
    "time": _TIME,
    "timeout": Wrapper(
        leading("-k|--kill-after= -s|--signal= -p|--preserve-status -f|--foreground -v|--verbose"),
        skips=1,
    ),
    "torsocks": Wrapper(leading("-u|--user= -p|--pass= -a|--address= -P|--port= -i -d -q")),
    "unbuffer": Wrapper(leading("-p")),
    "unshare": Wrapper(leading(_UNSHARE), folder="-w"),
    "valgrind": Wrapper(leading("-q|--quiet -v|--verbose -s")),
    "xvfb-run": Wrapper(leading(_XVFB)),
}
