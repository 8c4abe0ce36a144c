"""One walk through a program: where it stands, and what it knows of the language."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from sigil_hook_cli.guard.languages.library.flow import Flow
from sigil_hook_cli.guard.languages.library.memory import Memory
from sigil_hook_cli.guard.languages.library.tree import (
    Assign,
    Body,
    Expression,
    Home,
    Identifier,
    Member,
    Routine,
    nodes_in,
)
from sigil_hook_cli.guard.languages.library.values import (
    Closure,
    Entries,
    Fields,
    Locals,
    OpenFile,
    Sort,
    Value,
    text_of,
)
from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.effects import Origin
from sigil_hook_cli.guard.model.state import State
from sigil_hook_cli.guard.model.text import UNKNOWN
from sigil_hook_cli.guard.programs.run import Run

# What a call of the library does. It returns the call's value, or None if that is unknown.
Action = Callable[["LibraryCall"], Value]
Handlers = Mapping[type, Callable[["Walk", Any], Value]]


class Dialect(NamedTuple):
    """All that is particular to a language, once its code is translated.

    In `calls`, a name is known by its last two parts, so `os.path.join` is `path.join`. `*.name`
    is that name on anything. `<text>.name`, `<list>.name`, `<fields>.name`, `<file>.name`,
    `<function>.name`, `<database>.name` and `<any>.name` are methods, which get their receiver as
    the first argument.
    """

    translate: Callable[[str, Budget], Body]
    calls: Mapping[str, Action]
    attributes: Mapping[str, Action]  # of texts, lists and files
    environments: frozenset[str]  # the names of the environment's variables as a whole
    missing: Value = UNKNOWN  # an argument, a field or an entry that is not there
    constructor: str = "__init__"
    passes_receiver: bool = False  # a method gets its object as its first argument
    empty_is_false: bool = False

    def action(self, dotted: str) -> Action | None:
        return action_in(self.calls, dotted)


def action_in(calls: Mapping[str, Action], dotted: str) -> Action | None:
    parts = dotted.rsplit(".", 2)
    return calls.get(".".join(parts[-2:])) or calls.get(f"*.{parts[-1]}")


def by_name(rows: Mapping[Action, str], prefix: str = "") -> dict[str, Action]:
    """Turn rows of an action and its names into a table for `Dialect`."""
    return {prefix + name: action for action, names in rows.items() for name in names.split()}


class Walk:
    def __init__(self, run: Run, dialect: Dialect, handlers: Handlers, file: str | None) -> None:
        trace = run.process.trace
        self.run = run
        self.dialect = dialect
        self.environment = trace.environment
        self.flow = Flow(trace)
        self.memory = Memory(trace)
        self.file = file
        self.frame = Locals(None, {})
        self.library = Fields({})  # what is known of the library's own variables, by dotted name
        self.output = UNKNOWN
        self.tables_made: dict[str, set[str]] = {}  # in each database
        self.risks: list[State] | None = None  # where the nearest `try` may have been left
        self.rounds = 1  # how often the loops around this point make it be followed

        self.active: Counter[Routine] = Counter()
        self.cost: Counter[Routine] = Counter()
        self.actions = 0  # how often the code has reached out to files, programs or the network
        self.acts: dict[Routine, bool] = {}  # whether a function can do that, where it is known
        self.uncalled: dict[Routine, Closure] = {}
        self.calls_unknown = False  # it has called a value that may be any of its functions
        self.later: dict[tuple[Value, tuple[Value, ...] | None], None] = {}  # with arguments
        self.callbacks: list[Value] = []  # being followed now, though they may run only later
        self.program: Body = ()
        self._handlers = handlers

    @cached_property
    def assigned(self) -> set[str]:
        """The names that the program assigns outside its functions."""
        found = (node.target for node in nodes_in(self.program) if isinstance(node, Assign))
        targets = nodes_in([target for target in found if not isinstance(target, Member)])
        own = (node for node in targets if isinstance(node, Identifier))
        return {node.name for node in own if node.home is not Home.NEAREST}

    def value(self, node: Expression) -> Value:
        return self._handlers[type(node)](self, node)

    def follow(self, body: Body) -> None:
        for statement in body:
            self.at_line(statement.line)
            self._handlers[type(statement)](self, statement)

    def after(self, state: State | None, body: Body) -> State | None:
        """Follow `body` from `state`. Return the state after it, if a way gets there."""
        return self.flow.attempt(state, lambda: self.follow(body)) if body else state

    def is_strained(self) -> bool:
        """Return whether the work has outgrown the code's length, so that it must be coarser."""
        return self.run.process.trace.budget.strain() > 0

    def at_line(self, line: int) -> None:
        if self.file and line:
            self.run.process.origin = Origin(self.file, line)

    def inside(self, frame: Locals, work: Callable[[], State | None]) -> State | None:
        """Follow `work` in a new frame, and forget the frame's variables afterwards."""
        outer, self.frame, jumps = self.frame, frame, self.flow.jumps
        mark = len(jumps)
        try:
            end = work()
        finally:
            self.frame = outer
        if not frame.bound or frame.is_captured:
            return end
        leave = partial(self.environment.leave, frame)
        self.flow.spend((len(jumps) - mark) // 4)
        jumps[mark:] = [(destination, leave(state)) for destination, state in jumps[mark:]]
        return end and leave(end)

    def follow_once(self, frame: Locals, body: Body) -> State | None:
        """Follow a block that is part of an expression, in its own frame."""
        start = self.environment.state
        return self.flow.once(frame, lambda: self.inside(frame, lambda: self.after(start, body)))

    def add_to(self, file: OpenFile, text: str) -> None:
        self.run.process.remember(file.path, text, appends=True)

    def new_list(self, entries: Iterable[Value], *, is_fixed: bool = False) -> Entries:
        made = self.memory.new_list(entries, is_fixed=is_fixed)
        # It must be the same list on each later way through the statement.
        return self.flow.once((Entries, made.first, is_fixed), lambda: made)

    def new_fields(
        self, given: Mapping[str, Value], sort: Sort = Sort.PLAIN, parent: Fields | None = None
    ) -> Fields:
        return self.flow.once((sort, parent, *given.items()), lambda: Fields(given, sort, parent))


class LibraryCall(NamedTuple):
    """A call of something that is not the program's own."""

    walk: Walk
    args: Sequence[Value]
    keywords: Mapping[str, Value]

    @property
    def run(self) -> Run:
        return self.walk.run

    def given(self, index: int, names: str = "") -> Value:
        """Return an argument by its position or by any of these keywords, or else None."""
        for name in names.split() if self.keywords else ():
            if name in self.keywords:
                return self.keywords[name]
        return self.walk.memory.entry(self.args, index)

    def arg(self, index: int, names: str = "") -> Value:
        value = self.given(index, names)
        return UNKNOWN if value is None else value

    def text(self, index: int, names: str = "") -> str:
        return text_of(self.arg(index, names))

    def entries(self, index: int, names: str = "") -> tuple[Value, ...]:
        return self.walk.memory.entries(self.arg(index, names))

    def option(self, name: str) -> Value:
        """Return a keyword, or a field of an object of options, or else None."""
        if name in self.keywords:
            return self.keywords[name]
        options = next((arg for arg in reversed(self.args) if isinstance(arg, Fields)), None)
        return options and self.walk.memory.field(options, name)

    def with_args(self, *args: Value) -> "LibraryCall":
        return LibraryCall(self.walk, args, {})
