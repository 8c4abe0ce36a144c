"""Reading one simple command: its assignments, words, redirects and here-documents."""

import re
from abc import abstractmethod
from typing import NamedTuple

from sigil_hook_cli.guard.languages.shell.syntax import (
    Assignment,
    Command,
    Pieces,
    Redirect,
    Text,
    Word,
)
from sigil_hook_cli.guard.languages.shell.words import WordScanner
from sigil_hook_cli.guard.model.budget import Budget, Unreadable
from sigil_hook_cli.guard.model.effects import Origin

DECLARATIONS = ("declare", "export", "float", "integer", "local", "readonly", "typeset")
NOT_VALID = "it is not valid shell syntax, or a form too rare to be read"

_TAKE_ASSIGNMENTS = (*DECLARATIONS, "eval", "let")
_RESERVED = """always case coproc do done elif else end esac fi for foreach function if repeat
select then time until while"""
_NOT_PLAIN = frozenset({*_TAKE_ASSIGNMENTS, *_RESERVED.split()})
_PLAIN_COMMAND = re.compile(
    r"[ \t]*+[\w./-]++(?:[ \t]++[\w./:@%+,-][\w./:@%+,=-]*+)*+[ \t]*+(?=[\n;|)]|&&|\Z)", re.ASCII
)
_COMMAND_END = re.compile(r"[ \t]*+(?=[\n;|)]|&[^>]|\Z)")
_BLANKS = re.compile(r"(?:[ \t]++|\\\n)*+(?:#[^\n]*)?")
_PLAIN_WORDS = re.compile(r"(?:[ \t]++[\w./:@%+,-][\w./:@%+,=-]*+(?![^ \t\n;&|)]))++", re.ASCII)
_REDIRECT = re.compile(r"(\d+|\{\w+\})?(<<<|<<-?|<[>&]|&?>>?&?[|!]?(?!\()|<(?!\())")
_ONLY_ERRORS = re.compile(r"2>(?:&1|/dev/null)(?![^ \t\n;&|)])")  # these have no effect
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?=\+?=|\[[^\n]{0,300}?\]\+?=)", re.ASCII)
_KEY = re.compile(r"()(?=\[[^\n\]]{0,300}\]\+?=)")
_TAG = r"""(?:'[^']*+'|"[^"]*+"|\\.|[^ \t\n;&|<>()'"\\])++"""
_TEST_OPERATOR = r"&&|\|\||[()]|[<>](?!\()|=~"


class _Waiting(NamedTuple):
    """A here-document whose lines have not come yet."""

    redirect: Redirect
    tag: str
    strips_tabs: bool
    expands: bool


