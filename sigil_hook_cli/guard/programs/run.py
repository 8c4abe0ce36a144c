"""One run of a program: what a row of the table is told, and how it reports what it would do.

Arguments and paths are text in the sense of `model.text`: they may hold markers for unknown parts
and for wildcards. Whatever a program asks of its run has one answer. Where there could be several,
the program is called again for each.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

from sigil_hook_cli.guard.model.effects import GitLoss, Kind
from sigil_hook_cli.guard.model.machines import Machine, Mount
from sigil_hook_cli.guard.model.process import Process
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN, Rough

# Returns what the program prints, or None if that is not known. A filter, which prints only some
# of the lines that it returns, makes them `Rough`.
Program = Callable[["Run"], str | None]

_SCAFFOLDING = frozenset({"create", "new", "startproject", "venv", "virtualenv"})


class Language(StrEnum):
    SHELL = "shell"  # the person's own, which may be bash or zsh
    BASH = "bash"
    ZSH = "zsh"
    PYTHON = "python"
    JAVASCRIPT = "javascript"
    TYPESCRIPT = "typescript"
    PERL = "perl"
    PHP = "php"
    RUBY = "ruby"
    SQL = "sql"
    APPLESCRIPT = "applescript"


class Source(NamedTuple):
    """Code for an interpreter."""

    language: Language
    code: str
    args: Sequence[str] = ()  # the script's name, and then its arguments
    file: str | None = None  # where the code came from, if not from the text that runs it
    options: str = ""  # a shell's, by their letters, such as "eu"


class Installed(Protocol):
    """The programs and languages that the guard knows. They call one another through this."""

    def program(self, name: str) -> Program: ...

    def interpret(self, run: "Run", source: Source) -> str: ...


class Run:
    __slots__ = ("args", "installed", "name", "process", "stdin")

    def __init__(
        self, installed: Installed, process: Process, name: str, args: Sequence[str], stdin: str
    ) -> None:
        self.installed = installed
        self.process = process
        self.name = name  # without its folder, and in lower case
        self.args = args
        self.stdin = stdin  # empty if nothing is piped or redirected into it

    def variable(self, name: str) -> str:
        """Return an environment variable: "" if it is unset, UNKNOWN if the call never set it."""
        return self.process.variable(name)

    def path(self, text: str, folder: str | None = None) -> str:
        """Return `text` as an absolute path, from `folder` or else the working folder."""
        return self.process.path(text, folder)

    def is_temporary(self, text: str) -> bool:
        paths = self.process.trace.paths
        return paths.is_temporary(paths.real(self.path(text)))

    def reads(self, path: str, *, recursive: bool = False) -> str:
        """Note a read. Return the content if this same call wrote or fetched it, else UNKNOWN."""
        return self.process.read(path, recursive=recursive)

    def writes(
        self, path: str, content: str | None = None, *, recursive: bool = False, keeps: bool = False
    ) -> None:
        """Note a write. One that `keeps` destroys nothing, as appending does."""
        self.process.write(path, content, recursive=recursive, keeps=keeps)

    def deletes(self, path: str, *, recursive: bool = False) -> None:
        self.process.note(Kind.DELETE, path, recursive)

    def moves(self, old: str, new: str) -> None:
        """Note that `old` is moved away, so that deleting `new` later counts as deleting `old`."""
        self.process.note(Kind.MOVE, old, True)
        self.process.trace.files.move(self.path(old), self.path(new))

    def links(self, path: str, target: str) -> None:
        """Note a new link at `path`, so that later effects follow it to the absolute `target`."""
        self.writes(path)
        self.process.trace.files.link(self.path(path), target)

    def does(
        self,
        kind: Kind,
        target: str,
        *,
        recursive: bool = False,
        keeps: bool = False,
        loss: GitLoss | None = None,
    ) -> None:
        """Note any effect. For the kinds whose target is a path, a relative one will do."""
        self.process.note(kind, target, recursive, keeps=keeps, loss=loss)

    def spend(self, steps: int) -> None:
        """Count work that can outgrow the arguments' length. Raises OverBudget."""
        self.process.trace.budget.spend(steps)

    def with_args(self, args: Sequence[str], name: str | None = None) -> "Run":
        return Run(self.installed, self.process, name or self.name, args, self.stdin)

    def within(
        self,
        folder: str | None = None,
        variables: Mapping[str, str | None] | None = None,
        *,
        inherits: bool = True,
    ) -> "Run":
        """Return this run in another folder or with other variables. None takes one away."""
        process = self.process.child(variables, folder=folder, inherits=inherits)
        return Run(self.installed, process, self.name, self.args, self.stdin)

    def elsewhere(
        self,
        keeps: frozenset[Kind],
        folder: str,
        variables: Mapping[str, str | None],
        mounts: Sequence[Mount] = (),
    ) -> "Run":
        """Return this run on another machine or in a container, where only `keeps` matter.

        What it does below one of `mounts` happens here, and all of that matters.
        """
        self.process.trace.environment.has_guessed = True  # its folders and users are not ours
        machine = Machine(keeps, mounts, self.process.machine)
        process = self.process.child(variables, folder=folder, inherits=False, machine=machine)
        return Run(self.installed, process, self.name, self.args, self.stdin)

    def execute(self, argv: Sequence[str], *, stdin: str | None = None) -> str:
        """Start another program, by default on the same input. Return what it prints."""
        stdin = self.stdin if stdin is None else stdin
        return start(self.installed, self.process.child(), argv, stdin) if argv else ""

    def script(self, code: str, args: Sequence[str] = ()) -> str:
        """Run shell text in a new `sh`, with `args` as $0, $1 and on. Return what it prints."""
        return self.interpret(Source(Language.BASH, code, args))

    def interpret(self, source: Source) -> str:
        """Run code in a new interpreter, on the same input. Return what it prints."""
        return self.installed.interpret(self, source)


