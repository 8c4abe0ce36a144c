"""One run of a program: what a row of the table is told, and how it reports what it would do."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from sigil_hook_cli.guard.effects import Kind

if TYPE_CHECKING:
    from sigil_hook_cli.guard.shell.machine import Shell

# Returns what the program prints, or None if that is not known.
Program = Callable[["Run"], str | None]


class Run:
    def __init__(self, shell: "Shell", name: str, args: Sequence[str], stdin: str) -> None:
        self.shell = shell
        self.name = name  # without its folder
        self.args = args
        self.stdin = stdin  # empty if nothing is piped or redirected into it

    def variable(self, name: str) -> str:
        """Its value as the program would see it, such as HOME or PWD; UNKNOWN if not known."""
        return self.shell.values_of(name)[0]

    def path(self, text: str) -> str:
        """Absolute, from the working folder. A leading `~` is the home folder."""
        return self.shell.path(text)

    def reads(self, path: str, *, recursive: bool = False) -> str:
        """Returns the content if this same command wrote or downloaded it, else UNKNOWN."""
        return self.shell.read(path, recursive)

    def writes(self, path: str, content: str | None = None, *, recursive: bool = False) -> None:
        self.shell.write(path, content, recursive)

    def deletes(self, path: str, *, recursive: bool = False) -> None:
        self.does(Kind.DELETE, path, recursive=recursive)

    def does(self, kind: Kind, target: str, *, recursive: bool = False) -> None:
        """Any effect. For the kinds whose target is a path, a relative one will do."""
        self.shell.note(kind, target, recursive)

    def execute(
        self, argv: Sequence[str], *, stdin: str | None = None, cwd: str | None = None
    ) -> str:
        """Start another program, by default on the same input. Returns what it prints."""
        return self.shell.child(cwd).execute(argv, self.stdin if stdin is None else stdin)

    def script(self, code: str, args: Sequence[str] = (), *, cwd: str | None = None) -> str:
        """Run shell text in a new shell, with `args` as $0, $1 and on. Returns what it prints."""
        return self.shell.child(cwd, args).run_script(code, self.stdin)

    def elsewhere(self, keeps: Callable[[Kind], bool]) -> "Run":
        """The same run on another machine or in a container, where only some effects matter."""
        return Run(self.shell.remote(keeps), self.name, self.args, self.stdin)


def both(first: Program, second: Program) -> Program:
    """For a program with two kinds of effect. `first` prints nothing."""
    return lambda run: first(run) or second(run)
