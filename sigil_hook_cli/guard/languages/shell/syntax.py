"""Shell text, reduced to the few forms that decide what runs with which words."""

from typing import NamedTuple


class Text(NamedTuple):
    text: str
    quoted: bool


class Variable(NamedTuple):
    name: str
    quoted: bool
    operator: str = ""  # such as ":-" or "%"
    argument: "Word" = ()


class Substitution(NamedTuple):
    opener: str  # "$(", "<(", ">(" or "$(("
    body: "Statement"
    quoted: bool


Word = tuple[Text | Variable | Substitution, ...]


class Redirect(NamedTuple):
    operator: str  # "<<" for any text given in place
    descriptor: str
    target: Word


class Assignment(NamedTuple):
    name: str
    words: list[Word]  # several for an array
    appends: bool


class Command(NamedTuple):
    """A simple command, or with `body` a compound one that has redirects."""

    assignments: list[Assignment]
    words: list[Word]
    redirects: list[Redirect]
    body: "Statement | None" = None


class Group(NamedTuple):
    # "sequence", "subshell", "pipeline"; "or": the first, then perhaps each of the others;
    # "either": any one of them; "choice": any one of them, or none.
    kind: str
    members: "list[Statement]"


class Loop(NamedTuple):
    variable: str
    words: list[Word]
    body: "Statement"


class Function(NamedTuple):
    name: str
    body: "Statement"


Statement = Command | Group | Loop | Function
