"""Reading one word: its quotes, escapes, expansions and substitutions."""

import re
from abc import ABC, abstractmethod
from typing import NamedTuple

from sigil_hook_cli.guard.languages.shell.syntax import (
    Alternation,
    Arithmetic,
    ByShell,
    Parameter,
    Piece,
    Pieces,
    Statement,
    Substitution,
    Text,
    Word,
)
from sigil_hook_cli.guard.model.budget import Budget, OverBudget, Unreadable
from sigil_hook_cli.guard.programs.printing import unescape

_MAX_NESTING = 48


class Quoting(NamedTuple):
    """A place in the text, by what is plain there."""

    plain: re.Pattern[str]
    escapes: str | None = None  # what a backslash escapes if the place is quoted; else anything
    ends_at_quote: bool = False


def _plain_but(characters: str) -> re.Pattern[str]:
    return re.compile(rf"[^{characters}\\$`]+")


_BARE = Quoting(_plain_but(" \t\n;&|<>()'\""))
_DOUBLE_QUOTED = Quoting(_plain_but('"'), '$`"\\', ends_at_quote=True)
_IN_BRACES = Quoting(_plain_but("}/'\""))
_IN_QUOTED_BRACES = Quoting(_plain_but('}/"'), '$`"\\}')
IN_BRACKETS = Quoting(_plain_but(r"][()|'\""))
HERE_DOCUMENT = Quoting(_plain_but(""), "$`\\")

_SIMPLE_WORD = re.compile(
    r"""(?:([\w./:@%+,-][\w./:@%+,=-]*+|\[)|'([^']*+)'|"([^"\\$`]*+)")(?![^ \t\n;&|)])"""
)
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.ASCII)
_BRACED_NAME = re.compile(
    r"(?:\(([^()]*)\))?([=~^]*)([#!+](?=[\w@*$\"]|[#?!-]\}))?(\w+|[@*#?!-]|\$(?![({]))?", re.ASCII
)
_OPERATOR = re.compile(r":?[-=+?]|%%?|##?|/[/#%]?|\^\^?|,,?|[@*:]|")
_ZSH_SUFFIX = re.compile(r"(\[[\w$@*,+-]+\])?((?::[aAehlPqQrtu])*)")
_NEEDS_EXPANDING = re.compile(r"[*?\[{~^]|^=[A-Za-z]")
_QUALIFIERS = r"\(([./@=*^%,:+\[\]\dNDFRWXGULTMSlmacrwxokKOnhdp-]+)\)(?![^\s;&|<>)])"


