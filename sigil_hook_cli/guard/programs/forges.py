"""The clients of GitHub and GitLab: which commands send a file, or destroy a remote's history."""

import posixpath
import re

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.steps import Step, Verb
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN, plain
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.run import Program, Run

_ANYWHERE = "-R|--repo= --hostname="
_BEFORE_THE_COMMAND = Options(_ANYWHERE)
_FIELDS = f"{_ANYWHERE} -F|--field= -f|--raw-field="
_WITH_A_BODY = Options(f"""{_ANYWHERE} -F|--body-file|--attach= -b|--body= -t|--title=
-a|--assignee= -B|--base= -H|--head= -l|--label= -q|--jq= -T|--template=""")
# By the first word of the command. A letter means something else in each.
_OPTIONS = {
    "api": Options(f"""{_FIELDS} --input= -X|--method= -H|--header= -q|--jq= -p|--preview=
        -t|--template= --cache="""),
    "gist": Options("-a|--add= -d|--desc= -f|--filename= -r|--remove="),
    "issue": _WITH_A_BODY,
    "pr": _WITH_A_BODY,
    "release": Options(f"""{_ANYWHERE} -F|--notes-file= -n|--notes= -t|--title= -O|--output=
        -A|--archive= -D|--dir= --pattern= --discussion-category= --notes-start-tag= --target="""),
    "repo": Options(f"{_ANYWHERE} -b|--branch= -s|--source= -u|--upstream-remote-name="),
    "workflow": Options(f"{_FIELDS} -r|--ref="),
}


def _forge(run: Run) -> str | None:
    group = next(iter(_BEFORE_THE_COMMAND.read(run.args).operands), "")
    if group not in _OPTIONS:
        return None
    arguments = _OPTIONS[group].read(run.args)
    if arguments.has("-h --help"):
        return None
    command, operands = " ".join(arguments.operands[:2]), arguments.operands[2:]
    for file in _files_sent(command, operands, arguments):
        if file != "-":
            run.reads(file)
    is_forced = arguments.last("--force") not in (None, "false")
    if command == "repo delete" or (command == "repo sync" and is_forced):
        run.does(Kind.REWRITE_REMOTE, f"{run.name} {command}")
    elif command in ("pr checkout", "mr checkout"):  # a later push goes to that branch
        run.process.trace.files.steps.add(Step(Verb.SWITCH, None, name=UNKNOWN))
    elif command == "repo clone" and operands:
        named = operands[: len(operands) - len(arguments.after_dashes or [])] or operands
        folder = named[1] if named[1:] else posixpath.basename(named[0]).removesuffix(".git")
        run.process.make_folder(f"{folder}/.git")
    elif command == "release download" and (output := arguments.last("-O")):
        if output == "-":
            return DOWNLOAD
        run.writes(output, DOWNLOAD)
    elif group == "api" and _rewrites_history(arguments):
        run.does(Kind.REWRITE_REMOTE, f"{run.name} api")
    return DOWNLOAD if group == "api" or command == "gist view" else None


def _files_sent(command: str, operands: list[str], arguments: Arguments) -> list[str]:
    files = arguments.values("--add --body-file --input --notes-file")
    fields = [field.partition("=")[2] for field in arguments.values("--field")]
    files += [value[1:] for value in fields if value.startswith("@")]
    if command in ("gist create", "gist new"):
        files += operands
    elif command in ("release create", "release new", "release upload"):  # a tag comes first
        files += [asset.partition("#")[0] for asset in operands[1:]]
    return files


def _rewrites_history(arguments: Arguments) -> bool:
    method = (arguments.last("-X") or "").lstrip("=").upper()
    endpoint = plain(arguments.operands[-1]).partition("?")[0]
    if "/git/refs/" in endpoint:
        return method == "DELETE" or (
            method == "PATCH" and "force=true" in arguments.values("-F -f")
        )
    is_repository = re.fullmatch(r"(?:https://[^/]+)?/?repos/[^/]+/[^/]+/?", endpoint)
    return method == "DELETE" and bool(is_repository)


PROGRAMS: dict[str, Program] = {"gh": _forge, "glab": _forge}
