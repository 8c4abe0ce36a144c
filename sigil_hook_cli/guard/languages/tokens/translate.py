"""Finds assignments and literal calls among tokens, reading each once and skipping the rest.

Blocks and conditions are not understood, so every call is taken to run. In code that branches at
all, a variable that is assigned again may also keep the value that it had.
"""

import re

from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.gaps import builtin
from sigil_hook_cli.guard.languages.library.tree import ANYTHING, Expression, Literal, Operation
from sigil_hook_cli.guard.languages.library.values import number
from sigil_hook_cli.guard.languages.library.walk import action_in
from sigil_hook_cli.guard.languages.tokens.lexer import Lexeme, tokenize
from sigil_hook_cli.guard.languages.tokens.library_calls import CALLS
from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.text import is_exact
from sigil_hook_cli.guard.programs.run import Language

_END = Lexeme("mark", "")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_GAPS = {
    Language.RUBY: r"#\{([^{}]*+)\}",
    Language.PERL: r"(\$\w++(?:\{[^{}]*+\}|\[\d++\])?)",
    Language.PHP: r"\{?(\$\w++(?:\[[^\[\]]*+\])?)\}?",
}
_ESCAPES = {"n": "\n", "t": "\t"}
_PREFIXES = frozenset({"new", "my", "our", "local", "return"})
_ITERATORS = frozenset({"map", "each", "then"})
_BRANCHES = frozenset(
    [
        "if",
        "unless",
        "case",
        "switch",
        "while",
        "until",
        "rescue",
        "catch",
        "and",
        "or",
        "&&",
        "||",
        "?",
        "sub",
        "def",
        "function",
    ]
)


def translate(language: Language, code: str, budget: Budget) -> tree.Body:
    scanner = _TokenScanner(language, budget)
    scanner.scan(code)
    return scanner.statements


