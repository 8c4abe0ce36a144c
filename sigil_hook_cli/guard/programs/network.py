"""Programs that connect to another machine, to run commands there or to exchange files."""

import posixpath
import re

from sigil_hook_cli.guard.model.effects import PATH_KINDS, Kind, Reach
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN, plain
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.copies import Destination, copy
from sigil_hook_cli.guard.programs.reach import coming_from, may_change, reaching
from sigil_hook_cli.guard.programs.run import Program, Run

# That machine's files are not this project, except that losing them wholesale is as bad.
_MATTERS_THERE = frozenset(Kind) - PATH_KINDS - {Kind.PERSIST} | {Kind.DELETE}
_REMOTE_PATH = r"(?:\w+://)?(?:[^/@:]+@)?(\[[^/\]]+\]|[^/:]+):(.*)"

_SSH = Options(
    "-b= -B= -c= -D= -e= -E= -F= -i= -I= -J= -l= -L= -m= -o= -O= -p= -P= -Q= -R= -S= -w= -W=",
    in_order=True,
)


def _ssh(run: Run) -> None:
    before = _SSH.read(run.args)
    host, *rest = before.operands or [""]
    after = _SSH.read(rest)  # more options may follow the host
    arguments = after._replace(options=before.options + after.options)
    if not host or arguments.has("-G -Q -V"):
        return
    run.does(Kind.FETCH, host)
    for file in arguments.values("-E"):
        run.writes(file, keeps=True)
    settings = _settings(arguments)
    for name in ("proxycommand", "localcommand"):
        if name in settings:
            run.script(settings[name])
    code = " ".join(arguments.operands) or settings.get("remotecommand") or run.stdin
    if code and not arguments.has("-N -O -W"):
        paths = run.process.trace.paths
        variables = {"HOME": paths.home, "USER": posixpath.basename(paths.home), "PATH": UNKNOWN}
        run.elsewhere(_MATTERS_THERE, paths.project, variables).script(code)


def _settings(arguments: Arguments) -> dict[str, str]:
    """Return what ssh is given with -o. The first value of a setting is the one that counts."""
    found = (re.match(r"(?s)(\w+)[\s=]+(.*)", value) for value in reversed(arguments.values("-o")))
    return {setting[1].lower(): setting[2] for setting in found if setting}


_SCP = Options("-c= -D= -F= -i= -J= -l= -o= -P= -S= -X=")
_RSYNC = Options(
    """-a|--archive -r|--recursive -d|--dirs -R|--relative -n|--dry-run -V|--version
    --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded
    --remove-source-files|--remove-sent-files -e|--rsh= -f|--filter= -B|--block-size=
    -M|--remote-option= -T|--temp-dir= -@|--modify-window= --address= --backup-dir= --bwlimit=
    --checksum-choice|--cc= --checksum-seed= --chmod= --chown= --compare-dest= --config=
    --compress-choice|--zc= --compress-level|--zl= --compress-threads= --confine-root= --contimeout=
    --copy-as= --copy-dest= --debug= --early-input= --exclude= --exclude-from= --files-from=
    --groupmap= --iconv= --include= --include-from= --info= --link-dest= --log-file=
    --log-file-format= --max-alloc= --max-delete= --max-size= --min-size= --only-write-batch=
    --out-format= --outbuf= --partial-dir= --password-file= --port= --protocol= --read-batch=
    --rsync-path= --skip-compress= --sockopts= --stderr= --stop-after= --stop-at= --suffix=
    --timeout= --usermap= --write-batch=""",
    negates=True,
)


def _scp(run: Run) -> None:
    arguments = _SCP.read(run.args)
    if len(arguments.operands) > 1:
        *sources, target = arguments.operands
        _transfer(run, sources, Destination.of(run, target, sources), arguments.has("-r"))


def _rsync(run: Run) -> None:
    arguments = _RSYNC.read(run.args)
    if len(arguments.operands) < 2 or arguments.has("-n -V --help --list-only"):
        return
    *sources, target = arguments.operands
    # It copies what is in "folder/", and without the slash the folder itself.
    sources = [source + "." if source.endswith("/") else source for source in sources]
    recursive = arguments.has("-a -r")
    destination = Destination.of(run, target, sources)._replace(keeps_parents=arguments.has("-R"))
    with reaching(run, keeps=arguments.has("--ignore-existing")):
        _transfer(run, sources, destination, recursive)
    if not re.match(_REMOTE_PATH, target):
        _note_other_changes(run, arguments, sources, destination)
    for file in arguments.values("--log-file"):
        run.writes(file, keeps=True)
    deletes = arguments.has("--delete") and arguments.last("--max-delete") != "0"
    is_spared = "--delete-excluded" not in run.args and not arguments.has("--include -f")
    spared = tuple(plain(name) for name in arguments.values("--exclude") if is_spared)
    for source in sources:
        remote = re.match(_REMOTE_PATH, source)
        if not remote and arguments.has("--remove-source-files"):
            run.does(Kind.MOVE, source, recursive=recursive)
        if deletes and not re.match(_REMOTE_PATH, target):
            mirror = destination.places(remote[2] if remote else source)[0]
            # What the source has too is not deleted, unless it is excluded as well.
            is_comparable = not remote and "--delete-excluded" not in run.args
            reach = coming_from(run, source) if is_comparable else Reach()
            reach = Reach(source=UNKNOWN) if remote else reach
            with reaching(run, reach._replace(spared=spared)):
                run.deletes(posixpath.normpath(mirror), recursive=True)
            run.process.make_folder(mirror)  # it is emptied, but stays


