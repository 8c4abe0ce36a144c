"""Following statements as a shell would run them, noting effects in place of running anything.

Each statement is followed from the environment's present state, and gives an `Ending`: the state
if it succeeds, and the state if it fails. What no state reaches is never followed.
"""

from collections.abc import Callable

from sigil_hook_cli.guard.languages.shell import syntax
from sigil_hook_cli.guard.languages.shell.commands import CommandFollower
from sigil_hook_cli.guard.languages.shell.conditions import fits
from sigil_hook_cli.guard.languages.shell.context import Frame
from sigil_hook_cli.guard.languages.shell.ending import NEVER, Ending, merge
from sigil_hook_cli.guard.languages.shell.expand import Expander
from sigil_hook_cli.guard.languages.shell.looping import follow_for, follow_while
from sigil_hook_cli.guard.languages.shell.parse import parse
from sigil_hook_cli.guard.languages.shell.redirects import open_redirects, redirected
from sigil_hook_cli.guard.languages.shell.streams import Input, Output
from sigil_hook_cli.guard.model.budget import OverBudget, Unreadable
from sigil_hook_cli.guard.model.effects import Kind, Origin
from sigil_hook_cli.guard.model.state import State, join
from sigil_hook_cli.guard.model.text import DOWNLOAD, NONZERO, SOME, UNKNOWN, is_exact


class Interpreter(CommandFollower):
    keeps_status = False  # only a text that mentions `$?` pays for it
    _tests = 0  # how many conditions lie around this point; `set -e` does not apply inside one

    def run(self, statement: syntax.Statement) -> Ending:
        self.budget.spend(1)
        match statement:
            case syntax.Command():
                return self._checked(self.command(statement))
            case syntax.Series():
                return self._series(statement)
            case syntax.Chain():
                return self._chain(statement)
            case syntax.Pipeline():
                return self._checked(self._pipeline(statement))
            case syntax.If():
                return self._if(statement)
            case syntax.Negation():
                ok, failed = self.test(statement.body)
                return self._with_status(Ending(failed, ok))
            case syntax.Subshell():
                ending = self._apart(statement.body)
                return self.ended(True) if statement.is_background else self._checked(ending)
            case syntax.Redirected():
                return self._redirected(statement)
            case syntax.Case():
                return self._case(statement)
            case syntax.For():
                return follow_for(self, statement)
            case syntax.While():
                return follow_while(self, statement)
            case syntax.Function():
                self.variables.set_hidden(f"{statement.name}()", statement)
                return self.ended(True)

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
        self.keeps_status |= "$?" in code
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
        """Apply `set -e` to a command that has just ended, and keep its status for `$?`."""
        if ending.failed and not self._tests:
            self.environment.state = ending.failed
            if self.variables.has_option("e"):
                ok, failed = ending.divided()
                if ending.ok is ending.failed:
                    self.exits.aborted = failed
                else:
                    self.exits.endings.append(Ending(None, failed))
                ending = Ending(ok, None)
        return self._with_status(ending)

    def _with_status(self, ending: Ending) -> Ending:
        if not self.keeps_status:
            return ending
        if ending.ok is ending.failed:
            return Ending.of(self._stating(ending.ok, SOME))
        return Ending(self._stating(ending.ok, "0"), self._stating(ending.failed, NONZERO))

    def _stating(self, state: State | None, status: str) -> State | None:
        if state is None:
            return None
        self.environment.state = state
        self.variables.set_hidden("?", status)
        return self.environment.state

    def _from(self, state: State | None, statement: syntax.Statement) -> Ending:
        if state is None:
            return NEVER
        self.environment.state = state
        return self.run(statement)

    def _series(self, series: syntax.Series) -> Ending:
        ending = self.ended(True)
        for member in series.members:
            ending = self._from(ending.state(), member)
        return ending

    def _chain(self, chain: syntax.Chain) -> Ending:
        start = self.environment.state
        ending = self.test(chain.first)
        for at, (operator, statement) in enumerate(chain.rest, 1):
            is_open = ending.ok is ending.failed
            ok, failed = ending.divided()
            if operator == "||" and failed and is_open and self.output:
                failed = self.output.carried(failed, start)  # what fails has printed nothing
            taken, skipped = (
                (ok, Ending(None, failed)) if operator == "&&" else (failed, Ending(ok, None))
            )
            start = taken or start
            self._tests += at < len(chain.rest)
            ending = merge(skipped, self._from(taken, statement))
            self._tests -= at < len(chain.rest)
        return ending

    def _if(self, statement: syntax.If) -> Ending:
        ending = NEVER
        untaken: State | None = self.environment.state
        for condition, body in statement.clauses:
            if untaken is None:
                break
            self.environment.state = untaken
            taken, untaken = self.test(condition).divided()
            ending = merge(ending, self._from(taken, body))
        return merge(self._from(untaken, statement.otherwise or syntax.NOTHING), ending)

    def _case(self, statement: syntax.Case) -> Ending:
        def answers() -> tuple[bool | None, ...]:
            expander = Expander(self)
            subject = expander.text(statement.subject)
            return tuple(self._fits_any(subject, arm, expander) for arm in statement.arms)

        entering: list[State | None] = [None] * len(statement.arms)
        passing = None
        for found, state in self.outcomes(answers).items():
            untaken: State | None = state
            for at, (arm, answer) in enumerate(zip(statement.arms, found, strict=True)):
                taken, skipped = Ending.of(untaken, answer).divided()
                entering[at] = join(entering[at], taken)
                untaken = untaken if arm.ending == ";;&" else skipped
            passing = join(passing, untaken)
        ending, falling, going_on = Ending.of(passing, True), None, None
        for arm, state_there in zip(statement.arms, entering, strict=True):
            result = self._from(
                join(join(state_there, falling), state_there and going_on), arm.body
            )
            falling = result.state() if arm.ending == ";&" else None
            going_on = join(going_on, result.state()) if arm.ending == ";;&" else going_on
            if arm.ending != ";&" or arm is statement.arms[-1]:
                ending = merge(ending, result)
        return ending

    def _fits_any(self, subject: str, arm: syntax.Arm, expander: Expander) -> bool | None:
        answers = {fits(self, subject, expander.text(word, True)) for word in arm.patterns}
        return True if True in answers else None if None in answers else False

    def _apart(self, statement: syntax.Statement, *, may_stay: bool = False) -> Ending:
        """Follow a statement in a subshell. With `may_stay`, zsh runs it in this shell instead."""
        start = self.environment.state
        ending = self.subshell(lambda: self.run(statement))
        self.environment.state = start
        is_heard = self.output and self.output.keeps_ways
        end = ending.state() if may_stay or is_heard else start
        if self.output and end:
            self.environment.state = self.output.carried(start, end)
        is_lasting = may_stay and (end is None or self.environment.state.differences(end))
        if is_lasting and self.as_zsh():
            return self._from(start, statement)
        return self.ended(ending.status())

    def _pipeline(self, pipeline: syntax.Pipeline) -> Ending:
        outer = self.input, self.output
        self._tests += 1
        for stage in pipeline.stages[:-1]:
            output = self.output = Output(self.environment)
            self._apart(stage)
            self.input = Input(output.everything())
        self.output = outer[1]
        ending = self._apart(pipeline.stages[-1], may_stay=True)
        self._tests -= 1
        self.input = outer[0]
        return Ending.of(ending.state())  # under `pipefail`, any stage can make it fail
