"""From shell text to `syntax`.

The scanners read each simple command. This module reads what stands between them, and writes it
into a skeleton for the grammar. zsh's short forms, such as `for x (a b) cmd`, get their long ones.
"""

import re

from sigil_hook_cli.guard.languages.shell.grammar import Counting, Skeleton
from sigil_hook_cli.guard.languages.shell.simple_commands import NOT_VALID, CommandScanner
from sigil_hook_cli.guard.languages.shell.syntax import (
    NOTHING,
    Command,
    For,
    Parameter,
    Piece,
    Pieces,
    Statement,
    Text,
    Word,
)
from sigil_hook_cli.guard.languages.shell.words import HERE_DOCUMENT
from sigil_hook_cli.guard.model.budget import Budget, OverBudget, Unreadable
from sigil_hook_cli.guard.model.effects import Origin
from sigil_hook_cli.guard.model.text import SOME, UNKNOWN

_END = r"(?![^ \t\n;&|()<>])"
_TOKEN = re.compile(
    r";;&|;[;&|]|&&|\|[|&]?|&[!|](?=[ \t]*(?:[\n;]|$))|&(?!>)|[;()]|(?:[{}!]|\[\["
    r"|if|then|el(?:if|se)|fi|while|until|do(?:ne)?|for(?:each)?|end|select|case|esac|function|always"
    r"|time(?:[ \t]+-p)?(?=[ \t]+[^-\s])|coproc(?:[ \t]+\w+(?=[ \t]+[{(]))?"
    rf"|repeat(?=[ \t]+\S+[ \t]*[;\n]?\s*(?:do\b|[{{(]))){_END}"
)
_JOINT = re.compile(r"[ \t]*+(&&|\|\||[|;](?![;&|]))")
_FUNCTION_HEAD = re.compile(r"([^\s;&|<>()$`'\"\\=]*+)[ \t]*+\([ \t]*+\)")
_CLOSERS = {"fi": "then", "done": "do", "end": "foreach", "esac": "case", "}": "{", ")": "("}
_NAMELESS = "nameless function"  # zsh's `() { ... } arguments`
# A short form has no closing word. It ends with its one command.
_SHORT = {"short if": "fi", "short loop": "done", "short function": "}"}


def parse(text: str, budget: Budget, origin: Origin | None = None) -> Statement:
    """Return the statements of `text`, whose first line is at `origin`. Raises Unreadable."""
    if "\r\n" in text:
        text = re.sub(r"(?<!\\)\r\n", "\n", text)
    attempts = [(text, False), (text, True)] if "}" in text else [(text, False)]
    if UNKNOWN in text:  # what is not known may well close a quote
        before, gap, after = text.rpartition(UNKNOWN)
        attempts += [(before + gap + quote + after, False) for quote in "'\""]
    problems = []
    for attempt, closes_at_brace in attempts:
        scanner = _Scanner(attempt, budget, 0, origin)
        scanner.closes_at_brace = closes_at_brace
        try:
            return _List(scanner).read()
        except OverBudget:
            raise
        except Unreadable as problem:
            problems.append(problem)
    raise problems[0]


class _Scanner(CommandScanner):
    def substituted(self) -> Statement:
        self.depth += 1
        body = _List(self).read(is_substitution=True)
        self.depth -= 1
        return body

    def apart(self, text: str) -> Statement:
        return _List(_Scanner(text, self.budget, self.depth + 1, self.origin())).read()

    def here_document(self, text: str) -> Pieces:
        return tuple(_Scanner(text, self.budget, self.depth, None).pieces(HERE_DOCUMENT))