class CommandScanner(WordScanner):
    def __init__(self, text: str, budget: Budget, depth: int, origin: Origin | None) -> None:
        super().__init__(text, budget, depth)
        self.closes_at_brace = False  # as in zsh, where `{ echo a }` needs no semicolon
        self._origin = origin
        self._counted = 0  # how far its lines have been counted
        self._waiting: list[_Waiting] = []

    @abstractmethod
    def here_document(self, text: str) -> Pieces:
        """Read other text as the body of a here-document that expands."""

    def origin(self) -> Origin | None:
        if self._origin and (lines := self.text.count("\n", self._counted, self.at)):
            self._origin = Origin(self._origin.file, self._origin.line + lines)
        self._counted = max(self._counted, self.at)
        return self._origin

    def skip_blanks(self) -> None:
        """Move past blanks, line continuations and a comment."""
        if self.text[self.at : self.at + 1] in " \t\\#":
            self.match(_BLANKS)

    def skip_lines(self) -> None:
        self.skip_blanks()
        while self.line_break():
            self.skip_blanks()

    def line_break(self) -> bool:
        """Move past a line break, if there is one, and past the here-documents that follow it."""
        if not self.take("\n"):
            return False
        waiting, self._waiting = self._waiting, []
        for document in waiting:
            body = self._lines_before(document.tag, document.strips_tabs)
            is_plain = not document.expands or not re.search(r"[$`\\]", body)
            document.redirect.target = body if is_plain else self.here_document(body)
        return True

    def required_word(self) -> Word:
        self.skip_blanks()
        word = self.word()
        if word is None:
            raise Unreadable(NOT_VALID)
        return word

    def plain_command(self) -> Command | None:
        """Read a command that has no quotes, expansions or redirects, if one stands here."""
        found = _PLAIN_COMMAND.match(self.text, self.at)
        words: list[Word | Assignment] = [*found[0].split()] if found else []
        if not found or words[0] in _NOT_PLAIN:
            return None
        command = Command([], words, [], self.origin())
        self.at = found.end()
        return command

    def command(self) -> Command:
        command = Command([], [], [], self.origin())
        words = command.words
        while True:
            takes_assignments = not words or words[0] in _TAKE_ASSIGNMENTS
            if not takes_assignments and (run := self.match(_PLAIN_WORDS)):
                words += run[0].split()
            if self.match(_COMMAND_END):
                return command
            self.skip_blanks()
            if words and self.match(_ONLY_ERRORS):
                continue
            if operator := self.match(_REDIRECT):
                command.redirects.append(self._redirect(operator[2], operator[1] or ""))
            elif takes_assignments and (assignment := self._assignment(_ASSIGNMENT)):
                (words if words else command.assignments).append(assignment)
            elif self._is_closing_brace() or (word := self.word()) is None:
                return command
            else:
                words.append(word)

    def redirects(self) -> list[Redirect]:
        found = []
        self.skip_blanks()
        while operator := self.match(_REDIRECT):
            found.append(self._redirect(operator[2], operator[1] or ""))
            self.skip_blanks()
        return found

    def test_command(self) -> Command:
        """Read what follows `[[`, where `<`, `&&` and parentheses are operators of the test."""
        command = Command([], ["[["], [], self.origin())
        while True:
            self.skip_lines()
            if self.match(re.compile(r"\]\](?![^\s;&|)<>])")):
                return command._replace(redirects=self.redirects())
            if command.words[-1] == "=~":
                command.words.append(self._regular_expression())
            elif operator := self.match(re.compile(_TEST_OPERATOR)):
                command.words.append(operator[0])
            else:
                command.words.append(self.required_word())

    def _is_closing_brace(self) -> bool:
        return self.closes_at_brace and bool(
            re.compile(r"\}(?![^\s;&|)])").match(self.text, self.at)
        )

    def _regular_expression(self) -> Pieces:
        pieces: Pieces = ()
        while True:
            if self.take("("):
                pieces += self.bracketed(")")
            elif (word := self.word()) is not None:
                pieces += (Text(word, True),) if isinstance(word, str) else word
            elif not self.take("|"):
                return pieces

    def _assignment(self, start: re.Pattern[str]) -> Assignment | None:
        before = self.at
        name = self.match(start)
        if name is None:
            return None
        subscript = self.bracketed("]") if self.take("[") else None
        appends = self.take("+")
        if not self.take("="):
            self.at = before
            return None
        if not self.take("("):
            return Assignment(name[1], subscript, appends, self.word() or "", None)
        elements: list[Word | Assignment] = []
        self.skip_lines()
        while not self.take(")"):
            elements.append(self._assignment(_KEY) or self.required_word())
            self.skip_lines()
        return Assignment(name[1], subscript, appends, "", elements)

    def _redirect(self, operator: str, descriptor: str) -> Redirect:
        if self.at == len(self.text):
            return Redirect(operator, descriptor, "")  # the text ends before its target
        if operator not in ("<<", "<<-"):
            return Redirect(operator, descriptor, self.required_word())
        self.skip_blanks()
        written = self.match(re.compile(_TAG, re.DOTALL))
        if written is None:
            raise Unreadable("a here-document has no tag")
        tag = re.sub(r"""'([^']*)'|"([^"]*)"|\\(.)""", r"\1\2\3", written[0])
        redirect = Redirect("<<", descriptor, "")
        self._waiting.append(_Waiting(redirect, tag, operator == "<<-", tag == written[0]))
        return redirect

    def _lines_before(self, tag: str, strips_tabs: bool) -> str:
        # Inside a substitution, bash also takes "TAG)" for the end.
        ending = r"(?:\n|\Z|(?=\)))" if self.depth else r"(?:\n|\Z)"
        indent = "\t*" if strips_tabs else ""
        end = re.compile(f"^{indent}{re.escape(tag)}{ending}", re.MULTILINE).search(
            self.text, self.at
        )
        body = self.text[self.at : end.start() if end else None]
        self.at = end.end() if end else len(self.text)
        return re.sub(r"(?m)^\t+", "", body) if strips_tabs else body
