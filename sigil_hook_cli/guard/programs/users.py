"""Programs that run a command as another user, mostly without the caller's variables."""

from sigil_hook_cli.guard.model.effects import Reach
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.reach import reaching
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.wrapping import assignments, leading, one_of, passed, readings

# The other user has these too. The caller's values stand in, since they name what is guarded.
_ALWAYS_SET = ("HOME", "LOGNAME", "PATH", "SHELL", "USER")
_SUDO = leading("""-C|--close-from= -D|--chdir= -g|--group= -h|--host= -p|--prompt= -R|--chroot=
    -r|--role= -t|--type= -U|--other-user= -T|--command-timeout= -u|--user= -a= -c= -A|--askpass
    -B|--bell -b|--background -E|--preserve-env -e|--edit -H|--set-home -i|--login -K -l|--list
    -k|--reset-timestamp -N|--no-update -n|--non-interactive -P|--preserve-groups -S|--stdin
    -s|--shell -v|--validate -V""")
_DOAS = leading("-a= -C= -u= -L -n -s")
_PKEXEC = leading("-u|--user= --keep-cwd --disable-internal-agent")
_SU_OPTIONS = """-c|--command|--session-command= -g|--group= -G|--supp-group= -s|--shell= -l|--login
    -w|--whitelist-environment= -u|--user= -m|-p|--preserve-environment -h|--help -V|--version"""
_SU = Options(_SU_OPTIONS, abbreviates=True)


def _afresh(run: Run, folder: str | None = None, kept: str = "") -> Run:
    """Return the run with no variables but the usual ones and those in the list `kept`."""
    names = [*_ALWAYS_SET, *filter(None, kept.split(","))]
    return run.within(folder, passed(run, names), inherits=False)


def _sudo(run: Run) -> str | None:
    with reaching(run, Reach(is_privileged=True)):
        return one_of(_start_with_sudo(run, each) for each in readings(_SUDO, run.args))


def _start_with_sudo(run: Run, arguments: Arguments) -> str | None:
    variables, argv = assignments(arguments.operands)
    if variables and argv and argv[0].startswith("-"):  # options may follow the variables
        more = _SUDO.read(argv)
        arguments, argv = more._replace(options=arguments.options + more.options), more.operands
    if arguments.has("-l -v -K -V --help --version"):
        return None
    if run.name == "sudoedit" or arguments.has("-e"):
        for file in argv:
            run.writes(file)
        return None
    folder = arguments.last("-D")
    if arguments.has("-i") and not folder:
        folder = run.process.expand_home("~" + (arguments.last("-u") or "root"))
    kept = arguments.values("-E")
    there = run.within(folder) if "" in kept else _afresh(run, folder, ",".join(kept))
    there = there.within(None, variables)
    if not arguments.has("-i -s"):
        return there.execute(argv) if argv else None
    if not any("$" in word for word in argv):
        return there.execute(argv or ["sh"])
    # Its shell gets every special character escaped, except for `$`.
    escaped = (word.translate({ord(each): f"\\{each}" for each in '\\"`'}) for word in argv)
    return there.script(" ".join(f'"{word}"' for word in escaped))


def _doas(run: Run) -> str | None:
    arguments = _DOAS.read(run.args)
    if arguments.has("-C -L"):
        return None
    return _afresh(run).execute(arguments.operands or ["sh"])


def _pkexec(run: Run) -> str | None:
    return _afresh(run).execute(_PKEXEC.read(run.args).operands or ["sh"])


def _su(run: Run) -> str | None:
    if run.name == "runuser":
        direct = leading(_SU_OPTIONS).read(run.args)
        if direct.has("-u"):
            return run.execute(direct.operands)
    arguments = _SU.read(run.args)
    if arguments.has("-h -V"):
        return None
    has_dash = arguments.operands[:1] == ["-"]
    user, *shell_args = arguments.operands[has_dash:] or ["root"]
    if has_dash or arguments.has("-l"):
        run = _afresh(run, run.process.expand_home(f"~{user}"), ",".join(arguments.values("-w")))
    code = arguments.last("-c")
    command = [] if code is None else ["-c", code]
    return run.execute([arguments.last("-s") or "sh", *command, *shell_args])


def _sg(run: Run) -> str | None:
    words = [word for word in run.args if word not in ("-", "-c")]
    return run.execute(["sh", "-c", words[1]] if words[1:] else ["sh"])


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["runuser", "su"], _su),
    **dict.fromkeys(["sudo", "sudoedit"], _sudo),
    "doas": _doas,
    "pkexec": _pkexec,
    "sg": _sg,
}
