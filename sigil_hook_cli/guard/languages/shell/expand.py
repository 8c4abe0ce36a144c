"""From words as they are written to the arguments that a command gets.

A word is first rendered as one string, in which marks stand for what quoting decides: where it
splits, which braces expand, and which empty parts are kept.
"""

import re
from collections.abc import Hashable, Iterable
from enum import Enum

from sigil_hook_cli.guard.languages.shell import braces, parameters
from sigil_hook_cli.guard.languages.shell.arithmetic import as_text, calculate
from sigil_hook_cli.guard.languages.shell.context import Aborted, Shell
from sigil_hook_cli.guard.languages.shell.ending import Ending
from sigil_hook_cli.guard.languages.shell.parameters import Items
from sigil_hook_cli.guard.languages.shell.streams import Output
from sigil_hook_cli.guard.languages.shell.syntax import (
    Alternation,
    Arithmetic,
    Parameter,
    Piece,
    Pieces,
    Statement,
    Substitution,
    Text,
    Word,
)
from sigil_hook_cli.guard.languages.shell.variables import ANY_ARGUMENTS, Several
from sigil_hook_cli.guard.model.state import Either, Fork
from sigil_hook_cli.guard.model.text import (
    ONE,
    SET,
    SOME,
    STAR,
    UNKNOWN,
    Rough,
    has_wildcard,
    is_exact,
    is_known,
    plain,
    wild,
)

_SPLIT = "\ufde3"  # between two arguments
_KEEP = "\ufde4"  # it was quoted, so it is an argument even if it is empty
_TILDE = "\ufde5"  # an unquoted ~
_MANY = braces.MANY
_EXCEPT = "\ufde7"  # an unquoted ^
_WILDCARDS = {"*": STAR, "?": ONE, "[": SET}
_AS_PATTERN = str.maketrans(_WILDCARDS | {"~": _TILDE})
_BRACES = braces.OPEN + braces.COMMA + braces.CLOSE
_AS_ARGUMENT = _AS_PATTERN | str.maketrans("{,}^", _BRACES + _EXCEPT)
_UNMARK = str.maketrans(_BRACES + _TILDE + _EXCEPT, "{,}~^", _KEEP + _MANY)
_ALL_BUT = re.compile(f"(?:{_EXCEPT}|({STAR}[^{_TILDE}]*+){_TILDE})[^{_MANY}]")
_NEW_WILDCARD = re.compile(rf"[{STAR}{ONE}]|{SET}[^{SET}]*\]")
_MAX_CHOSEN_LINES = 8


class Mode(Enum):
    ARGUMENTS = "split, with braces and wildcards"
    PATTERN = "one text, with wildcards"
    TEXT = "one text"