class _List:
    """Reads one list of commands: a whole text, or the inside of a substitution."""

    def __init__(self, scanner: _Scanner) -> None:
        self._scanner = scanner
        self._skeleton = Skeleton()
        self._open: list[str] = []  # the compound commands around this point
        self._nameless: list[int] = []  # the depth of each function that is called at its end
        self._has_command = False  # one has just ended, so an operator or a terminator must follow

    def read(self, *, is_substitution: bool = False) -> Statement:
        scanner = self._scanner
        while True:
            scanner.budget.spend(1)
            if not self._has_command and (command := scanner.plain_command()):
                self._add_command(command)
            if self._has_command and (joint := scanner.match(_JOINT)):
                self._token(joint[1])
                continue
            scanner.skip_blanks()
            if scanner.line_break():
                self._terminate()
            elif is_substitution and not {*self._open} - {*_SHORT} and scanner.take(")"):
                break
            elif scanner.at < len(scanner.text):
                self._next()
            elif is_substitution:
                raise Unreadable("a $( is never closed")
            else:
                break
        self._terminate()
        return self._skeleton.statement(scanner.budget)

    def _next(self) -> None:
        scanner, start = self._scanner, self._scanner.at
        if (
            scanner.text.startswith("((", start)
            and (expression := scanner.arithmetic()) is not None
        ):
            self._add_command(self._arithmetic(expression)._replace(redirects=scanner.redirects()))
        elif head := scanner.match(_FUNCTION_HEAD):
            self._function(head[1])
        elif not (token := scanner.match(_TOKEN)) or not self._token(token[0]):
            scanner.at = start
            self._add_command(scanner.command())
            if scanner.at == start:
                raise Unreadable(NOT_VALID)

    def _token(self, token: str) -> bool:
        """Take in an operator or a reserved word. Return False if it is a mere word here."""
        if token == ";":
            self._terminate()
        elif token in ("&&", "||", "|", "|&", "&", "&!", "&|"):
            self._operator(token if token in ("&&", "||") else token[0])
        elif token[0] == ";":
            self._terminate()
            self._skeleton.add(";;", ";;&" if token == ";|" else token)
            self._case_arm()
        elif token in _CLOSERS:
            return self._close(token)
        elif token in ("then", "do", "elif", "else"):
            self._next_clause(token)
        elif token == "always":
            if not self._has_command:
                return False
            self._terminate()
        else:
            self._start_command()
            self._opener(token)
        return True

    def _opener(self, token: str) -> None:
        if token in ("{", "(", "if", "while", "until"):
            self._enter(token, "while" if token == "until" else token)
        elif token == "!":
            self._skeleton.negate_next()
        elif token.startswith("coproc"):
            self._skeleton.detach_next()
        elif token == "[[":
            self._add_command(self._scanner.test_command())
        elif token in ("for", "foreach", "select", "repeat"):
            self._for(token)
        elif token == "case":
            self._case()
        elif token == "function":
            self._scanner.skip_blanks()
            name = self._scanner.match(re.compile(r"([^\s;&|<>(){]*)(?:[ \t]*\([ \t]*\))?"))
            self._function(name[1] if name else "")

    def _operator(self, operator: str) -> None:
        if not self._has_command:
            raise Unreadable(NOT_VALID)
        if operator == "&":
            self._end_short_forms()
        self._skeleton.add(operator)
        self._has_command = False

    def _add_command(self, command: Command) -> None:
        self._start_command()
        self._skeleton.add("c", command)
        self._has_command = True

    def _start_command(self) -> None:
        if not self._has_command:
            return
        # In zsh, a body can follow its condition with no `then` or `do`.
        if self._open[-1:] not in (["if"], ["while"]):
            raise Unreadable(NOT_VALID)
        is_if = self._open.pop() == "if"
        self._separate()
        self._enter(*(("then", "short if") if is_if else ("do", "short loop")))

    def _enter(self, token: str, kind: str) -> None:
        self._skeleton.add(token)
        self._open.append(kind)
        self._scanner.check_depth(len(self._open))

    def _separate(self) -> None:
        if self._has_command:
            self._skeleton.add(";")
        self._has_command = False

    def _terminate(self) -> None:
        self._end_short_forms()
        self._separate()

    def _end_short_forms(self) -> None:
        while self._has_command and self._open and self._open[-1] in _SHORT:
            self._skeleton.add(";")
            self._skeleton.add(_SHORT[self._open.pop()])

    def _next_clause(self, token: str) -> None:
        if self._open[-1:] != ["short if"]:
            self._end_short_forms()
        self._separate()
        if not self._open:
            raise Unreadable(NOT_VALID)
        self._skeleton.add(token)
        if token != "else":
            self._open[-1] = "if" if token == "elif" else token

    def _close(self, token: str) -> bool:
        if token == "end" and "foreach" not in self._open:
            return False
        self._terminate()
        if not self._open or self._open.pop() != _CLOSERS[token]:
            raise Unreadable(NOT_VALID)
        self._skeleton.add("done" if token == "end" else token)
        self._skeleton.redirect_last(self._scanner.redirects())
        self._has_command = True
        if self._nameless[-1:] == [len(self._open)]:
            self._nameless.pop()
            self._separate()
            call = self._scanner.command()
            self._add_command(call._replace(words=[_NAMELESS, *call.words]))
        return True

    def _function(self, name: str) -> None:
        self._start_command()
        if not name:
            self._nameless.append(len(self._open))
        self._skeleton.add("c", name or _NAMELESS)
        self._skeleton.add("()")
        self._scanner.skip_lines()
        if re.compile(r"\{\s").match(self._scanner.text, self._scanner.at):
            return
        if not name:
            raise Unreadable(NOT_VALID)
        self._enter("{", "short function")

    def _case(self) -> None:
        self._enter("case", "case")
        self._skeleton.add("c", self._scanner.required_word())
        self._scanner.skip_lines()
        if not self._scanner.take("in"):
            raise Unreadable(NOT_VALID)
        self._skeleton.add("in")
        self._case_arm()

    def _case_arm(self) -> None:
        scanner = self._scanner
        scanner.skip_lines()
        if re.compile(f"esac{_END}").match(scanner.text, scanner.at):
            return
        scanner.take("(")
        patterns: list[Word] = []
        while not patterns or scanner.take("|"):
            patterns.append(scanner.required_word())
            scanner.skip_blanks()
        if not scanner.take(")"):
            raise Unreadable(NOT_VALID)
        self._skeleton.add("c", patterns)
        self._skeleton.add(")")

    def _for(self, token: str) -> None:
        scanner = self._scanner
        scanner.skip_blanks()
        head: For | Counting
        if token == "repeat":
            scanner.required_word()
            head = For([], [SOME], NOTHING)
        elif (expressions := scanner.arithmetic()) is not None:
            head = self._counting(expressions)
        else:
            head = For(self._loop_names(), self._loop_words(), NOTHING, token == "select")
        scanner.skip_blanks()
        scanner.take(";")
        scanner.skip_lines()
        self._skeleton.add("for")
        self._skeleton.add("c", head)
        self._skeleton.add(";")
        has_do = scanner.match(re.compile(f"do{_END}"))
        self._enter("do", "do" if has_do else "foreach" if token == "foreach" else "short loop")

    def _loop_names(self) -> list[str]:
        names: list[str] = []
        while name := self._scanner.match(re.compile(r"\w+" if not names else r"(?!in\b|do\b)\w+")):
            names.append(name[0])
            self._scanner.skip_blanks()
        return names

    def _loop_words(self) -> list[Word]:
        scanner = self._scanner
        scanner.skip_lines()
        is_bracketed = scanner.take("(")
        if not is_bracketed and not scanner.match(re.compile(f"in{_END}")):
            return [(Parameter("@", quoted=True),)]
        words = []
        scanner.skip_blanks()
        while (word := scanner.word()) is not None:
            words.append(word)
            scanner.skip_blanks()
        if is_bracketed and not scanner.take(")"):
            raise Unreadable(NOT_VALID)
        return words

    def _counting(self, expressions: Pieces) -> Counting:
        parts: list[list[Piece]] = [[]]
        for piece in expressions:
            if not isinstance(piece, Text):
                parts[-1].append(piece)
                continue
            first, *rest = piece.text.split(";")
            parts[-1] += [Text(first, True)] if first.strip() else []
            parts += [[Text(text, True)] if text.strip() else [] for text in rest]
        if len(parts) != len(Counting._fields):
            raise Unreadable(NOT_VALID)
        return Counting(*(self._arithmetic(tuple(part)) if part else NOTHING for part in parts))

    def _arithmetic(self, expression: Pieces) -> Command:
        return Command([], ["((", expression], [], self._scanner.origin())
