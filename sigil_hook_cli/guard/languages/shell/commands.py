"""Following one simple command: its words, its variables, and what its name stands for."""

import shlex
from collections.abc import Hashable, Sequence
from functools import partial

from sigil_hook_cli.guard.languages.shell.assignments import assigned_value, declare
from sigil_hook_cli.guard.languages.shell.builtins import BUILTINS
from sigil_hook_cli.guard.languages.shell.conditions import COMPARISONS, TESTS, narrowing
from sigil_hook_cli.guard.languages.shell.context import Aborted, Frame, Shell
from sigil_hook_cli.guard.languages.shell.ending import NEVER, Ending, merge
from sigil_hook_cli.guard.languages.shell.expand import Expander
from sigil_hook_cli.guard.languages.shell.redirects import open_redirects, redirected
from sigil_hook_cli.guard.languages.shell.simple_commands import DECLARATIONS
from sigil_hook_cli.guard.languages.shell.syntax import (
    Assignment,
    Command,
    Function,
    Statement,
    Word,
)
from sigil_hook_cli.guard.languages.shell.variables import ANY_ARGUMENTS, Array
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.environment import Scope
from sigil_hook_cli.guard.model.state import State, join_both
from sigil_hook_cli.guard.model.text import SOME, STAR, UNKNOWN, is_exact
from sigil_hook_cli.guard.programs.run import Run, start

_MAX_RECURSION = 3  # how often one function is followed inside itself


