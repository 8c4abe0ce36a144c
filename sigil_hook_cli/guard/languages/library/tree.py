"""The small language into which Python, JavaScript and the scanned languages are translated."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from sigil_hook_cli.guard.model.text import UNKNOWN

# Variables and fields that no program can name.
THIS = "<this>"
BASE = "<base>"
FIELDS = "<fields>"  # the method that gives a new instance its fields
FIELD_NAMES = "<field names>"  # those that a class without a constructor takes as arguments


class Home(Enum):
    """The scope in which an assignment binds a name."""

    BLOCK = auto()
    FUNCTION = auto()
    NEAREST = auto()  # the one that already has the name
    GLOBAL = auto()


class Role(Enum):
    """How a function behaves as a member of a class or an object."""

    METHOD = auto()
    UNBOUND = auto()  # a static method, or an arrow function
    CLASS_METHOD = auto()
    GETTER = auto()


class JumpKind(Enum):
    BREAK = auto()
    CONTINUE = auto()
    RETURN = auto()
    THROW = auto()  # an exit is one too


class Literal(NamedTuple):
    value: Hashable


class Identifier(NamedTuple):
    name: str
    home: Home = Home.NEAREST


class Member(NamedTuple):
    owner: "Expression"
    key: "Expression"
    is_item: bool = False  # in brackets, where the language tells that from an attribute


class Inherited(NamedTuple):
    """A method of the base class."""

    name: str


class Invoke(NamedTuple):
    callee: "Expression"
    args: Sequence["Expression"] = ()
    keywords: "RecordOf | None" = None
    is_new: bool = False


class Operation(NamedTuple):
    """An operator of `operators`. Any other evaluates its operands, and is unknown."""

    operator: str
    operands: Sequence["Expression"]


class Logical(NamedTuple):
    operator: str  # "and", "or" or "??"
    left: "Expression"
    right: "Expression"


class Conditional(NamedTuple):
    test: "Expression"
    then: "Expression"
    otherwise: "Expression"


class Spread(NamedTuple):
    value: "Expression"


class ListOf(NamedTuple):
    items: Sequence["Expression"]
    is_fixed: bool = False  # a tuple


class RecordOf(NamedTuple):
    pairs: Sequence[tuple["Expression | None", "Expression"]]  # without a key, it is spread


class Assign(NamedTuple):
    target: "Expression"  # a ListOf or a RecordOf takes the value apart
    value: "Expression"


class Defaulted(NamedTuple):
    """A target that gets `default` if its value is missing."""

    target: "Expression"
    default: "Expression"


class Yield(NamedTuple):
    value: "Expression"


class Gather(NamedTuple):
    """The list of all that a block yields, as in a comprehension."""

    body: "Body"


class ClassOf(NamedTuple):
    bases: Sequence["Expression"]
    body: "Body"


class Parameters(NamedTuple):
    positional: Sequence[str] = ()
    named: Sequence[str] = ()  # only by keyword
    rest: str | None = None
    other_keywords: str | None = None
    defaults: Sequence[tuple[str, "Expression"]] = ()  # evaluated where the function is defined


class Routine:
    """A function. Its body is translated only if something calls it."""

    def __init__(
        self,
        parameters: Parameters,
        translate: Callable[[], "Body"],
        role: Role = Role.METHOD,
        *,
        is_lazy: bool = False,
    ) -> None:
        self.parameters = parameters
        self.role = role
        self.is_lazy = is_lazy  # its caller need not wait for it
        self.yields = False  # known once the body is translated
        self._translate = translate

    @cached_property
    def body(self) -> "Body":
        return self._translate()


Expression = (
    Literal
    | Identifier
    | Member
    | Inherited
    | Invoke
    | Operation
    | Logical
    | Conditional
    | Spread
    | ListOf
    | RecordOf
    | Assign
    | Defaulted
    | Yield
    | Gather
    | ClassOf
    | Routine
)
ANYTHING = Literal(UNKNOWN)


class Do(NamedTuple):
    line: int
    expression: Expression


class Jump(NamedTuple):
    line: int
    ending: JumpKind
    value: Expression | None = None
    label: str | None = None


class If(NamedTuple):
    line: int
    test: Expression
    then: "Body"
    otherwise: "Body" = ()


class While(NamedTuple):
    line: int
    test: Expression
    body: "Body"
    step: "Body" = ()
    otherwise: "Body" = ()  # if it ends without a break
    label: str | None = None
    tests_first: bool = True


class ForEach(NamedTuple):
    line: int
    target: Expression
    source: Expression
    body: "Body"
    otherwise: "Body" = ()
    label: str | None = None
    is_scoped: bool = False  # each round has variables of its own


class Switch(NamedTuple):
    line: int
    cases: Sequence[tuple[Expression | None, "Body"]]  # each falls through; None is the default


class Try(NamedTuple):
    line: int
    body: "Body"
    handler: "Body | None"
    otherwise: "Body" = ()
    finalizer: "Body" = ()


class Scoped(NamedTuple):
    """A block with variables of its own."""

    line: int
    body: "Body"
    label: str | None = None


Statement = Do | Jump | If | While | ForEach | Switch | Try | Scoped
Body = Sequence[Statement]


def attribute(owner: Expression, name: str) -> Member:
    return Member(owner, Literal(name))


def nodes_in(node: object) -> Iterator[object]:
    """Yield `node` and all that is below it, without entering functions."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, tuple | list):
            waiting += node
