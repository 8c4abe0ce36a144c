"""Cloud and deployment tools: the subcommands that destroy something lasting."""

import re

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import DOWNLOAD
from sigil_hook_cli.guard.programs import containers
from sigil_hook_cli.guard.programs.run import Program, Run, both
from sigil_hook_cli.guard.programs.verbs import is_rehearsal, split, verbs

_AWS_LASTING = """db-instance db-cluster db-snapshot db-cluster-snapshot global-cluster table
    bucket stack stack-set stack-instances cluster service nodegroup function volume snapshot vpc
    subnet nat-gateway hosted-zone distribution repository file-system cache-cluster
    replication-group domain elasticsearch-domain queue topic stream user role user-pool secret
    load-balancer auto-scaling-group rest-api api application app environment backup backup-vault
    recovery-point log-group database organization vault state-machine"""
_TRANSFER_VALUED = """--region --profile --endpoint-url --output --query --exclude --include --acl
    --storage-class --content-type --cache-control --sse --metadata --project -o -h -x"""
_GROUPS = r"(?!config|configure|auth|components|extension|alias|help|find)([a-z][\w-]* ){1,5}"


def _destroys(*patterns: str) -> Program:
    return verbs(Kind.DESTROY, *patterns)


def _is_remote(path: str) -> bool:
    return re.match(r"[\w-]*:", path) is not None


def _uploads(run: Run) -> None:
    options = "-f -s --file --source"
    if "upload" in run.args or "upload-batch" in run.args:
        for path in split(run.args, options).values(options):
            run.reads(path, recursive=True)


def _with_transfers(destroys: Program, mirrors: str, *prefix: str) -> Program:
    """Adds copies to and from buckets. `mirrors` are the options that make a sync delete."""

    def program(run: Run) -> str | None:
        destroys(run)
        arguments = split(run.args, _TRANSFER_VALUED)
        group, words = arguments.operands[: len(prefix)], arguments.operands[len(prefix) :]
        if tuple(group) != prefix or len(words) < 3 or is_rehearsal(run.args):
            return None
        verb, *sources, target = words
        if verb not in ("cp", "mv", "sync", "rsync", "copy", "copyto", "move"):
            return None
        recursive = verb not in ("cp", "mv") or arguments.has("--recursive -r -R")
        for source in sources:
            if not _is_remote(source) and source != "-":
                run.reads(source, recursive=recursive)
        if not _is_remote(target):
            if target != "-":
                run.writes(target)
        elif "sync" in verb and arguments.has(mirrors):
            run.does(Kind.DESTROY, f"{run.name} {verb} that deletes from a bucket")
        return DOWNLOAD if target == "-" else None

    return program


_TERRAFORM = _destroys(
    "((run-all|run|stack) )*destroy|destroy-all|workspace delete",
    "((run-all|run) )?apply + --?destroy",
)
_AWS = _destroys(
    "s3 rb",
    "s3 rm + --recursive",
    r"\S+ delete-(" + "|".join(_AWS_LASTING.split()) + ")s?",
    r"\S+ terminate-(instances|environment|clusters|workspaces)",
    "kms schedule-key-deletion|organizations close-account|s3api delete-objects",
)
_AWS_KEYS = verbs(Kind.REVEAL_SECRET, r"configure (export-credentials|get \S*(secret|token)\S*)")
_GCLOUD = _destroys(
    _GROUPS + "delete", "((alpha|beta) )?storage rm + -[rR]|--recursive", r"storage rm \S+\*\*"
)
_GSUTIL = _destroys("rb", "rm + -[a-z]*[rR][a-z]*", r"rm \S+\*\*")
_SERVERLESS = _destroys("remove")
_FLY = _destroys("destroy|(apps?|volumes?|vol|postgres|pg|redis|machines?) (destroy|delete|rm)")

PROGRAMS: dict[str, Program] = {
    **containers.PROGRAMS,
    "terraform": _TERRAFORM,
    "tofu": _TERRAFORM,
    "terragrunt": _TERRAFORM,
    "pulumi": _destroys("destroy|down|stack rm"),
    "cdk": _destroys("destroy"),
    "aws-cdk": _destroys("destroy"),
    "cdktf": _destroys("destroy"),
    "sam": _destroys("delete"),
    "serverless": _SERVERLESS,
    "sls": _SERVERLESS,
    "sst": _SERVERLESS,
    "amplify": _destroys("delete|env remove"),
    "copilot": _destroys("(app|env|svc) delete"),
    "eb": _destroys("terminate"),
    "helm": _destroys("uninstall|delete|del|un"),
    "helmfile": _destroys("destroy|delete"),
    "argocd": _destroys("(app|proj) delete"),
    "flux": _destroys("uninstall"),
    "eksctl": _destroys("delete"),
    "kops": _destroys("delete + --yes|-y"),
    "kubeadm": _destroys("reset"),
    "aws": both(_AWS_KEYS, _with_transfers(_AWS, "--delete", "s3")),
    "gcloud": _with_transfers(_GCLOUD, "--delete-unmatched-destination-objects", "storage"),
    "gsutil": _with_transfers(_GSUTIL, "-d"),
    "s3cmd": _destroys("rb", "del|rm + -r|--recursive"),
    "mc": _destroys("rb", "rm + -r|--recursive"),
    "rclone": _with_transfers(_destroys(r"(purge|delete) [\w-]*:\S*"), ""),
    "az": both(_uploads, _destroys(_GROUPS + "(delete|delete-batch|purge)")),
    "azd": _destroys("down"),
    "doctl": _destroys(_GROUPS + "(delete|rm)"),
    "hcloud": _destroys(r"(?!context)\S+ delete"),
    "linode-cli": _destroys(r"\S+ (cluster-)?delete"),
    "fly": _FLY,
    "flyctl": _FLY,
    "heroku": _destroys("((apps|addons|spaces):)?(destroy|delete)|pg:reset"),
    "vercel": _destroys("rm|remove|(projects?|domains?) (rm|remove)"),
    "netlify": _destroys("sites:delete"),
    "railway": _destroys("delete|down|(volume|environment) delete"),
    "firebase": _destroys("(firestore|functions|hosting:sites):delete|database:remove"),
    "wrangler": _destroys("((d1|r2 bucket|kv[ :]namespace|pages project|queues) )?delete"),
    "pscale": _destroys("(database|db) delete"),
    "neonctl": _destroys("(projects|databases) delete"),
}