class Expander:
    """Expands the words of one command."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self.status: bool | None = True  # of the last substitution

    def arguments(self, words: Iterable[Word]) -> list[str]:
        found: list[str] = []
        for word in words:
            if isinstance(word, str):
                found.append(word)
                continue
            text = self._render(word, Mode.ARGUMENTS)
            is_braced = braces.OPEN in text and (braces.COMMA in text or ".." in text)
            for braced in braces.expand_braces(text, self._shell.budget) if is_braced else [text]:
                found += [self._argument(field) for field in braced.split(_SPLIT) if field]
        return found

    def text(self, word: Word, is_pattern: bool = False) -> str:
        """Expand a word where nothing is split, as on the right of an assignment."""
        if isinstance(word, str):
            return word
        text = self._render(word, Mode.PATTERN if is_pattern else Mode.TEXT)
        if _TILDE in text:
            text = re.sub(f"(?:^|(?<=:)){_TILDE}([\\w.+-]*)(?=[/:]|$)", self._home, text)
        return text if text.isascii() else text.translate(_UNMARK)

    def _argument(self, field: str) -> str:
        if field.isascii():
            is_command = field[0] == "=" and field[1:].isalnum() and self._shell.as_zsh()
            return f"{UNKNOWN}/{field[1:]}" if is_command else field
        # Where zsh has extended patterns, `^name` and `*~name` are all the names but a few.
        folder, slash, name = field.rpartition("/")
        if (others := _ALL_BUT.match(name)) and self._shell.as_zsh():
            field = folder + slash + (others[1] or STAR) + _MANY
        if _TILDE in field:
            is_value = re.match(f"\\w+={_TILDE}", field) and not self._shell.as_zsh()
            start = "(?<=[=:])" if is_value else "^"
            field = re.sub(f"{start}{_TILDE}([\\w.+-]*)(?=[/:]|{_MANY}|$)", self._home, field)
        if SET in field:
            field = re.sub(f"{SET}(?![^/]{{1,200}}?\\])", "[", field)
        text = field.translate(_UNMARK)
        return Several(text) if _MANY in field and not is_exact(text) else text

    def _home(self, tilde: re.Match[str]) -> str:
        name = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(tilde[1])
        value = self._shell.variables.get(name) if name else None
        return value if isinstance(value, str) else self._shell.process.expand_home("~" + tilde[1])

    def _render(self, pieces: Pieces, mode: Mode) -> str:
        text = "".join([self._piece(piece, mode) for piece in pieces])
        self._shell.budget.spend(len(pieces) + len(text) // 64)
        return text

    def _piece(self, piece: Piece, mode: Mode) -> str:
        shell = self._shell
        if isinstance(piece, Text):
            return _KEEP + piece.text if piece.quoted else self._unquoted(piece.text, mode)
        if isinstance(piece, Parameter):
            return self._parameter(piece, mode)
        if isinstance(piece, Substitution):
            return self._substitution(piece, mode)
        if isinstance(piece, Arithmetic):
            return as_text(calculate(shell, self.text(piece.expression).strip()))
        if isinstance(piece, Alternation):
            options = [self._render(option, mode) for option in piece.options]
            if mode != Mode.ARGUMENTS or piece.operator == "!":
                return STAR + _MANY if mode == Mode.ARGUMENTS else UNKNOWN
            return braces.OPEN + braces.COMMA.join([*options, SOME]) + braces.CLOSE + _MANY
        return self._render(piece.zsh if shell.as_zsh() else piece.bash, mode)

    def _unquoted(self, text: str, mode: Mode) -> str:
        if mode == Mode.TEXT or (mode == Mode.ARGUMENTS and self._shell.variables.has_option("f")):
            marked = text.translate(_AS_ARGUMENT) if mode == Mode.ARGUMENTS else text
            return plain(marked).replace("~", _TILDE) if is_exact(text) else text
        marked = text.translate(_AS_ARGUMENT if mode == Mode.ARGUMENTS else _AS_PATTERN)
        return marked + _MANY if not is_known(text) or _NEW_WILDCARD.search(marked) else marked

    def _parameter(self, parameter: Parameter, mode: Mode) -> str:
        shell = self._shell
        items = parameters.look_up(shell, parameter, self.text)
        if parameter.operator.endswith(("-", "=", "+", "?")):
            if (replaced := self._default(parameter, items, mode)) is not None:
                return _KEEP * parameter.quoted + replaced
            parameter = parameter._replace(operator="", argument=())
        # Other words than arguments, as in a test or a here-document, may never be expanded.
        elif items == Items(()) and mode == Mode.ARGUMENTS and shell.variables.has_option("u"):
            raise Aborted
        items = parameters.edited(shell, parameter, items, self.text)
        texts: Iterable[str] = items.texts
        if mode != Mode.ARGUMENTS or (parameter.quoted and items.joins != "@"):
            glue = shell.variables.text("IFS")[:1] if items.joins == "*" else " "
            texts = [glue.join(texts)]
        if parameter.quoted or mode == Mode.TEXT:
            kept = (_KEEP + x + _MANY * isinstance(x, Several) for x in texts)
            return self._unless_pattern(_SPLIT.join(kept), mode)
        splits, globs = "=" in parameter.flags, "~" in parameter.flags
        return _SPLIT.join(self._open_value(text, mode, splits, globs) for text in texts)

    def _default(self, parameter: Parameter, items: Items, mode: Mode) -> str | None:
        """Return what `${name:-word}` and its kin give in place of the value, if anything."""
        shell, value = self._shell, "".join(items.texts)
        is_set = bool(value if parameter.operator[0] == ":" else items.texts)
        sign = parameter.operator[-1]
        if sign == "?":
            if not is_set and not shell.environment.has_guessed:
                raise Aborted
            return None
        if has_wildcard(value) and parameter.operator[0] == ":":  # a listing may find nothing
            is_set = shell.environment.choose((True, False), True)
        elif value.startswith(UNKNOWN):
            # A host gives its shell no arguments, so there a default for one is the value.
            is_absent = parameter.name.isdecimal() and shell.variables.get("@") is ANY_ARGUMENTS
            is_set = not is_absent and shell.environment.choose((True, False), True)
        if is_set != (sign == "+"):
            return None if is_set else ""
        if sign == "=":
            shell.variables.set(parameter.name, self.text(parameter.argument))
            return self._parameter(Parameter(parameter.name, parameter.quoted), mode)
        text = ""
        for piece in parameter.argument:
            rendered = self._piece(piece, mode)
            is_open = isinstance(piece, Text) and not piece.quoted and mode == Mode.ARGUMENTS
            text += self._split(rendered, False) if is_open else rendered
        return text

    def _open_value(self, value: str, mode: Mode, splits: bool, globs: bool) -> str:
        """Render an unquoted value. bash splits it and heeds its wildcards; zsh only if asked."""
        shell = self._shell
        is_many = isinstance(value, Several) or not is_known(value)
        value = self._unless_pattern(value, mode)
        is_off = mode == Mode.ARGUMENTS and shell.variables.has_option("f")
        if not is_off and (pattern := wild(value)) != value and (globs or not shell.as_zsh()):
            value, is_many = pattern, True
        if globs and value.startswith("~"):
            value = _TILDE + value[1:]
        if mode != Mode.ARGUMENTS:
            return value
        fields = self._split(value, splits).split(_SPLIT)
        return _SPLIT.join(field + _MANY * (is_many and not is_exact(field)) for field in fields)

    def _unless_pattern(self, value: str, mode: Mode) -> str:
        """In a pattern, a value that stands for some file's name is not a wildcard itself."""
        return re.sub(f"[{STAR}{ONE}{SET}]", SOME, value) if mode == Mode.PATTERN else value

    def _split(self, value: str, in_zsh_too: bool) -> str:
        separators = self._shell.variables.separators()
        if not any(char in value for char in separators):
            return value
        if not in_zsh_too and self._shell.as_zsh():
            return value
        return re.sub(
            separator_pattern(separators),
            lambda found: _KEEP + _SPLIT if found[0].strip(" \t\n") else _SPLIT,
            value,
        )

    def _substitution(self, substitution: Substitution, mode: Mode) -> str:
        shell, environment = self._shell, self._shell.environment
        body = substitution.body
        programs = shell.programs_started
        output, ends = environment.once(substitution, lambda: self._capture(body))
        if substitution.opener != "$(":
            return shell.process.trace.files.as_file(output.everything())
        end = environment.settle(ends)
        last, self.status = end if isinstance(end, tuple) else (end, None)
        printed = output.on_this_way(last)
        text = printed.rstrip("\n")
        is_whole = substitution.quoted or mode != Mode.ARGUMENTS
        # A real program may fail, or print more than its row says.
        is_guess = isinstance(printed, Rough) or shell.programs_started > programs
        environment.has_guessed |= is_guess and any(map(is_exact, text.split("\n")))
        if isinstance(printed, Rough) and is_whole:
            text = self._one_name(text)
        if substitution.quoted or mode == Mode.TEXT:
            return _KEEP + self._unless_pattern(text, mode)
        is_list = isinstance(printed, Rough)
        return self._open_value(Several(text) if is_list else text, mode, True, False)

    def _capture(self, body: Statement) -> tuple[Output, Hashable]:
        """Follow a substitution. Return its output, and for each status what it has printed."""
        shell, start = self._shell, self._shell.environment.state
        output = Output(shell.environment, keeps_ways=True)
        outer, shell.output = shell.output, output
        try:
            ending: Ending = shell.subshell(lambda: self._without_errexit(body))
        finally:
            shell.output, shell.environment.state = outer, start
        ok, failed = (state.get(output) if state else None for state in ending)
        if ending.ok and ending.failed and ok != failed:
            return output, Either(Fork(), (failed, False), (ok, True))
        return output, (ok if ending.ok else failed, ending.status())

    def _without_errexit(self, body: Statement) -> Ending:
        if self._shell.variables.has_option("e"):  # bash does not hand it to a substitution
            self._shell.variables.set_option("e", False)
        return self._shell.run(body)

    def _one_name(self, text: str) -> str:
        """Return rough output. If it is a short list of names, any one of them may be all."""
        lines = text.split("\n")
        is_names = 1 < len(lines) <= _MAX_CHOSEN_LINES and len(text.split()) == len(lines)
        return self._shell.environment.choose([*lines, text], text) if is_names else text


def separator_pattern(separators: str) -> str:
    """Return a regular expression for what parts two fields, given the characters of IFS."""
    blanks = re.escape("".join(char for char in separators if char in " \t\n"))
    others = re.escape("".join(char for char in separators if char not in " \t\n"))
    if blanks and others:
        return f"[{blanks}]*[{others}][{blanks}]*|[{blanks}]+"
    return f"[{blanks}]+" if blanks else f"[{others}]"
