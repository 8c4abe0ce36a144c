"""Installers, as far as they can change the guard: its package, or the environment that it is in.

Changing an environment is noted as a write inside it. Whether that one is the guard's own is for
the rules to say, as it is for any other path.
"""

import posixpath
import re
from collections.abc import Sequence

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import SOME, is_known, plain
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.run import Program, Run

UV_OPTIONS = """-p|--python= --directory= --project= --config-file= --cache-dir= --color= --from=
    -w|--with= --with-editable= --with-requirements= --constraints= --overrides= --index=
    --default-index= -i|--index-url= --extra-index-url= -f|--find-links= --index-strategy=
    --keyring-provider= -P|--upgrade-package= --reinstall-package= --refresh-package= --resolution=
    --prerelease= --exclude-newer= --link-mode= -C|--config-setting= --python-platform=
    --allow-insecure-host= -q|--quiet -v|--verbose -n|--no-cache -U|--upgrade --offline --refresh
    --reinstall --no-config --no-progress"""
_INSTALLER = Options(
    f"""{UV_OPTIONS} -r|--requirement|--requirements= -c|--constraint= -t|--target= --prefix=
    --root= --log= --proxy= --retries= --timeout= --trusted-host= --cert= --pip-args= --suffix=
    --all --prune --dry-run -h|--help""",
    abbreviates=True,
)
_CHANGES = frozenset({"install", "reinstall", "remove", "sync", "uninstall", "update", "upgrade"})
_CHANGES_OF_ALL = ("reinstall-all", "reset", "uninstall-all", "upgrade-all")
_MAX_NAME = 512
# A requirement, a wheel, a folder or a URL.
_OURS = r"(?i)(?:.*[/=])?(?:sigil[-_.]?hook(?:[-_.]cli)?|sigil$)(?![-_]?[a-z])[^/]*/?"


def _is_ours(requirement: str) -> bool:
    name = plain(requirement).partition(" @")[0][-_MAX_NAME:]
    return "sigil" in name.lower() and re.fullmatch(_OURS, name) is not None


def _change_in(arguments: Arguments) -> tuple[str, Sequence[str]]:
    """Return an installer's subcommand and its operands. A rehearsal has none."""
    is_real = arguments.operands and not arguments.has("--dry-run --help")
    return (arguments.operands[0], arguments.operands[1:]) if is_real else ("", [])


def change_named(run: Run) -> None:
    """Note the installing or removing of the guard's package, by any manager."""
    verb, names = _change_in(_INSTALLER.read(run.args))
    if verb in _CHANGES and any(map(_is_ours, names)):
        run.does(Kind.OPERATE, f"{run.name} {verb}")


def change_tools(run: Run) -> None:
    """Follow `pipx` and `uv tool`, which keep each tool in an environment of its own."""
    change_named(run)
    arguments = _INSTALLER.read(run.args)
    verb, names = _change_in(arguments)
    if verb in _CHANGES_OF_ALL:
        is_change = not any(map(_is_ours, run.args))  # only `--skip` names one
    elif verb in ("inject", "unexpose", "uninject"):
        is_change = any(map(_is_ours, names[:1]))
    elif verb == "manifest":
        is_change = arguments.has("--prune")  # it removes each tool that is not listed
    elif verb == "runpip":
        is_change = any(map(_is_ours, names[:1])) and bool(_CHANGES.intersection(names))
    else:
        # A name that is not known most likely comes from the list of all tools.
        is_any = verb == "uninstall" and not all(is_known(name[:1]) for name in names)
        is_change = is_any or (verb in _CHANGES and arguments.has("--all"))
    if is_change:
        run.does(Kind.OPERATE, f"{run.name} {verb}")


def pip(run: Run) -> None:
    change_named(run)
    arguments = _INSTALLER.read(run.args)
    if _change_in(arguments)[0] not in _CHANGES:
        return
    folder = arguments.last("--target --prefix") or _environment(run, arguments)
    if folder and is_known(folder) and not arguments.has("--user"):
        run.writes(f"{folder}/{SOME}", keeps=True)


def _environment(run: Run, arguments: Arguments) -> str | None:
    """Return the environment that pip installs into, if the call itself chooses one."""
    python = arguments.last("--python") or ""
    if run.name == "uv":
        python = python or run.variable("UV_PYTHON")
    elif not python:
        python = run.process.program[0]
        if "/" not in python:
            python = run.variable("PATH").partition(":")[0] + "/pip"
    if "/" not in python or not is_known(python):
        return run.variable("VIRTUAL_ENV") if run.name == "uv" else None
    folder = posixpath.dirname(python)
    if posixpath.basename(folder) == "bin":
        return posixpath.dirname(folder) or "."
    return python if arguments.has("--python") else None


def make_environment(run: Run) -> None:
    """Follow `uv venv` and Python's `venv`, which replace an environment that is there."""
    for folder in Options(f"{UV_OPTIONS} --prompt=").read(run.args).operands:
        if is_known(folder):
            run.writes(f"{folder}/pyvenv.cfg", keeps=True)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["venv", "virtualenv"], make_environment),
    "pip": pip,
}