def start(installed: Installed, process: Process, argv: Sequence[str], stdin: str) -> str:
    """Run the program that `argv` names, as the new `process`. Return what it prints."""
    budget = process.trace.budget
    budget.spend(1 + len(argv) // 4)
    process.program = argv
    name = argv[0].rpartition("/")[2]
    process.note(Kind.RUN, name)
    if argv[0].startswith(DOWNLOAD):
        process.note(Kind.RUN_DOWNLOAD, "the shell")
    elif argv[0] == UNKNOWN:  # it may be a wrapper or nothing at all, as in `$SUDO rm -rf x`
        rest = list(itertools.dropwhile(lambda word: word == UNKNOWN, argv))
        if rest and process.content(rest[0]) == UNKNOWN:  # and not a file for `$EDITOR`
            start(installed, process.child(), rest, stdin)
    if len(argv) > 1 and (_is_scaffolding(name) or _is_scaffolding(argv[1])):
        _note_new_project(process, argv[1:3] if _is_scaffolding(name) else argv[2:4])
    is_made_here = "/" in argv[0] and process.content(argv[0]) != UNKNOWN
    run = Run(installed, process, name.lower(), argv if is_made_here else argv[1:], stdin)
    output = installed.program("#!" if is_made_here else run.name)(run)
    if output is None:
        return DOWNLOAD if DOWNLOAD in stdin else UNKNOWN
    budget.spend(len(output) // 64)
    return Rough(output) if isinstance(stdin, Rough) else output


def _is_scaffolding(word: str) -> bool:
    return word in _SCAFFOLDING or word.startswith("create-")


def _note_new_project(process: Process, words: Sequence[str]) -> None:
    """Take `cargo new app`, `npx create-vite app` and their many kin to make the folder `app`."""
    for word in words:
        if not word.startswith("-"):
            process.make_folder(word)


def both(first: Program, second: Program) -> Program:
    """Combine two rows, for a program with two kinds of effect. `first` prints nothing."""
    return lambda run: first(run) or second(run)
