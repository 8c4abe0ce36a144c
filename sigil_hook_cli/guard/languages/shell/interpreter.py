"""Following statements as a shell would run them, noting effects in place of running anything.

Each statement is followed from the environment's present state, and gives an `Ending`: the state
if it succeeds, and the state if it fails. What no state reaches is never followed.
"""

import re
from collections.abc import Callable

from sigil_hook_cli.guard.languages.shell import syntax
from sigil_hook_cli.guard.languages.shell.cases import follow_case
from sigil_hook_cli.guard.languages.shell.commands import CommandFollower
from sigil_hook_cli.guard.languages.shell.context import Frame
from sigil_hook_cli.guard.languages.shell.ending import NEVER, Ending, merge
from sigil_hook_cli.guard.languages.shell.looping import follow_for, follow_while
from sigil_hook_cli.guard.languages.shell.parse import parse
from sigil_hook_cli.guard.languages.shell.redirects import open_redirects, redirected
from sigil_hook_cli.guard.languages.shell.streams import Input, Output
from sigil_hook_cli.guard.model.budget import OverBudget, Unreadable
from sigil_hook_cli.guard.model.effects import Kind, Origin
from sigil_hook_cli.guard.model.state import State
from sigil_hook_cli.guard.model.text import DOWNLOAD, NONZERO, SOME, UNKNOWN, is_exact

_SET_UP = (["."], ["echo"], ["printf"], ["source"], ["touch"])
# The shell calls these itself.
_HOOKS = re.compile(r"TRAP[A-Z]+|chpwd|zshexit|command_not_found_handler?")


