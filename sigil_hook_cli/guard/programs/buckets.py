"""Copies to and from cloud storage, which read, write and delete on either side."""

import posixpath
import re
from dataclasses import dataclass

from sigil_hook_cli.guard.model.effects import Kind, Reach
from sigil_hook_cli.guard.model.text import DOWNLOAD, STAR, UNKNOWN
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.reach import may_change, reaching
from sigil_hook_cli.guard.programs.run import Run
from sigil_hook_cli.guard.programs.verbs import is_rehearsal

_COPIES = ("cp", "copyto", "get", "put")
_MOVES = ("mv", "move", "moveto")
_TREES = ("copy", "move", "rsync", "sync")  # they take a folder's contents, unasked


@dataclass(frozen=True)
class Transfers:
    """The copying subcommands of one storage client."""

    options: Options
    group: str = ""  # the subcommand that they stand under
    mirrors: str | None = None  # the options that make a sync delete; None if it always does
    rehearses: str = ""  # the options that make a sync only say what it would do

    def __call__(self, run: Run) -> str | None:
        arguments = self.options.read(run.args)
        words = arguments.operands
        if self.group:
            words = words[words.index(self.group) + 1 :] if self.group in words[:2] else []
        if len(words) < 2 or is_rehearsal(run.args):
            return None
        verb, *sources, target = words
        if verb == "cat" and _is_remote(target):
            return DOWNLOAD
        if verb not in (*_COPIES, *_MOVES, *_TREES) or not sources:
            return None
        if verb != "cp" and arguments.has(self.rehearses):  # the -n of a `cp` is "no clobber"
            return None
        _copy(run, verb, sources, target, arguments)
        if "sync" in verb and (self.mirrors is None or arguments.has(self.mirrors)):
            if _is_remote(target):
                run.does(Kind.DESTROY, f"{run.name} {verb} that deletes from a bucket")
            else:
                with reaching(run, Reach(source=UNKNOWN)):
                    run.deletes(posixpath.join(target, STAR), recursive=True)
        return DOWNLOAD if target == "-" else None


def _is_remote(path: str) -> bool:
    return re.match(r"[\w-]*:", path) is not None


def _copy(run: Run, verb: str, sources: list[str], target: str, arguments: Arguments) -> None:
    recursive = verb in _TREES or arguments.has("--recursive -r -R")
    for source in sources:
        if not _is_remote(source) and source != "-":
            run.reads(source, recursive=recursive)
            if verb in _MOVES:
                run.does(Kind.MOVE, source, recursive=recursive)
        if _is_remote(target) or target == "-":
            continue
        path = target
        if not recursive and (target.endswith("/") or run.process.is_folder(target)):
            path = posixpath.join(target, posixpath.basename(source))
        run.writes(path, DOWNLOAD if _is_remote(source) and not recursive else None)
        if recursive:
            may_change(run, path)


def rclone_removal(run: Run) -> None:
    """Follow `rclone purge` and `rclone delete`, which work on local folders too."""
    arguments = RCLONE.options.read(run.args)
    verb, path, *_ = [*arguments.operands, "", ""]
    if verb not in ("delete", "purge") or not path or is_rehearsal(run.args, "-n"):
        return
    if _is_remote(path):
        run.does(Kind.DESTROY, f"{run.name} {verb} {path}")
    else:
        run.deletes(path if verb == "purge" else posixpath.join(path, STAR), recursive=True)


def azure_upload(run: Run) -> None:
    if {"upload", "upload-batch"} & {*run.args}:
        for path in Options("-f|--file|-s|--source=").read(run.args).values("-f"):
            run.reads(path, recursive=True)


AWS = Transfers(
    Options(
        """--region= --profile= --endpoint-url= --output= --query= --color= --ca-bundle=
        --cli-read-timeout= --cli-connect-timeout= --exclude= --include= --acl= --grants= --sse=
        --sse-c= --sse-c-key= --sse-kms-key-id= --storage-class= --content-type= --cache-control=
        --content-disposition= --content-encoding= --content-language= --expires= --metadata=
        --metadata-directive= --source-region= --page-size= --request-payer= --expected-size=
        --website-redirect= --checksum-algorithm= --checksum-mode= --case-conflict= --copy-props=
        --sse-c-copy-source= --sse-c-copy-source-key= --delete --recursive --dryrun""",
        abbreviates=True,
    ),
    group="s3",
    mirrors="--delete",
)
GCLOUD = Transfers(
    Options("""--project= --account= --configuration= --format= --verbosity= -x|--exclude=
        --content-type= --cache-control= -s|--storage-class= -a|--canned-acl=
        --billing-project="""),
    group="storage",
    mirrors="--delete-unmatched-destination-objects",
)
GSUTIL = Transfers(Options("-h= -o= -u= -x= -y= -a= -j= -z= -L= -s="), mirrors="-d", rehearses="-n")
S3CMD = Transfers(
    Options("""-c|--config= --access_key= --secret_key= --region= --host= --host-bucket= --exclude=
        --exclude-from= --rexclude= --include= --include-from= --rinclude= -m|--mime-type=
        --add-header= --storage-class= --max-delete= --limit-rate="""),
    mirrors="--delete-removed",
    rehearses="-n",
)
RCLONE = Transfers(
    Options("""--config= --backup-dir= --bwlimit= --buffer-size= --cache-dir= --checkers=
        --compare-dest= --copy-dest= --contimeout= --exclude= --exclude-from= --exclude-if-present=
        --files-from= -f|--filter= --filter-from= --header= --header-upload= --include=
        --include-from= --log-file= --log-format= --log-level= --low-level-retries= --max-age=
        --max-delete= --max-depth= --max-duration= --max-size= --max-transfer= --min-age=
        --min-size= --modify-window= --multi-thread-streams= --order-by= --retries= --stats=
        --suffix= --timeout= --tpslimit= --transfers= --user-agent="""),
    rehearses="-n",
)
