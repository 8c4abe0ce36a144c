"""Shell text, reduced to the forms that decide what runs with which words.

One syntax serves bash and zsh. What only one of them accepts is read as that one reads it.
"""

from dataclasses import dataclass
from typing import NamedTuple

from sigil_hook_cli.guard.model.effects import Origin


class Text(NamedTuple):
    text: str
    quoted: bool


class Parameter(NamedTuple):
    """`$name`, or `${(flags)prefix name[subscript] operator argument / replacement}`."""

    name: str
    quoted: bool
    prefix: str = ""  # "#" for the length, "!" for indirection, zsh's "+" for whether it is set
    flags: str = ""  # zsh's, with "=" and "~" among them
    subscript: "Pieces | None" = None
    operator: str = ""  # such as ":-" or "%"
    argument: "Pieces" = ()
    replacement: "Pieces" = ()
    inner: "Pieces" = ()  # in zsh, another expansion can stand in place of the name


@dataclass(eq=False)
class Substitution:
    opener: str  # "$(", "<(" or ">("
    body: "Statement"
    quoted: bool


class Arithmetic(NamedTuple):
    expression: "Pieces"


class Alternation(NamedTuple):
    """A group in a pattern, such as `@(a|b)` or `!(a)`."""

    operator: str
    options: "tuple[Pieces, ...]"


class ByShell(NamedTuple):
    """Text that the two shells read in different ways, such as `$path:h`."""

    bash: "Pieces"
    zsh: "Pieces"


Piece = Text | Parameter | Substitution | Arithmetic | Alternation | ByShell
Pieces = tuple[Piece, ...]
Word = str | Pieces  # a string needs no expansion


@dataclass
class Redirect:
    operator: str  # "<<" for any text that is given in place
    descriptor: str
    target: Word  # a here-document's comes on later lines


class Assignment(NamedTuple):
    name: str
    subscript: Pieces | None
    appends: bool
    value: Word
    elements: "list[Word | Assignment] | None"  # for an array; `[key]=value` has no name


class Command(NamedTuple):
    """A simple command. `[[ ... ]]` and `(( ... ))` are among them, named by their openers."""

    assignments: list[Assignment]
    words: list[Word | Assignment]  # `local` and its kin take assignments as arguments
    redirects: list[Redirect]
    origin: Origin | None  # None in text that another command was given, such as `eval`


class Series(NamedTuple):
    members: "list[Statement]"


class Chain(NamedTuple):
    first: "Statement"
    rest: "list[tuple[str, Statement]]"  # each after "&&" or "||"


class Pipeline(NamedTuple):
    stages: "list[Statement]"


class Negation(NamedTuple):
    body: "Statement"


class Subshell(NamedTuple):
    body: "Statement"
    is_background: bool = False


class Redirected(NamedTuple):
    body: "Statement"
    redirects: list[Redirect]


class If(NamedTuple):
    clauses: "list[tuple[Statement, Statement]]"  # each condition, and what it guards
    otherwise: "Statement | None"


class Arm(NamedTuple):
    patterns: list[Word]
    body: "Statement"
    ending: str  # ";;", ";&" to fall into the next arm, or ";;&" to try the later ones


class Case(NamedTuple):
    subject: Word
    arms: list[Arm]


class While(NamedTuple):
    condition: "Statement"
    body: "Statement"
    step: "Statement | None" = None  # the last part of `for (( ; ; ))`


class For(NamedTuple):
    names: list[str]
    words: list[Word]
    body: "Statement"
    is_menu: bool = False  # `select`: any of the words, any number of times


@dataclass(eq=False)
class Function:
    name: str
    body: "Statement"


Statement = (
    Command
    | Series
    | Chain
    | Pipeline
    | Negation
    | Subshell
    | Redirected
    | If
    | Case
    | While
    | For
    | Function
)
NOTHING = Series([])