class Interpreter(CommandFollower):
    _tests = 0  # how many conditions lie around this point; `set -e` does not apply inside one

    def run(self, statement: syntax.Statement) -> Ending:
        self.budget.spend(1)
        match statement:
            case syntax.Command():
                ending = self._checked(self.command(statement))
            case syntax.Series():
                ending = self._series(statement)
            case syntax.Chain():
                ending = self._chain(statement)
            case syntax.Pipeline():
                ending = self._checked(self._pipeline(statement))
            case syntax.If():
                ending = self._if(statement)
            case syntax.Negation():
                ok, failed = self.test(statement.body)
                ending = Ending(failed, ok)
            case syntax.Subshell():
                ending = self._apart(statement.body)
                ending = self.ended(True) if statement.is_background else self._checked(ending)
            case syntax.Redirected():
                ending = self._redirected(statement)
            case syntax.Case():
                ending = follow_case(self, statement)
            case syntax.For():
                ending = follow_for(self, statement)
            case syntax.While():
                ending = follow_while(self, statement)
            case syntax.Function():
                self.define(statement)
                if _HOOKS.fullmatch(statement.name):
                    self.follow_aside(lambda: self.call(statement, []))
                ending = self.ended(True)
        return self._with_status(ending) if self.keeps_status else ending

    def test(self, condition: syntax.Statement) -> Ending:
        self._tests += 1
        ending = self.run(condition)
        self._tests -= 1
        return ending

    def evaluate(self, code: str, file: str | None = None) -> Ending:
        # Code that is partly unknown can set any variable.
        self.environment.has_guessed |= not is_exact(code)
        if code.lstrip().startswith(DOWNLOAD):
            self.process.note(Kind.RUN_DOWNLOAD, "the shell")
        if code.strip() in (UNKNOWN, DOWNLOAD):
            return self.ended()
        self.budget.spend(10 + len(code) // 8)
        self.watch_for(code)
        try:
            statement = parse(code, self.budget, Origin(file) if file else None)
        except OverBudget:
            raise
        except Unreadable as problem:
            self.process.trace.problems.append(str(problem))
            return self.ended()
        origin = self.process.origin
        ending = self.run(statement)
        self.process.origin = origin
        return ending

    def subshell(self, body: Callable[[], Ending]) -> Ending:
        outer = self.exits, self.returns, self.loops
        frame = self.exits = Frame(self.returns.scope if self.returns else None)
        self.returns, self.loops = self.returns and frame, []
        ending = self.finish(frame, body())
        self.exits, self.returns, self.loops = outer
        return ending

    def _redirected(self, statement: syntax.Redirected) -> Ending:
        return self.for_each_outcome(
            lambda: open_redirects(self, statement.redirects),
            lambda streams: redirected(self, streams, lambda: self.run(statement.body)),
        )

    def _checked(self, ending: Ending) -> Ending:
        """Apply `set -e` to a command that has just ended."""
        if not ending.failed or self._tests:
            return ending
        self.environment.state = ending.failed
        if not self.variables.has_option("e"):
            return ending
        ok, failed = ending.divided()
        if ending.ok is ending.failed and not self.exits.has_traps:
            self.exits.aborted = failed
        else:
            self.exits.endings.append(Ending(None, failed))
        return Ending(ok, None)

    def _with_status(self, ending: Ending) -> Ending:
        if ending.ok is ending.failed:
            return Ending.of(self.having(ending.ok, "?", SOME))
        return Ending(self.having(ending.ok, "?", "0"), self.having(ending.failed, "?", NONZERO))

    def _series(self, series: syntax.Series) -> Ending:
        ending = self.ended(True)
        for member in series.members:
            ending = self.run_from(ending.state(), member)
        return ending

    def _chain(self, chain: syntax.Chain) -> Ending:
        start = self.environment.state
        # Nobody asks how such a chain went, so its steps that only set things up are trusted.
        is_unheeded = not (self._tests or self.keeps_status or "||" in dict(chain.rest))
        ending = self._link(start, chain.first, is_trusting=is_unheeded)
        for at, (operator, statement) in enumerate(chain.rest, 1):
            is_open = ending.ok is ending.failed
            ok, failed = ending.divided()
            if operator == "||" and failed and is_open and self.output:
                failed = self.output.carried(failed, start)  # what fails has printed nothing
            taken, skipped = (
                (ok, Ending(None, failed)) if operator == "&&" else (failed, Ending(ok, None))
            )
            start = taken or start
            if at < len(chain.rest):
                ending = merge(skipped, self._link(taken, statement, is_trusting=is_unheeded))
            else:
                ending = merge(skipped, self.run_from(taken, statement))
        return ending

    def _link(
        self, state: State | None, statement: syntax.Statement, *, is_trusting: bool
    ) -> Ending:
        """Follow a step of a chain that is not its last. `mkdir out && cd out` gets to `out`."""
        if state is None:
            return NEVER
        self.environment.state = state
        files = self.process.trace.files
        changes = files.changes
        ending = self.test(statement)
        if is_trusting and ending.ok is ending.failed and isinstance(statement, syntax.Command):
            is_set_up = files.changes > changes or statement.words[:1] in _SET_UP
            return Ending.of(ending.ok, True if is_set_up else None)
        return ending

    def _if(self, statement: syntax.If) -> Ending:
        ending = NEVER
        untaken: State | None = self.environment.state
        for condition, body in statement.clauses:
            if untaken is None:
                break
            self.environment.state = untaken
            taken, untaken = self.test(condition).divided()
            ending = merge(ending, self.run_from(taken, body))
        return merge(self.run_from(untaken, statement.otherwise or syntax.NOTHING), ending)

    def _apart(self, statement: syntax.Statement) -> Ending:
        """Follow a statement in a subshell, which leaves nothing behind but its output."""
        start = self.environment.state
        ending = self.subshell(lambda: self.run(statement))
        return self._back_at(start, ending)

    def _back_at(self, start: State, ending: Ending) -> Ending:
        end = ending.state() if self.output and self.output.keeps_ways else None
        self.environment.state = self.output.carried(start, end) if self.output and end else start
        return self.ended(ending.status())

    def _stage(self, statement: syntax.Statement) -> None:
        if not self.as_plain_program(statement):
            self._apart(statement)
        elif end := self.run(statement).state():  # a program needs no subshell to keep it apart
            self.environment.state = end

    def _last_stage(self, statement: syntax.Statement) -> Ending:
        """Follow the end of a pipeline. bash runs it in a subshell, and zsh in this shell."""
        if self.as_plain_program(statement):
            return self.run(statement)
        start = self.environment.state
        inside = self.subshell(lambda: self.run(statement))
        ending, end = self._back_at(start, inside), inside.state()
        would_last = end is None or self.environment.state.differences(end)
        return self.run_from(start, statement) if would_last and self.as_zsh() else ending

    def _pipeline(self, pipeline: syntax.Pipeline) -> Ending:
        outer = self.inputs, self.output
        self._tests += 1
        for stage in pipeline.stages[:-1]:
            output = self.output = Output(self.environment)
            self._stage(stage)
            self.inputs = self.inputs | {"0": Input(output.everything())}
        self.output = outer[1]
        ending = self._last_stage(pipeline.stages[-1])
        self._tests -= 1
        self.inputs = outer[0]
        return Ending.of(ending.state())  # under `pipefail`, any stage can make it fail
