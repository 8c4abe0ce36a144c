"""Programs that only macOS has: its wrappers, property lists, keychain, services and disks."""

import re
from collections.abc import Sequence

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.run import Language, Program, Run, Source
from sigil_hook_cli.guard.programs.verbs import verbs
from sigil_hook_cli.guard.programs.wrapping import Wrapper, leading

_PLUTIL = Options(
    """-convert= -insert= -replace= -remove= -create= -extract== -type= -expect= -o= -e= -bool=
    -integer= -float= -string= -date= -data= -xml= -json= -p -help""",
    clusters=False,
)
_DEFAULTS = Options("-host=", in_order=True, clusters=False)
_SECURITY = Options("-p=", in_order=True)
_FIND_PASSWORD = Options("-a= -c= -C= -d= -D= -G= -j= -l= -p= -P= -r= -s= -t=")
_EXPORT = Options("-k= -t= -f= -P= -o=")
_OSASCRIPT = Options("-e= -l= -s=", in_order=True)
_ARCH = Options(
    "-arch= -d= -e= -c -h -32 -64 -arm64 -arm64e -i386 -x86_64 -x86_64h",
    in_order=True,
    clusters=False,
)
_XCRUN = Options(
    """-sdk= -toolchain= -f|-find -r|-run -l|-log -v|-verbose -n|-no-cache -k|-kill-cache
    -h|--help --version""",
    in_order=True,
    clusters=False,
)
_LOADS_SERVICE = verbs(Kind.PERSIST, "bootstrap|load|submit")


def _plutil(run: Run) -> None:
    arguments = _PLUTIL.read(run.args)
    output = arguments.last("-o")
    # Without -o it replaces the file, even with the part that it extracts, unless that is raw.
    is_printed = output == "-" or arguments.has("-p")
    is_printed = is_printed or (output is None and arguments.last("-extract") == "raw")
    is_edit = arguments.has("-convert -insert -replace -remove -create -extract")
    for file in arguments.operands:
        if file != "-" and (is_printed or output):
            run.reads(file)
        if is_edit and not is_printed and not arguments.has("-e"):
            run.writes(output or file)


def _defaults(run: Run) -> None:
    verb, *words = _DEFAULTS.read(run.args).operands or [""]
    if not words:
        return
    domain = run.process.expand_home(words[0])
    if "/" not in domain:
        domain = run.process.expand_home(f"~/Library/Preferences/{domain}")
    files = dict.fromkeys([domain, domain.removesuffix(".plist") + ".plist"])
    for file in files:
        if verb in ("delete", "import", "rename", "write"):
            run.writes(file)
        elif verb in ("export", "read"):
            run.reads(file)
    if verb == "export" and words[1:] and words[1] != "-":
        run.writes(words[1])
    starts_code = {"LoginHook", "LogoutHook", "AutoLaunchedApplicationDictionary"} & {*words[1:2]}
    if verb == "write" and starts_code:
        run.does(Kind.PERSIST, f"defaults write {words[1]}")


def _plist_buddy(run: Run) -> None:
    arguments = Options("-c=").read(run.args)
    commands = arguments.values("-c") or run.stdin.splitlines()
    names = {word.lower() for command in commands for word in command.split()[:1]}
    for file in arguments.operands:
        if "print" in names:
            run.reads(file)
        if names - {"exit", "help", "print"}:
            run.writes(file)


def _security(run: Run) -> None:
    arguments = _SECURITY.read(run.args)
    commands = [arguments.operands]
    if arguments.has("-i -p"):
        commands += [line.split() for line in run.stdin.splitlines()]
    for verb, *args in filter(None, commands):
        if _prints_secret(verb, args):
            run.does(Kind.REVEAL_SECRET, f"security {verb}")


def _prints_secret(verb: str, args: Sequence[str]) -> bool:
    """Return whether a command of `security` does. Its name may be cut short."""
    if re.fullmatch(r"find-(g|in)[\w-]*", verb):
        return _FIND_PASSWORD.read(args).has("-g -w")
    if verb == "export":
        return _EXPORT.read(args).last("-t") not in ("certs", "pubKeys")
    return verb.startswith("dump-k")


def _launchctl(run: Run) -> str | None:
    if run.args and run.args[0] in ("asuser", "bsexec"):
        return run.execute(run.args[2:])
    return _LOADS_SERVICE(run)


def _osascript(run: Run) -> None:
    arguments = _OSASCRIPT.read(run.args)
    code, args, file = "\n".join(arguments.values("-e")), ["-e", *arguments.operands], None
    if not code:
        args = arguments.operands or ["-"]
        file = None if args[0] == "-" else run.path(args[0])
        code = run.stdin if file is None else run.reads(args[0])
    if code:
        run.interpret(Source(Language.APPLESCRIPT, code, args, file))


PROGRAMS: dict[str, Program] = {
    "arch": Wrapper(_ARCH, sets="-e", stops="-h"),
    "caffeinate": Wrapper(leading("-t= -w= -d -i -m -s -u")),
    "command": Wrapper(leading("-p -v -V"), stops="-v -V"),  # there it is a program too
    "defaults": _defaults,
    "diskutil": verbs(
        Kind.WIPE_DISK,
        r"(?i:(quiet )?((apfs|ap|cs|corestorage|appleraid|ar) )?"
        r"((erase|delete|zero|random|partition|secure)\w*|reformat|(split|merge)partitions?))",
    ),
    "launchctl": _launchctl,
    "lockf": Wrapper(leading("-t= -k -n -s -w"), skips=1),
    "osascript": _osascript,
    "plistbuddy": _plist_buddy,
    "plutil": _plutil,
    "sandbox-exec": Wrapper(leading("-f= -n= -p= -D=")),
    "security": _security,
    "taskpolicy": Wrapper(leading("-c= -d= -g= -l= -t= -p= -a -b -B -s"), stops="-p"),
    "xcrun": Wrapper(_XCRUN, stops="-f -h"),
}
