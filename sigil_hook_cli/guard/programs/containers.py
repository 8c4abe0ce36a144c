"""Docker and its likes: what outlives a container, and the commands that run inside one."""

import posixpath
from collections.abc import Iterator, Sequence

from sigil_hook_cli.guard.model.effects import Kind, Reach
from sigil_hook_cli.guard.model.machines import Mount
from sigil_hook_cli.guard.model.text import is_known
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.reach import may_change, reaching
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.verbs import verbs
from sigil_hook_cli.guard.programs.wrapping import passed, readings

REACHES_OUT = frozenset({Kind.DROP_DATA, Kind.DESTROY, Kind.REWRITE_REMOTE})
_ENGINE = Options(
    """--config= -c|--context|--connection= -H|--host= -l|--log-level= --tlscacert= --tlscert=
    --tlskey= -n|--namespace= --url= --root= -D|--debug --tls --tlsverify --remote --help""",
    in_order=True,
)
_COMPOSE = Options(
    """--ansi= --env-file= -f|--file= --parallel= --profile= --progress= --project-directory=
    -p|--project-name= --compatibility --dry-run --help""",
    in_order=True,
)
# The rarer options all take a value, and `readings` tries that for any that is not declared.
_START = Options(
    """-e|--env= -v|--volume= --mount= -w|--workdir= --entrypoint= --env-file= -u|--user= --name=
    -p|--publish= --network|--net= --platform= -l|--label= -m|--memory= -h|--hostname= -a|--attach=
    -c|--cpu-shares= --cpus= --gpus= --add-host= --link= --restart= --pull= --cap-add= --cap-drop=
    --device= --tmpfs= --index= --shm-size= --ulimit= --security-opt= --volumes-from= --pid= --ipc=
    --dns= --log-driver= --log-opt= --userns= --group-add= --runtime= --expose= --sysctl= --pod=
    --health-cmd= --health-interval= --health-retries= --health-timeout= --memory-swap=
    --pids-limit= --network-alias= --stop-timeout= --detach-keys= --secret=
    -d|--detach -i|--interactive -t|--tty -T|--no-tty|--no-TTY -P|--publish-all|--service-ports
    -q|--quiet --rm --init --privileged --read-only --no-healthcheck --oom-kill-disable --sig-proxy
    --build --no-deps --remove-orphans --use-aliases --quiet-pull --replace --dry-run --help""",
    in_order=True,
)
_STARTS_AT_ROOT = ("alpine", "bash", "busybox", "debian", "fedora", "node", "python", "ubuntu")
# By an image's name: the program that gets its arguments, and the folder in which that starts.
_ENTRY_POINTS = {
    "aws-cli": ("aws", "/aws"),
    "git": ("git", "/git"),
    "helm": ("helm", "/apps"),
    "kubectl": ("kubectl", "/"),
    "opentofu": ("tofu", "/"),
    "rclone": ("rclone", "/data"),
    "terraform": ("terraform", "/"),
}

_volumes = verbs(
    Kind.DESTROY,
    "volume (rm|remove|prune)|system reset|stack (rm|remove|down)",
    "system prune + --volumes",
)


def copy_across(run: Run, operands: Sequence[str]) -> None:
    """Note the local side of a copy to or from a container."""
    if len(operands) != 2:
        return
    source, target = operands
    if _is_local(source):
        run.reads(source, recursive=True)
    if _is_local(target):
        name = posixpath.basename(source.partition(":")[2])
        is_into = name and (target.endswith("/") or run.process.is_folder(target))
        run.writes(posixpath.join(target, name) if is_into else target)
        if is_into:
            may_change(run, posixpath.join(target, name))


def _is_local(path: str) -> bool:
    return path != "-" and (":" not in path or path.startswith(("/", ".")))


def _docker(run: Run) -> None:
    for arguments in readings(_ENGINE, run.args):
        words = arguments.operands
        verb, *rest = (words[1:] if words[:1] == ["container"] else words) or [""]
        if arguments.has("--help"):
            continue
        if verb == "compose":
            _compose(run.with_args(rest))
        elif verb in ("create", "exec", "run", "cp"):
            _in_container(run, verb, rest, has_image=verb != "exec")
        else:
            _volumes(run.with_args(words))


def _compose(run: Run) -> None:
    for arguments in readings(_COMPOSE, run.args):
        verb, *rest = arguments.operands or [""]
        if verb in ("exec", "run", "cp") and not arguments.has("--dry-run --help"):
            _in_container(run, verb, rest, has_image=False)


def _in_container(run: Run, verb: str, args: Sequence[str], *, has_image: bool) -> None:
    if verb == "cp":
        copy_across(run, Options("--index=").read(args).operands)
        return
    for arguments in readings(_START, args):
        if arguments.operands and not arguments.has("--dry-run --help"):
            _start(run, arguments, has_image)


def _start(run: Run, arguments: Arguments, has_image: bool) -> None:
    name, *argv = arguments.operands
    image = posixpath.basename(name.partition("@")[0]).partition(":")[0] if has_image else ""
    program, usual_folder = _ENTRY_POINTS.get(image, ("", "/"))
    entry_point = arguments.last("--entrypoint")
    argv = (program if entry_point is None else entry_point).split() + argv
    mounts = list(_mounts(run, arguments))
    folders = arguments.values("-w")[-1:]
    if not folders:
        folders = [usual_folder]
        if image not in _STARTS_AT_ROOT:  # a project's own image tends to start in the project
            folders += [mount.inside for mount in mounts if mount.outside == run.path(".")]
    variables = {"HOME": "/root", **passed(run, arguments.values("-e"))}
    for folder in dict.fromkeys(folders):
        inside = run.elsewhere(REACHES_OUT, posixpath.join("/", folder), variables, mounts)
        with reaching(run, Reach(is_privileged=True)):
            inside.execute(argv or (["sh"] if run.stdin and image in _STARTS_AT_ROOT else []))


def _mounts(run: Run, arguments: Arguments) -> Iterator[Mount]:
    """Yield the host's files and folders that a container is given. A named volume is none."""
    for text in arguments.values("-v"):
        source, target, flags = [*text.split(":"), "", ""][:3]
        if target and (source.startswith(("/", ".", "~")) or not is_known(source[:1])):
            yield _mount(run, source, target, "ro" in flags.split(","))
    for text in arguments.values("--mount"):
        fields = dict(field.strip('"').partition("=")[::2] for field in text.split(","))
        source = fields.get("source") or fields.get("src", "")
        target = fields.get("target") or fields.get("destination") or fields.get("dst", "")
        if fields.get("type") == "bind" and source and target:
            is_read_only = fields.get("readonly", fields.get("ro")) in ("", "true", "1")
            yield _mount(run, source, target, is_read_only)


def _mount(run: Run, source: str, target: str, is_read_only: bool) -> Mount:
    return Mount(run.path(target, "/"), run.path(run.process.expand_home(source)), is_read_only)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["docker", "finch", "nerdctl", "podman"], _docker),
    **dict.fromkeys(["docker-compose", "podman-compose"], _compose),
}
