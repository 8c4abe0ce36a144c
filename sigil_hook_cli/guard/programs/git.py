"""git: its own options, settings and aliases, and the table of its commands."""

import re
import shlex

from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.model.budget import Unreadable
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.steps import Verb
from sigil_hook_cli.guard.model.text import UNKNOWN
from sigil_hook_cli.guard.programs import (
    git_changes,
    git_discards,
    git_queries,
    git_refs,
    git_remotes,
)
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.git_command import GitCommand, Subcommand, git_options
from sigil_hook_cli.guard.programs.run import Program, Run

_GLOBAL = Options(
    """-C= -c= --config-env= --git-dir= --work-tree= --namespace= --attr-source= --shallow-file=
    --super-prefix= -h|--help -v|--version""",
    in_order=True,
)
# What `git config` sets is remembered as the content of a file, under a name that no path has.
_SAVED_SETTINGS = "git's settings"
_MAX_SETTINGS = 32  # from the environment
_MAX_ALIASES = 16


def _git(run: Run) -> str | None:
    own = _GLOBAL.read(run.args)
    for _ in range(_MAX_ALIASES):
        if not own.operands or own.has("-h -v"):
            return None
        name, *rest = own.operands
        settings = _settings(run, own)
        alias = None if name in _SUBCOMMANDS else settings.get(f"alias.{name.lower()}")
        if alias is None:
            return _follow(run, own, settings)
        if alias.startswith("!"):
            return _in_work_tree(run, own)[0].script(alias[1:] + ' "$@"' * bool(rest), own.operands)
        expanded = _GLOBAL.read([*_words(alias), *rest])
        own = expanded._replace(options=own.options + expanded.options)
    raise Unreadable("its git aliases name one another too many times")


def _follow(run: Run, own: Arguments, settings: dict[str, str]) -> str | None:
    name, *rest = own.operands
    if name not in _SUBCOMMANDS:
        return None
    subcommand = _SUBCOMMANDS[name]
    arguments = subcommand.options.read(rest)
    if arguments.has("--help" if name in ("grep", "ls-remote") else "-h --help"):
        return None
    run, git_dir = _in_work_tree(run, own)
    run = run.with_args(rest, f"git {name}")
    return subcommand.follow(GitCommand(run, arguments, settings, git_dir))


def _words(alias: str) -> list[str]:
    try:
        return shlex.split(alias)
    except ValueError:  # git refuses it too
        return []


def _in_work_tree(run: Run, own: Arguments) -> tuple[Run, str | None]:
    """Return the run in the folder where git works, and the repository if one is named."""
    for folder in filter(None, own.values("-C")):
        run = run.within(folder)
    git_dir = own.last("--git-dir") or _variable(run, "GIT_DIR")
    git_dir = git_dir and run.path(git_dir)
    tree = own.last("--work-tree") or _variable(run, "GIT_WORK_TREE")
    if tree and not is_within(run.path("."), run.path(tree)):
        git_dir = git_dir or run.path(".git")
        run = run.within(tree)
    return run, git_dir or None


def _variable(run: Run, name: str) -> str:
    """Return a variable that the call sets. Those of git are taken to be unset otherwise."""
    value = run.variable(name)
    return "" if value == UNKNOWN else value


def _settings(run: Run, own: Arguments) -> dict[str, str]:
    """Return what the call sets: with `git config`, in the environment, and in options."""
    saved = run.process.trace.files.contents(_SAVED_SETTINGS)[-1]
    run.spend(len(saved) // 64)
    entries = saved.split("\0")[1:]
    count = _variable(run, "GIT_CONFIG_COUNT")
    for at in range(min(int(count), _MAX_SETTINGS) if re.fullmatch("[0-9]{1,4}", count) else 0):
        key, value = (run.variable(f"GIT_CONFIG_{part}_{at}") for part in ("KEY", "VALUE"))
        entries.append(f"{key}={value}")
    for option, entry in own.options:
        if option == "--config-env":
            key, _, variable = entry.rpartition("=")
            entries.append(f"{key}={run.variable(variable)}")
        elif option == "-c":
            entries.append(entry if "=" in entry else f"{entry}=true")
    return {key.lower(): value for key, _, value in (entry.partition("=") for entry in entries)}


def _save_setting(run: Run, key: str, value: str) -> None:
    files = run.process.trace.files
    saved = files.contents(_SAVED_SETTINGS)[-1]
    files.write(_SAVED_SETTINGS, f"{saved}\0{key}={value}", is_certain=True)


_CONFIG_READS = "--list --get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool"
_CONFIG_EDITS = "--edit --unset --unset-all --remove-section --rename-section"
_CONFIG = git_options(f"""-f|--file= -t|--type= --blob= --comment= --default=
--url= --value= --global --name-only {_CONFIG_READS} {_CONFIG_EDITS}""")


def _config(git: GitCommand) -> None:
    run, arguments = git.run, git.arguments
    verb, *operands = arguments.operands or ["list"]
    if verb not in ("edit", "get", "list", "remove-section", "rename-section", "set", "unset"):
        operands = arguments.operands  # the older form, in which options say what to do
        verb = "set" if len(operands) > 1 and not arguments.has(f"-l {_CONFIG_READS}") else "get"
    if arguments.has(f"-e {_CONFIG_EDITS}"):
        verb = "edit"
    variable = "GIT_CONFIG_GLOBAL" if arguments.has("--global") else "GIT_CONFIG"
    file = arguments.last("-f") or _variable(run, variable)
    if verb in ("get", "list"):
        if file and not arguments.has("--name-only"):
            run.reads(file)
        return
    if file and not run.path(file).endswith("/.git/config"):  # there, only the setting matters
        run.writes(file)
    if verb == "set" and len(operands) > 1:
        _save_setting(run, operands[0], operands[1])
        if operands[0].lower() == "core.hookspath":
            run.does(Kind.PERSIST, "git config core.hooksPath")


def _archive(git: GitCommand) -> None:
    git_remotes.note_address(git)
    for file in git.arguments.values("--add-file"):
        git.run.reads(file)
    for file in git.arguments.values("-o"):
        git.run.writes(file)


_UP_TO_THE_COMMAND = Options(in_order=True)


def _bisect(git: GitCommand) -> None:
    verb, *rest = git.arguments.operands or [""]
    if verb == "run":
        git.run.execute(_UP_TO_THE_COMMAND.read(rest).operands)
    elif verb == "reset":
        git.step(Verb.SWITCH, name=UNKNOWN)


_ARCHIVE = git_options("""-o|--output= --add-file= --add-virtual-file=
--exec= --format= --mtime= --prefix= --remote=""")

_SUBCOMMANDS = {
    **git_changes.SUBCOMMANDS,
    **git_discards.SUBCOMMANDS,
    **git_queries.SUBCOMMANDS,
    **git_refs.SUBCOMMANDS,
    **git_remotes.SUBCOMMANDS,
    "archive": Subcommand(_ARCHIVE, _archive),
    "bisect": Subcommand(_UP_TO_THE_COMMAND, _bisect),
    "config": Subcommand(_CONFIG, _config),
}

PROGRAMS: dict[str, Program] = {"git": _git}