class CommandFollower(Shell):
    def __init__(self, run: Run, *, is_zsh: bool) -> None:
        super().__init__(run, is_zsh=is_zsh)
        self._calling: list[Hashable] = []  # the functions and aliases that are being followed
        self._candidates: dict[Function, None] = {}  # those that no unknown name has called yet

    def define(self, function: Function) -> None:
        self.variables.set_hidden(f"{function.name}()", function)
        self._candidates[function] = None

    def command(self, command: Command) -> Ending:
        """Follow a simple command on each way. A function's body is followed once for all."""
        if command.origin:
            self.process.origin = command.origin
        if argv := self.as_plain_program(command):
            return self.environment.each_way(partial(self._start, argv), merge)
        calls: dict[Function, State] = {}
        scope = Scope(self.process.scope)
        ending = self.environment.each_way(lambda: self._one_way(command, scope, calls), merge)
        for function, state in calls.items():
            self.environment.state = state
            ending = merge(ending, self._follow_body(function, scope))
        # A value that was only guessed cannot rule out an arm.
        is_test = self.environment.has_guessed and command.words[:1] and command.words[0] in TESTS
        return Ending.of(ending.state()) if is_test and ending.status() is not None else ending

    def as_plain_program(self, command: Statement) -> list[str] | None:
        """Return the arguments of a command that only starts a program, as most do."""
        if type(command) is not Command or command.assignments or command.redirects:
            return None
        argv = [word for word in command.words if type(word) is str]
        if not argv or len(argv) < len(command.words) or argv[0] in BUILTINS:
            return None
        bound = self.environment.bound
        is_own = f"{argv[0]}()" in bound or f"alias {argv[0]}" in bound
        return None if is_own or self.keeps_last_word or not is_exact(argv[0]) else argv

    def execute(self, argv: Sequence[str], *, finds_functions: bool = True) -> Ending:
        if not argv:
            return self.ended()
        name, variables = argv[0], self.variables
        if finds_functions:
            if isinstance(code := variables.get_hidden(f"alias {name}"), str):
                self._follow_alias(code, argv)
            if isinstance(function := variables.get_hidden(f"{name}()"), Function):
                return self.call(function, argv[1:])
            if not is_exact(name):
                self._follow_candidates(argv)
        if name in BUILTINS:
            return BUILTINS[name](self, argv[1:])
        return self._start(argv)

    def _start(self, argv: Sequence[str]) -> Ending:
        self.programs_started += 1
        trace = self.process.trace
        self.print(start(self.installed, self.process.child(), argv, self.stdin()))
        if not trace.if_failed:
            return self.ended()
        changes, trace.if_failed = trace.if_failed, {}
        ok, failed = self.ended().divided()
        return Ending(ok, failed and failed.updated(changes))

    def show_functions(self, names: Sequence[str]) -> None:
        for function in [each for each in self._candidates if each.name in names or not names]:
            self._follow_once(function, ANY_ARGUMENTS.items)

    def call(self, function: Function, args: Sequence[str]) -> Ending:
        scope = Scope(self.process.scope)
        self.environment.bind(scope, "@", Array.of(args))
        return self._follow_body(function, scope)

    def _follow_body(self, function: Function, scope: Scope) -> Ending:
        depth = self._calling.count(function)
        if depth >= _MAX_RECURSION:
            return self.ended()
        # The last call that is followed stands for all the deeper ones.
        self.environment.has_guessed |= depth == _MAX_RECURSION - 1
        outer = self.process.scope, self.returns, self.loops, self.process.origin
        frame = Frame(scope)
        self.process.scope, self.returns, self.loops = scope, frame, []
        self._calling.append(function)
        ending = self.finish(frame, self.run(function.body))
        self._calling.pop()
        self.process.scope, self.returns, self.loops, self.process.origin = outer
        if ending.ok is ending.failed:
            return Ending.of(ending.ok and self.environment.leave(scope, ending.ok))
        return Ending(*(state and self.environment.leave(scope, state) for state in ending))

    def finish(self, frame: Frame, ending: Ending) -> Ending:
        """Return all the ways in which a frame ends, and follow its traps from there."""
        for other in frame.endings:
            ending = merge(other, ending)
        if frame.aborted:
            ending = merge(Ending(None, frame.aborted), ending)
        state = ending.state() if frame.has_traps else None
        if state and state.get(frame) is not None:
            self.environment.state = state
            self.environment.each_way(lambda: self._follow_traps(frame), lambda *_: None)
        return ending

    def _follow_traps(self, frame: Frame) -> None:
        codes = self.environment.get(frame)
        if self.keeps_status:
            self.variables.set_hidden("?", SOME)
        was_in_trap, self.variables.is_in_trap = self.variables.is_in_trap, True
        for code in codes if isinstance(codes, tuple) else ():
            self.follow_aside(partial(self.evaluate, code))
        self.variables.is_in_trap = was_in_trap

    def _follow_alias(self, code: str, argv: Sequence[str]) -> None:
        """Whether a shell heeds aliases depends on its options, so the plain name follows too."""
        if argv[0] not in self._calling:
            self._calling.append(argv[0])
            self.follow_aside(lambda: self.evaluate(f"{code} {shlex.join(argv[1:])}"))
            self._calling.pop()

    def _follow_candidates(self, argv: Sequence[str]) -> None:
        """Follow the functions that a name such as `do_$mode` may stand for, each only once."""
        pattern = argv[0].replace(UNKNOWN, STAR).replace(SOME, STAR)
        for function in [each for each in self._candidates if patterns.matches(pattern, each.name)]:
            self._follow_once(function, argv[1:])

    def _follow_once(self, function: Function, args: Sequence[str]) -> None:
        if function in self._candidates:
            del self._candidates[function]
            self.follow_aside(partial(self.call, function, args))

    def _one_way(self, command: Command, scope: Scope, calls: dict[Function, State]) -> Ending:
        """Follow a command, or if it is a plain call of a function, add its state to `calls`."""
        words, expander, outer = command.words, Expander(self), self.process.scope
        try:
            if words and isinstance(name := words[0], str) and name in DECLARATIONS:
                streams = open_redirects(self, command.redirects)
                return redirected(self, streams, lambda: declare(self, name, words[1:]))
            argv = self.process.program = self._arguments(words, expander)
            if self.keeps_last_word and argv and argv[0] not in ("[[", "(("):
                self.variables.set_hidden("_", str(argv[-1]))
            if command.assignments or command.redirects or not argv:
                return self._prepared(command, argv, expander)
            function = self.variables.get_hidden(f"{argv[0]}()")
            if not isinstance(function, Function):
                return self._narrowed(command, argv, self.execute(argv))
            self.environment.bind(scope, "@", Array.of(argv[1:]))
            state = self.environment.state
            calls[function] = join_both(calls[function], state) if function in calls else state
            return NEVER
        except Aborted:
            return self.leave(self.exits, False)
        finally:
            self.process.scope = outer

    def _narrowed(self, command: Command, argv: list[str], ending: Ending) -> Ending:
        """Return the ending of a command. After `[[ $f == *.bak ]]`, `$f` is no longer any name."""
        if len(argv) != 4 or argv[0] != "[[" or argv[2] not in COMPARISONS:
            return ending
        subject = command.words[1]
        found = None if isinstance(subject, Assignment) else narrowing(subject, argv[1], [argv[3]])
        if found is None:
            return ending
        ok, failed = ending.divided()
        if argv[2] == "!=":
            return Ending(ok, self.having(failed, *found))
        return Ending(self.having(ok, *found), failed)

    def _prepared(self, command: Command, argv: list[str], expander: Expander) -> Ending:
        streams = open_redirects(self, command.redirects) if command.redirects else None
        self._assign(command.assignments, expander, is_lasting=not argv)
        if streams is None:
            return self.execute(argv) if argv else self.ended(expander.status)
        if argv:
            return redirected(self, streams, lambda: self.execute([*argv, *streams.arguments]))
        return redirected(self, streams, lambda: self._copy_input(command, expander))

    def _copy_input(self, command: Command, expander: Expander) -> Ending:
        """Redirects with no command, as in `$(<file)`."""
        if not command.assignments and any(each.operator[0] == "<" for each in command.redirects):
            self.print(self.stdin())
        return self.ended(None if expander.status else expander.status)

    def _arguments(self, words: Sequence[Word | Assignment], expander: Expander) -> list[str]:
        plain = [
            _as_word(word, expander) if isinstance(word, Assignment) else word for word in words
        ]
        if not words or words[0] not in ("[[", "(("):
            return expander.arguments(plain)
        befores = [None, *plain]
        return [
            expander.text(word, is_pattern=before in COMPARISONS)
            for before, word in zip(befores, plain, strict=False)
        ]

    def _assign(
        self, assignments: list[Assignment], expander: Expander, *, is_lasting: bool
    ) -> None:
        given: dict[str, Hashable] = {}
        if assignments and not is_lasting:
            self.process.scope = Scope(self.process.scope, given)
        for assignment in assignments:
            value = assigned_value(self, expander, assignment)
            if is_lasting:
                self.variables.set(assignment.name, value)
            else:
                given[assignment.name] = value


def _as_word(assignment: Assignment, expander: Expander) -> str:
    """Return an assignment as text again, for `eval` and `let`."""
    subscript = "" if assignment.subscript is None else f"[{expander.text(assignment.subscript)}]"
    value = expander.text(assignment.value)
    if assignment.elements is not None:
        words = (word for word in assignment.elements if not isinstance(word, Assignment))
        value = f"({' '.join(expander.arguments(words))})"
    return f"{assignment.name}{subscript}{'+' * assignment.appends}={value}"
