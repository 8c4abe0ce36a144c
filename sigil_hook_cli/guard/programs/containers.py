"""Docker and Kubernetes: what outlives a container, and the commands that run inside one."""

from collections.abc import Sequence

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.verbs import is_rehearsal, split, verbs

_REACHES_OUT = frozenset({Kind.DROP_DATA, Kind.DESTROY, Kind.REWRITE_REMOTE})
_DOCKER_GLOBAL = """-H --host -c --context --config -l --log-level -f --file -p --project-name
    --profile --env-file --project-directory --progress --ansi"""
_DOCKER_VALUED = """-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish
    --name --network --net --entrypoint --platform -l --label -m --memory --cpus --gpus -h
    --hostname --add-host --link --restart --pull --cap-add --cap-drop --device --tmpfs --index
    --shm-size --ulimit --security-opt --volumes-from --pid --ipc --dns --log-driver --log-opt"""
_KUBE_VALUED = """-n --namespace --context --kubeconfig --cluster --user -s --server --token --as
    -l --selector -f --filename -k --kustomize -c --container -o --output --grace-period --timeout
    --field-selector --request-timeout -v --image --env --restart"""
_LASTING = """namespace ns project persistentvolume pv persistentvolumeclaim pvc node no crd
    customresourcedefinition deployment deploy statefulset sts daemonset ds service svc ingress
    ingresses ing secret storageclass storageclasses sc cluster all"""

_volumes = verbs(
    Kind.DESTROY,
    "volume (rm|remove|prune)|system reset|stack (rm|remove|down)",
    "system prune + --volumes",
)


def _inside(run: Run, argv: Sequence[str]) -> None:
    if argv:
        run.elsewhere(_REACHES_OUT, "/", {}).execute(argv)


def _copy(run: Run, operands: Sequence[str]) -> None:
    if len(operands) != 2:
        return
    source, target = operands
    if ":" not in source and source != "-":
        run.reads(source, recursive=True)
    if ":" not in target and target != "-":
        run.writes(target)


def _docker(run: Run) -> None:
    words = split(run.args, _DOCKER_GLOBAL, in_order=True).operands
    if words[:1] in (["compose"], ["container"]):
        words = split(words[1:], _DOCKER_GLOBAL, in_order=True).operands
    if words[:1] in (["exec"], ["run"]):
        arguments = split(words[1:], _DOCKER_VALUED, in_order=True)
        _inside(run, arguments.values("--entrypoint") + arguments.operands[1:])
    elif words[:1] == ["cp"]:
        _copy(run, split(words[1:]).operands)
    else:
        _volumes(run)


def _kubectl(run: Run) -> None:
    arguments = split(run.args, _KUBE_VALUED)
    verb, *operands = arguments.operands or [""]
    if verb in ("exec", "run", "rsh"):
        _inside(run, arguments.after_dashes or operands[1:])
    elif verb == "cp":
        _copy(run, operands)
    elif verb == "config" and arguments.has("--raw"):
        run.does(Kind.REVEAL_SECRET, f"{run.name} config view --raw")
    elif verb == "delete" and not is_rehearsal(run.args):
        types = [word.partition("/")[0] for word in operands if "/" in word]
        types = types or ",".join(operands[:1]).split(",")
        names = {name.lower().partition(".")[0] for name in types}
        lasting = any(name in names or f"{name}s" in names for name in _LASTING.split())
        # A folder of manifests is a whole application; one file may be a single job.
        whole = any(
            "." not in path[-5:-1] and path != "-" for path in arguments.values("-f --filename")
        )
        if lasting or whole or arguments.has("--all -A -k --kustomize"):
            run.does(Kind.DESTROY, " ".join([run.name, verb, *operands[:1]]))


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(("docker", "podman", "nerdctl", "docker-compose", "podman-compose"), _docker),
    **dict.fromkeys(("kubectl", "oc"), _kubectl),
}
