"""`kubectl`: deleting what lasts, printing credentials, and commands that run in a pod."""

import posixpath

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.containers import REACHES_OUT, copy_across
from sigil_hook_cli.guard.programs.run import Program, Run

_KUBECTL = Options("""--as= --as-group= --as-uid= --as-user-extra= --cache-dir= --cluster=
    --certificate-authority= --client-certificate= --client-key= --context= --kubeconfig= --kuberc=
    --log-flush-frequency= -n|--namespace= --password= --profile= --profile-output=
    --request-timeout= -s|--server= --tls-server-name= --token= --user= --username= -v|--v=
    --vmodule= --field-selector= -f|--filename= --grace-period= -k|--kustomize= -o|--output=
    -l|--selector|--labels= --timeout= -c|--container= --pod-running-timeout= --retries= --image=
    --env= --restart= --overrides= --port= --template= -A|--all-namespaces -R|--recursive
    -h|--help""")
_LASTING = """namespace ns project persistentvolume pv persistentvolumeclaim pvc node no crd
    customresourcedefinition deployment deploy statefulset sts daemonset ds service svc ingress
    ingresses ing secret storageclass storageclasses sc cluster all"""


def _kubectl(run: Run) -> None:
    arguments = _KUBECTL.read(run.args)
    verb, *operands = arguments.operands or [""]
    if arguments.has("--help") or arguments.last("--dry-run") not in (None, "none", "false"):
        return
    if verb in ("debug", "exec", "rsh", "run"):
        argv = arguments.after_dashes or operands[1:]
        run.elsewhere(REACHES_OUT, "/", {"HOME": "/root"}).execute(argv)
    elif verb == "cp":
        copy_across(run, operands)
    elif verb == "config" and _is_on(arguments, "--raw --flatten"):
        run.does(Kind.REVEAL_SECRET, f"{run.name} config view")
    elif verb == "delete" and (_names_lasting(operands) or _is_sweep(run, arguments)):
        run.does(Kind.DESTROY, " ".join([run.name, verb, *operands[:1]]))


def _is_on(arguments: Arguments, names: str) -> bool:
    return any(arguments.last(name) not in (None, "false") for name in names.split())


def _names_lasting(operands: list[str]) -> bool:
    types = [word.partition("/")[0] for word in operands if "/" in word]
    types = types or ",".join(operands[:1]).split(",")
    names = {name.lower().partition(".")[0] for name in types}
    return any(name in names or f"{name}s" in names for name in _LASTING.split())


def _is_sweep(run: Run, arguments: Arguments) -> bool:
    """Return whether a whole application goes: a folder of manifests, but not one file."""
    paths = [
        path for path in arguments.values("-f") if path != "-" and not path.startswith("/dev/")
    ]
    return _is_on(arguments, "--all -A -k") or any(
        not posixpath.splitext(path)[1] or run.process.is_folder(path) for path in paths
    )


def _bundled(run: Run) -> None:
    """Follow the `kubectl` of a small cluster, as in `minikube kubectl -- get pods`."""
    if "kubectl" in run.args:
        args = run.args[run.args.index("kubectl") + 1 :]
        _kubectl(run.with_args(args[1:] if args and args[0] == "--" else args, "kubectl"))


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["kubectl", "oc"], _kubectl),
    **dict.fromkeys(["k0s", "k3s", "microk8s", "minikube"], _bundled),
}
