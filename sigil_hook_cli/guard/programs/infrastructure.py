"""Cloud and deployment tools: the subcommands that destroy something lasting."""

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.programs import buckets
from sigil_hook_cli.guard.programs.run import Program, Run, both
from sigil_hook_cli.guard.programs.verbs import verbs

_AWS_LASTING = """db-instance db-cluster db-snapshot db-cluster-snapshot global-cluster table
    bucket stack stack-set stack-instances cluster service nodegroup function volume snapshot vpc
    subnet nat-gateway hosted-zone distribution repository file-system cache-cluster
    replication-group domain elasticsearch-domain queue topic stream user role user-pool secret
    load-balancer auto-scaling-group rest-api api application app environment backup backup-vault
    recovery-point log-group database organization vault state-machine"""
_GROUPS = r"(?!config|configure|auth|components|extension|alias|help|find)([a-z][\w-]* ){1,5}"


def _destroys(*patterns: str, rehearses: str = "", takes_value: str = "") -> Program:
    return verbs(Kind.DESTROY, *patterns, rehearses=rehearses, takes_value=takes_value)


def _unless_help(program: Program) -> Program:
    """Return the row of a program that shows a subcommand's manual if `help` follows it."""

    def row(run: Run) -> str | None:
        is_value = len(run.args) > 1 and run.args[-2].startswith("-")
        return None if run.args and run.args[-1] == "help" and not is_value else program(run)

    return row


_TERRAFORM = _destroys(
    "((run-all|run|stack) )*destroy|destroy-all|workspace delete",
    "((run-all|run) )?apply + --?destroy",
    rehearses="-h",
)
_AWS = _destroys(
    "s3 rb",
    "s3 rm + --rec(u(r(s(i(ve?)?)?)?)?)?",
    r"\S+ delete-(" + "|".join(_AWS_LASTING.split()) + ")s?",
    r"\S+ terminate-(instances|environment|clusters|workspaces)",
    "kms schedule-key-deletion|organizations close-account|s3api delete-objects",
)
_AWS_KEYS = verbs(Kind.REVEAL_SECRET, r"configure (export-credentials|get \S*(secret|token)\S*)")
_GCLOUD = _destroys(
    _GROUPS + "delete", "((alpha|beta) )?storage rm + -[rR]|--recursive", r"storage rm \S+\*\*"
)
_GSUTIL = _destroys("rb", "rm + -[a-z]*[rR][a-z]*", r"rm \S+\*\*")
_AZURE = _destroys(_GROUPS + "(delete|delete-batch|purge)", rehearses="-h", takes_value="-g -n -o")
_SERVERLESS = _destroys("remove")
_FLY = _destroys("destroy|(apps?|volumes?|vol|postgres|pg|redis|machines?) (destroy|delete|rm)")

PROGRAMS: dict[str, Program] = {
    "terraform": _TERRAFORM,
    "tofu": _TERRAFORM,
    "terragrunt": _TERRAFORM,
    "pulumi": _destroys("destroy|down|dn|stack (rm|remove)", takes_value="-C -s"),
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
    "helm": _destroys("uninstall|delete|del|un", rehearses="-h", takes_value="-n"),
    "helmfile": _destroys("destroy|delete"),
    "argocd": _destroys("(app|proj) delete"),
    "flux": _destroys("uninstall"),
    "eksctl": _destroys("delete"),
    "kops": _destroys("delete + --yes|-y"),
    "kubeadm": _destroys("reset"),
    "aws": _unless_help(both(both(_AWS_KEYS, _AWS), buckets.AWS)),
    "gcloud": both(_GCLOUD, buckets.GCLOUD),
    "gsutil": both(_GSUTIL, buckets.GSUTIL),
    "s3cmd": both(_destroys("rb", "del|rm + -f?rf?|--recursive", rehearses="-n"), buckets.S3CMD),
    "mc": _destroys("rb", "rm + -r|--recursive"),
    "rclone": both(buckets.rclone_removal, buckets.RCLONE),
    "az": both(buckets.azure_upload, _AZURE),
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
