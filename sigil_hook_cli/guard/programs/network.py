"""Programs that fetch from the network or send to it."""

import posixpath
import re
from collections.abc import Iterable

from sigil_hook_cli.guard.model.effects import PATH_KINDS, Kind
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN
from sigil_hook_cli.guard.programs.arguments import split
from sigil_hook_cli.guard.programs.files import copy
from sigil_hook_cli.guard.programs.run import Program, Run

_CURL_DATA = "-d -F -H --data --data-ascii --data-binary --data-urlencode --form --header --json"
_CURL = f"""{_CURL_DATA} -A -b -c -C -D -e -E -K -m -o -r -T -u -U -w -x -X -y -Y --cacert --cert
--config --connect-timeout --cookie --cookie-jar --data-raw --dump-header --key --max-time --output
--output-dir --proto --proxy --referer --request --resolve --retry --retry-delay --upload-file
--url --user --user-agent --write-out"""
_WGET = """-a -i -o -O -P -t -T -U --body-file --directory-prefix --header --output-document
--post-data --post-file --timeout --tries --user-agent"""
_SSH = "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W"
_RSYNC = "-e -f --chmod --exclude --exclude-from --filter --include --rsh"
_REMOTE_PATH = re.compile(r"(?:\w+://)?(?:[^/@:]+@)?([^/:]+):")


def _curl(run: Run) -> str:
    arguments = split(run.args, _CURL)
    urls = arguments.operands + arguments.values("--url")
    attached = [
        re.search(r"(?:^|^[\w\[\].-]*=?)[@<]([^;]+)", v) for v in arguments.values(_CURL_DATA)
    ]
    for file in [*arguments.values("-T --upload-file"), *(found[1] for found in attached if found)]:
        run.reads(file)
    folder = next(iter(arguments.values("--output-dir")), "")
    files = arguments.values("-o --output")
    if arguments.has("-O --remote-name --remote-name-all"):
        files += map(_file_name, urls)
    return _download(run, urls, [posixpath.join(folder, file) for file in files] or ["-"])


def _wget(run: Run) -> str:
    arguments = split(run.args, _WGET)
    for file in arguments.values("--post-file --body-file"):
        run.reads(file)
    folder = next(iter(arguments.values("-P --directory-prefix")), "")
    named = [posixpath.join(folder, _file_name(url)) for url in arguments.operands]
    return _download(run, arguments.operands, arguments.values("-O --output-document") or named)


def _httpie(run: Run) -> str:
    arguments = split(run.args, "-a -o --auth --output")
    url, *items = [word for word in arguments.operands if not word.isupper()] or [""]
    for item in items:
        if attached := re.match(r"[\w.-]*:?=?@([^;]+)", item):
            run.reads(attached[1])
    return _download(run, [url], arguments.values("-o --output") or ["-"])


def _download(run: Run, urls: Iterable[str], files: list[str]) -> str:
    for url in urls:
        if url.startswith("file://"):
            run.reads(url.removeprefix("file://"))
        else:
            run.does(Kind.FETCH, url)
    for file in files:
        if file != "-":
            run.writes(file, DOWNLOAD)
    return DOWNLOAD if {"-", "/dev/stdout"} & {*files} else ""


def _file_name(url: str) -> str:
    return posixpath.basename(re.split("[?#]", url)[0]) or "index.html"


def _netcat(run: Run) -> str:
    arguments = split(run.args, "-c -e -i -p -q -s -w")
    for host in arguments.operands[:1]:
        run.does(Kind.FETCH, host)
    if arguments.has("-c -e"):
        run.does(Kind.RUN_DOWNLOAD, run.name)
    return DOWNLOAD


def _ssh(run: Run) -> str:
    host, *command = split(run.args, _SSH, in_order=True).operands or [""]
    run.does(Kind.FETCH, host)
    code = " ".join(split(command, _SSH, in_order=True).operands) or run.stdin
    # That machine's files are not this project, except that losing them wholesale is as bad.
    keeps = frozenset(Kind) - PATH_KINDS - {Kind.PERSIST} | {Kind.DELETE}
    run.elsewhere(keeps, run.process.trace.paths.project, {}).script(code)
    return UNKNOWN


def _transfer(run: Run) -> None:
    arguments = split(run.args, _RSYNC if run.name == "rsync" else "-c -F -i -J -l -o -P -S")
    if len(arguments.operands) < 2 or (run.name == "rsync" and arguments.has("-n --dry-run")):
        return
    *sources, target = arguments.operands
    for remote in filter(None, map(_REMOTE_PATH.match, arguments.operands)):
        run.does(Kind.FETCH, remote[1])
    local = [source for source in sources if not _REMOTE_PATH.match(source)]
    recursive = arguments.has("-a -r --archive --recursive")
    for source in local if arguments.has("--remove-source-files") else []:
        run.does(Kind.MOVE, source, recursive=recursive)
    if _REMOTE_PATH.match(target):
        for source in local:
            run.reads(source, recursive=recursive)
        return
    # rsync copies the contents of "folder/", and the folder itself without the slash.
    copy(
        run,
        [re.sub("/$", "/.", path) for path in local],
        target,
        recursive=recursive,
        kind=Kind.READ,
    )
    if local != sources:
        run.writes(target)
    if any(name.startswith("--del") for name, _ in arguments.options):
        for source in sources:
            run.deletes(posixpath.join(target, posixpath.basename(source)), recursive=True)


def _socat(run: Run) -> str:
    for address in split(run.args).operands:
        kind, _, rest = address.partition(",")[0].partition(":")
        if kind.upper() in ("FILE", "GOPEN", "OPEN"):
            run.reads(rest)
        elif kind.upper().startswith(("TCP", "UDP", "OPENSSL")):
            run.does(Kind.FETCH, rest)
    return DOWNLOAD


def _mail(run: Run) -> None:
    for file in split(run.args, "-a -A -s").values("-a -A"):
        run.reads(file)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["http", "https", "xh"], _httpie),
    **dict.fromkeys(["nc", "ncat", "netcat", "telnet"], _netcat),
    **dict.fromkeys(["rsync", "scp"], _transfer),
    **dict.fromkeys(["aria2c", "wget"], _wget),
    **dict.fromkeys(["curl", "fetch"], _curl),
    **dict.fromkeys(["mail", "mailx", "mutt"], _mail),
    "socat": _socat,
    "ssh": _ssh,
}