class _TokenScanner:
    """Each call and assignment becomes a statement of its own, in the order in which they run."""

    def __init__(self, language: Language, budget: Budget) -> None:
        self.statements: list[tree.Statement] = []
        self._language = language
        self._budget = budget
        self._tokens: list[Lexeme] = []
        self._plus = "+" if language == Language.RUBY else "."
        self._dots = (".", "::") if language == Language.RUBY else ("->", "::")
        self._assigned: set[str] = set()
        self._branches = False
        self._line = 1

    def scan(self, code: str) -> list[Expression]:
        outer, self._tokens = self._tokens, tokenize(self._language, code)[::-1]
        self._budget.spend(1 + len(self._tokens) // 4)
        self._branches |= any(
            kind in ("name", "mark") and x in _BRANCHES for kind, x in self._tokens
        )
        items = self._group("")
        self._tokens = outer
        return items

    def _group(self, closer: str) -> list[Expression]:
        """Return the values between commas, up to the closing bracket."""
        items: list[Expression] = []
        starts_item = True
        while self._tokens and not self._take(closer):
            if self._take(","):
                starts_item = True
            elif not self._take("\n"):
                value = self._expression()
                if starts_item:
                    items.append(value)
                else:
                    items[-1] = ANYTHING
                starts_item = False
        return items

    def _peek(self, ahead: int = 0) -> Lexeme:
        return self._tokens[-1 - ahead] if ahead < len(self._tokens) else _END

    def _next(self) -> Lexeme:
        token = self._tokens.pop() if self._tokens else _END
        self._line += token.text.count("\n")
        return token

    def _take(self, *marks: str) -> bool:
        token = self._peek()
        found = token is not _END and token.kind == "mark" and token.text in marks
        if found:
            self._next()
        return found

    def _do(self, expression: Expression) -> Expression:
        """Make a statement of `expression`, and return a variable that holds its value."""
        result = tree.Identifier(f"<value {len(self.statements)}>")
        self.statements.append(tree.Do(self._line, tree.Assign(result, expression)))
        return result

    def _assign(self, name: str, value: Expression) -> Expression:
        variable = tree.Identifier(name)
        if self._branches and name in self._assigned:
            value = tree.Conditional(ANYTHING, value, variable)
        self._assigned.add(name)
        self.statements.append(tree.Do(self._line, tree.Assign(variable, value)))
        return variable

    def _expression(self) -> Expression:
        parts = [self._chain(self._atom())]
        while self._take(self._plus):
            parts.append(self._chain(self._atom()))
        value = parts[0] if len(parts) == 1 else Operation("+", parts)
        if self._peek() == ("name", "as") and self._peek(1).kind == "name":
            self._next()
            return self._assign(self._next().text, Operation("any", [value]))
        return value

    def _atom(self) -> Expression:
        while self._peek() == ("mark", "\n") or (
            self._peek().kind == "name" and self._peek().text in _PREFIXES
        ):
            self._next()
        kind, text = self._next()
        if kind == "name":
            return self._name(text)
        if kind == "mark":
            if text not in _CLOSERS:
                return ANYTHING if is_exact(text) else Literal(text)
            items = self._group(_CLOSERS[text])
            if text == "[" or (text == "(" and len(items) > 1):
                return tree.ListOf(items)
            return items[0] if text == "(" and items else ANYTHING
        if kind == "words":
            return tree.ListOf([Literal(word) for word in text.split()])
        if kind == "document":
            return ANYTHING
        value = self._string(text, interpolates=kind != "text")
        return self._do(builtin("<command>", value)) if kind == "command" else value

    def _string(self, text: str, *, interpolates: bool) -> Expression:
        pieces = re.split(_GAPS[self._language], text) if interpolates else [text]
        parts: list[Expression] = []
        for at, piece in enumerate(pieces):
            if at % 2:
                parts += self.scan(piece)[:1]
            else:
                parts.append(Literal(re.sub(r"\\(.)", lambda x: _ESCAPES.get(x[1], x[1]), piece)))
        return Operation("text", parts)

    def _name(self, name: str) -> Expression:
        if self._take("="):
            return self._assign(name, self._expression())
        if self._take(":", "=>"):  # an option
            self._expression()
            return ANYTHING
        if self._peek() == ("name", "in"):
            self._next()
            return self._assign(name, Operation("any", [self._expression()]))
        if name in ("for", "foreach") and self._language == Language.PERL:
            return self._perl_loop()
        if name.isdecimal() and len(name) < 10:
            return Literal(number(int(name)))
        return tree.Identifier(name)

    def _perl_loop(self) -> Expression:
        if self._peek() == ("name", "my"):
            self._next()
        if not (self._peek().text.startswith("$") and self._peek(1) == ("mark", "(")):
            return ANYTHING
        name = self._next().text
        self._next()
        items = self._group(")")
        entries = [x if isinstance(x, Operation | Literal) else tree.Spread(x) for x in items]
        return self._assign(name, Operation("any", [tree.ListOf(entries)]))

    def _chain(self, value: Expression) -> Expression:
        """Read members, items and calls, from left to right."""
        while True:
            name = _dotted(value)
            if self._peek() == ("mark", "\n") and self._peek(1) == ("mark", "."):
                self._next()
            if self._peek(1).kind == "name" and self._take(*self._dots):
                value = self._member(value, self._next().text)
            elif name and self._take("("):
                value = self._do(tree.Invoke(value, self._group(")")))
            elif value is not ANYTHING and self._take("["):
                key = next(iter(self._group("]")), ANYTHING)
                value = builtin("Dir.glob", key) if name == "Dir" else tree.Member(value, key, True)
            elif name == "$ENV" and self._take("{"):
                key = next(iter(self._group("}")), ANYTHING)
                is_word = isinstance(key, tree.Identifier) and key.name.isidentifier()
                value = tree.Member(value, Literal(_dotted(key)) if is_word else key, True)
            elif name and self._calls_without_brackets(name):
                value = self._do(tree.Invoke(value, self._bare_arguments()))
            else:
                return value

    def _member(self, owner: Expression, name: str) -> Expression:
        if name in _ITERATORS:
            self._bind_parameter(owner if name == "then" else Operation("any", [owner]))
            return owner
        member = tree.attribute(owner, name)
        is_method = f"<any>.{name}" in CALLS[self._language]
        if is_method and not action_in(CALLS[self._language], _dotted(member)):
            return self._do(tree.Invoke(member, self._group(")") if self._take("(") else ()))
        return member

    def _bind_parameter(self, value: Expression) -> None:
        """Bind the name in `{ |name| ... }` or `do |name|`."""
        if self._peek(1) == ("mark", "|") and self._peek(2).kind == "name":
            self._assigned.discard(self._peek(2).text)
            self._assign(self._peek(2).text, value)

    def _calls_without_brackets(self, dotted: str) -> bool:
        if self._language == Language.PHP or self._peek() == ("mark", "::"):
            return False
        return action_in(CALLS[self._language], dotted) is not None

    def _bare_arguments(self) -> list[Expression]:
        args: list[Expression] = []
        while self._peek().kind != "mark" or self._peek().text == "[":
            args.append(self._expression())
            if not self._take(","):
                break
        return args


def _dotted(value: Expression) -> str:
    """Return the last two parts of the name of something that may be called, or else ""."""
    match value:
        case tree.Identifier(name):
            return "" if name.startswith("<") else name
        case tree.Member(
            tree.Identifier(owner) | tree.Member(_, Literal(owner)), Literal(name), False
        ):
            return f"{owner}.{name}"
        case tree.Member(_, Literal(name), False):
            return f"?.{name}"
    return ""