def _note_other_changes(
    run: Run, arguments: Arguments, sources: list[str], destination: Destination
) -> None:
    """Note what rsync may replace under names that are not its sources' own."""
    is_cut = arguments.has("-R") and any("/./" in source for source in sources)
    if is_cut or arguments.has("--files-from"):
        may_change(run, destination.path)
    if arguments.has("-b --backup"):
        suffix = arguments.last("--suffix") or "~"
        may_change(run, arguments.last("--backup-dir") or destination.path + suffix)


def _transfer(run: Run, sources: list[str], destination: Destination, recursive: bool) -> None:
    """Note a copy in which either end may be on another machine."""
    if remote_end := re.match(_REMOTE_PATH, destination.path):
        run.does(Kind.FETCH, plain(remote_end[1]))
    for source in sources:
        remote = re.match(_REMOTE_PATH, source)
        if remote:
            run.does(Kind.FETCH, plain(remote[1]))
            for place in [] if remote_end else destination.places(remote[2]):
                run.writes(place)
                if recursive:
                    may_change(run, place)
        elif remote_end:
            run.reads(source, recursive=recursive)
        else:
            copy(run, source, destination, recursive=recursive)


_NETCAT = Options("""-c|--sh-exec= -e|--exec= --lua-exec= -o|--output|--hex-dump= -l|--listen -g=
-G= -i|--idle-timeout= -I= -m|--max-conns= -M= -O= -p|--source-port= -P= -q= -s|--source= -T= -V=
-w|--wait= -W= -x= -X= --allow= --allowfile= --delay= --deny= --denyfile= --proxy= --proxy-auth=
--proxy-dns= --proxy-type= --ssl-alpn= --ssl-cert= --ssl-ciphers= --ssl-key= --ssl-servername=
--ssl-trustfile= -h|--help""")


def _netcat(run: Run) -> str | None:
    arguments = _NETCAT.read(run.args)
    if arguments.has("-h --version"):
        return None
    for host in [] if arguments.has("-l") else arguments.operands[:1]:
        run.does(Kind.FETCH, host)
    for file in arguments.values("-o"):
        run.writes(file, DOWNLOAD)
    if arguments.has("-c -e --lua-exec"):
        run.does(Kind.RUN_DOWNLOAD, run.name)
    return DOWNLOAD


_TELNET = Options("-b= -e= -l= -n= -S= -X=")


def _telnet(run: Run) -> str:
    for host in _TELNET.read(run.args).operands[:1]:
        run.does(Kind.FETCH, host)
    return DOWNLOAD


def _socat(run: Run) -> str:
    addresses = [word for word in run.args if word == "-" or not word.startswith("-")][-2:]
    # With -u the data flows only from the first address, and with -U only to it.
    receiver = 1 if "-u" in run.args else 0 if "-U" in run.args else None
    for at, address in enumerate(addresses):
        kind, colon, rest = address.partition(",")[0].partition(":")
        if "/" in kind and not colon:  # a bare path
            kind, rest = "GOPEN", kind
        kind, rest = kind.upper(), rest.strip("\"'")
        if kind in ("CREAT", "CREATE") or (kind in ("FILE", "GOPEN", "OPEN") and at == receiver):
            run.writes(rest, DOWNLOAD)
        elif kind in ("FILE", "GOPEN", "OPEN"):
            run.reads(rest)
        elif kind.startswith(("TCP", "UDP", "OPENSSL", "SSL")):
            run.does(Kind.FETCH, rest)
    return DOWNLOAD


_MAIL = Options("-a|-A|--attach= -b= -c= -r= -s|--subject= -u=")
_MUTT = Options("-a|-H|-i= -A= -b= -c= -d= -e= -f= -F= -m= -Q= -s=")


def _mail(run: Run) -> None:
    arguments = (_MUTT if run.name == "mutt" else _MAIL).read(run.args)
    files = arguments.values("-a")
    if files and arguments.after_dashes:  # mutt attaches all that stands before the "--"
        files += arguments.operands[: -len(arguments.after_dashes)]
    for file in files:
        run.reads(file)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["mail", "mailx", "mutt"], _mail),
    **dict.fromkeys(["nc", "ncat", "netcat"], _netcat),
    "rsync": _rsync,
    "scp": _scp,
    "socat": _socat,
    "ssh": _ssh,
    "telnet": _telnet,
}
