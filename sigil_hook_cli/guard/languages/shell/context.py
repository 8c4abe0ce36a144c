"""A running shell, as its expansions and builtins see it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from sigil_hook_cli.guard.languages.shell.ending import NEVER, Ending, merge
from sigil_hook_cli.guard.languages.shell.streams import Input, Output
from sigil_hook_cli.guard.languages.shell.syntax import Statement
from sigil_hook_cli.guard.languages.shell.variables import Variables
from sigil_hook_cli.guard.model.environment import Scope
from sigil_hook_cli.guard.model.state import State
from sigil_hook_cli.guard.model.text import UNKNOWN, Rough
from sigil_hook_cli.guard.programs.run import Run

K = TypeVar("K", bound=Hashable)


class Aborted(Exception):
    """An expansion ends the shell, as `${name:?}` does."""


@dataclass
class Loop:
    """The states in which `break` and `continue` left a loop's body."""

    broken: list[State] = field(default_factory=list)
    continued: list[State] = field(default_factory=list)


@dataclass(eq=False)
class Frame:
    """Something that can be left early: a shell by `exit`, a function or a file by `return`.

    As a key, its value is the code of the traps that go off when it ends.
    """

    scope: Scope | None = None  # a function's, for its local variables
    endings: list[Ending] = field(default_factory=list)
    has_traps: bool = False
    aborted: State | None = None  # where `set -e` may last have stopped it, before any trap


class Shell(ABC):
    def __init__(self, run: Run, *, is_zsh: bool) -> None:
        self.installed = run.installed
        self.process = run.process
        self.environment = run.process.trace.environment
        self.budget = run.process.trace.budget
        self.variables = Variables(run.process)
        self.inputs = {"0": Input(run.stdin)}  # by descriptor
        self.output: Output | None = None  # while nobody reads it
        self.exits = Frame()
        self.returns: Frame | None = None
        self.loops: list[Loop] = []
        self.keeps_status = self.keeps_last_word = False
        self.folder_changes = 0
        self.programs_started = 0
        self.has_differed = False  # it met something that bash and zsh read in different ways
        self._is_zsh = is_zsh

    @abstractmethod
    def run(self, statement: Statement) -> Ending:
        """Follow a statement from the present state."""

    @abstractmethod
    def test(self, condition: Statement) -> Ending:
        """Follow a statement whose failure is expected, so that `set -e` does not apply."""

    @abstractmethod
    def evaluate(self, code: str, file: str | None = None) -> Ending:
        """Follow text in this shell."""

    @abstractmethod
    def execute(self, argv: Sequence[str], *, finds_functions: bool = True) -> Ending:
        """Follow the function, builtin or program that `argv` names."""

    @abstractmethod
    def show_functions(self, names: Sequence[str]) -> None:
        """Follow the functions that `declare -f` prints, most often for another shell."""

    @abstractmethod
    def subshell(self, body: Callable[[], Ending]) -> Ending:
        """Follow `body` in a copy of this shell. Return how the copy ends, in its own states."""

    def outcomes(self, expand: Callable[[], K]) -> dict[K, State]:
        """Expand some words on each way. Return the different results, each with its state."""

        def unless_aborted() -> K | None:
            try:
                return expand()
            except Aborted:
                self.leave(self.exits, False)
                return None

        found = self.environment.outcomes(unless_aborted)
        return {result: state for result, state in found.items() if result is not None}

    def for_each_outcome(self, expand: Callable[[], K], follow: Callable[[K], Ending]) -> Ending:
        ending = NEVER
        for result, state in self.outcomes(expand).items():
            self.environment.state = state
            ending = merge(ending, follow(result))
        return ending

    def run_from(self, state: State | None, statement: Statement) -> Ending:
        if state is None:
            return NEVER
        self.environment.state = state
        return self.run(statement)

    def follow_aside(self, body: Callable[[], Ending]) -> None:
        """Note the effects of something that may run, such as a trap. It changes nothing here."""
        state, output = self.environment.state, self.output
        self.environment.state, self.output = state.with_share(state.share / 2), None
        self.subshell(body)
        self.environment.state, self.output = state, output

    def having(self, state: State | None, name: str, value: str) -> State | None:
        """Return `state` with another value for a variable."""
        if state is None:
            return None
        self.environment.state = state
        self.variables.set_hidden(name, value)
        return self.environment.state

    def watch_for(self, code: str) -> None:
        """Keep `$?` and `$_` up to date from now on, if `code` mentions them. That takes time."""
        self.keeps_status |= "$?" in code or "${?" in code
        self.keeps_last_word |= "$_" in code or "${_" in code

    def as_zsh(self) -> bool:
        """Return whether this is zsh. Ask only where bash would do something else."""
        self.has_differed = True
        return self._is_zsh

    def ended(self, status: bool | None = None) -> Ending:
        """Return the ending in the present state, with a status that is None if it is unknown."""
        return Ending.of(self.environment.state, status)

    def leave(self, frame: Frame, status: bool | None) -> Ending:
        frame.endings.append(self.ended(status))
        return NEVER

    def input_on(self, descriptor: str) -> Input:
        return self.inputs.get(descriptor) or Input(UNKNOWN)

    def stdin(self) -> str:
        return self.inputs["0"].rest(self.environment)

    def print(self, text: str) -> None:
        if self.output and (text or isinstance(text, Rough)):
            self.output.add(text)