class WordScanner(ABC):
    """A position in shell text. Each method reads what stands there, and moves past it."""

    def __init__(self, text: str, budget: Budget, depth: int) -> None:
        self.text = text
        self.at = 0
        self.budget = budget
        self.depth = depth

    @abstractmethod
    def substituted(self) -> Statement:
        """Read the commands of a substitution, and its closing parenthesis."""

    @abstractmethod
    def apart(self, text: str) -> Statement:
        """Read other text as commands."""

    def check_depth(self, depth: int) -> None:
        if depth > _MAX_NESTING:
            self.budget.give_up(f"it is nested more than {_MAX_NESTING} levels deep")

    def take(self, start: str) -> bool:
        is_there = self.text.startswith(start, self.at)
        self.at += len(start) * is_there
        return is_there

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def word(self) -> Word | None:
        """Read a word. Return None if none starts here."""
        if simple := _SIMPLE_WORD.match(self.text, self.at):  # most are, and need no more work
            self.at = simple.end()
            return simple[simple.lastindex or 0]
        start = self.at
        pieces = self.pieces(_BARE)
        while self.peek() in ("(", "<", ">") and (more := self._parenthesized(pieces)):
            pieces += [*more, *self.pieces(_BARE)]
        if self.at == start:
            return None
        texts = [piece for piece in pieces if isinstance(piece, Text)]
        if len(texts) < len(pieces):
            return tuple(pieces)
        is_final = all(text.quoted or not _NEEDS_EXPANDING.search(text.text) for text in texts)
        return "".join(text.text for text in texts) if is_final else tuple(pieces)

    def pieces(self, quoting: Quoting) -> list[Piece]:
        """Read up to the first character that means something to the caller."""
        self.depth += 1
        self.check_depth(self.depth)
        quoted = quoting.escapes is not None
        pieces: list[Piece] = []
        while True:
            self.budget.spend(1)
            if plain := quoting.plain.match(self.text, self.at):
                pieces.append(Text(plain[0], quoted))
                self.at = plain.end()
            char = self.text[self.at : self.at + 1]
            if not char or char not in "\\$`'\"" or (char == '"' and quoting.ends_at_quote):
                self.depth -= 1
                return pieces
            self.at += 1
            if char == "$":
                pieces += self._after_dollar(quoted)
            elif char == "\\":
                pieces += self._escaped(quoting)
            elif char == "`":
                pieces.append(self._backquoted(quoting))
            elif char == "'":
                pieces.append(Text(self._until("'", r"[^']*+"), True))
            else:
                pieces += self._double_quoted()

    def bracketed(self, closer: str) -> Pieces:
        """Read up to the `closer` that matches an opening bracket, and past it."""
        opener = "(" if closer == ")" else "["
        pieces: list[Piece] = []
        depth = 1
        while True:
            pieces += self.pieces(IN_BRACKETS)
            char = self.peek()
            if not char:
                raise Unreadable(f"a {opener} is never closed")
            self.at += 1
            depth += (char == opener) - (char == closer)
            if not depth:
                return tuple(pieces)
            pieces.append(Text(char, False))

    def arithmetic(self) -> Pieces | None:
        """Read `((...))`. Return None, and stay, if it is two parentheses that only look so."""
        start, depth = self.at, self.depth
        if not self.take("(("):
            return None
        try:
            expression = self.bracketed(")")
            if self.take(")"):
                return expression
        except OverBudget:
            raise
        except Unreadable:  # as commands, the same text may well be sound
            pass
        self.at, self.depth = start, depth
        return None

    def _until(self, closer: str, inside: str) -> str:
        found = self.match(re.compile(f"({inside}){closer}", re.DOTALL))
        if found is None:
            raise Unreadable(f"a {closer} is never closed")
        return found[1]

    def _double_quoted(self) -> list[Piece]:
        pieces = self.pieces(_DOUBLE_QUOTED)
        if not self.take('"'):
            raise Unreadable('a " is never closed')
        return pieces or [Text("", True)]

    def _escaped(self, quoting: Quoting) -> list[Piece]:
        char = self.peek()
        if quoting.escapes is not None and char not in quoting.escapes + "\n":
            return [Text("\\", True)]
        self.at += len(char)
        return [] if char == "\n" else [Text(char or "\\", True)]

    def _backquoted(self, quoting: Quoting) -> Substitution:
        text = self._until("`", r"(?:[^`\\]++|\\.)*+")
        escaped = r'\\([`$\\"])' if quoting.ends_at_quote else r"\\([`$\\])"
        body = self.apart(re.sub(escaped, r"\1", text))
        return Substitution("$(", body, quoting.escapes is not None)

    def _after_dollar(self, quoted: bool) -> list[Piece]:
        if name := self.match(_NAME):
            return [self._with_zsh_suffix(Parameter(name[0], quoted))]
        if self.take("{"):
            return [self._braced(quoted)]
        if (expression := self.arithmetic()) is not None:
            return [Arithmetic(expression)]
        if self.take("("):
            return [Substitution("$(", self.substituted(), quoted)]
        if self.take("["):
            return [Arithmetic(self.bracketed("]"))]
        if not quoted and self.take("'"):
            return [Text(unescape(self._until("'", r"(?:[^'\\]++|\\.)*+")), True)]
        if not quoted and self.take('"'):
            return self._double_quoted()
        if self.peek() in ("=", "~") and (flagged := self.match(re.compile(r"(.)([A-Za-z_]\w*)"))):
            as_zsh = Parameter(flagged[2], quoted, flags=flagged[1])
            return [ByShell((Text("$" + flagged[0], True),), (as_zsh,))]
        return [Text("$", quoted)]

    def _with_zsh_suffix(self, parameter: Parameter) -> Piece:
        """zsh needs no braces for a subscript or a modifier. To bash they are more text."""
        suffix = _ZSH_SUFFIX.match(self.text, self.at)
        if not suffix or not suffix[0]:
            return parameter
        as_bash: list[Piece] = [parameter]
        as_zsh = parameter
        if self.peek() == "[" and self.take("["):
            as_zsh = as_zsh._replace(subscript=(subscript := self.bracketed("]")))
            as_bash += [Text("[", parameter.quoted), *subscript, Text("]", True)]
        if suffix[2]:
            as_zsh = as_zsh._replace(operator=":", argument=(Text(suffix[2][1:], True),))
            as_bash.append(Text(suffix[2], True))
        self.at = suffix.end()
        return ByShell(tuple(as_bash), (as_zsh,))

    def _braced(self, quoted: bool) -> Parameter:
        head = self.match(_BRACED_NAME)
        assert head  # every part of it is optional
        flags, prefix, name = (head[1] or "") + head[2], head[3] or "", head[4] or ""
        inner: list[Piece] = []
        if not name and self.take("$"):
            inner = self._nested_dollar()
        elif not name and self.take('"'):
            inner = self._double_quoted()
        subscript = self.bracketed("]") if self.take("[") else None
        found = self.match(_OPERATOR)
        operator = found[0] if found else ""
        is_text = quoted and operator.endswith(("-", "=", "+", "?"))  # and not a pattern
        quoting = _IN_QUOTED_BRACES if is_text else _IN_BRACES
        argument = self._to_closing_brace(quoting, stops_at_slash=operator.startswith("/"))
        replacement = self._to_closing_brace(quoting) if self.take("/") else ()
        if not self.take("}"):
            raise Unreadable("a ${ is never closed")
        return Parameter(
            name, quoted, prefix, flags, subscript, operator, argument, replacement, tuple(inner)
        )

    def _nested_dollar(self) -> list[Piece]:
        self.depth += 1
        self.check_depth(self.depth)
        pieces = self._after_dollar(True)
        self.depth -= 1
        return pieces

    def _to_closing_brace(self, quoting: Quoting, *, stops_at_slash: bool = False) -> Pieces:
        pieces = self.pieces(quoting)
        while not stops_at_slash and self.take("/"):
            pieces += [Text("/", quoting.escapes is not None), *self.pieces(quoting)]
        return tuple(pieces)

    def _parenthesized(self, before: list[Piece]) -> list[Piece]:
        """Read a process substitution, or a group that goes on a pattern, if one starts here."""
        text, at = self.text, self.at
        last = before[-1] if before else None
        operator = last.text[-1:] if isinstance(last, Text) and not last.quoted else ""
        if text.startswith(("<(", ">("), at):
            self.at += 2
            return [Substitution(text[at : at + 2], self.substituted(), False)]
        if not text.startswith("(", at) or re.compile(r"\(\s*\)").match(text, at):
            return []
        if before == [Text("=", False)] and self.take("("):  # zsh's, which makes a real file
            before.clear()
            return [Substitution("<(", self.substituted(), False)]
        if before and self.match(re.compile(_QUALIFIERS)):  # zsh's; they only narrow a pattern
            return [Text("", False)]
        if isinstance(last, Text) and operator and operator in "@!+*?":
            before[-1] = Text(last.text[:-1], False)
        elif re.compile(r"\([^\s();&<>$`]+\)").match(text, at):  # zsh needs no operator
            operator = "@"
        else:
            return []
        self.at += 1
        options: list[list[Piece]] = [[]]
        for piece in self.bracketed(")"):
            if piece == Text("|", False):
                options.append([])
            else:
                options[-1].append(piece)
        return [Alternation(operator, tuple(map(tuple, options)))]
