"""Follows literal calls through tokens, reading each once and skipping what it does not know."""

import re
from collections.abc import Sequence

from sigil_hook_cli.guard.effects import DOWNLOAD, SOME, UNKNOWN
from sigil_hook_cli.guard.inline.actions import Actions, Call
from sigil_hook_cli.guard.inline.calls import action_for
from sigil_hook_cli.guard.inline.tokens import Token, tokenize
from sigil_hook_cli.guard.inline.values import Name, Value, concatenate, is_download, one_of, texts
from sigil_hook_cli.guard.programs.run import Run

_END = Token("mark", "")
_MAX_NAME = 200
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_GAPS = {
    "javascript": r"\$\{([^{}]*+)\}",
    "ruby": r"#\{([^{}]*+)\}",
    "perl": r"(\$\w++(?:\{[^{}]*+\}|\[\d++\])?)",
    "php": r"\{?(\$\w++(?:\[[^\[\]]*+\])?)\}?",
}
_ESCAPES = {"n": "\n", "t": "\t"}
_ENVIRONMENTS = ("process.env", "Bun.env", "ENV", "$ENV", "$_ENV", "$_SERVER")
_PREFIXES = frozenset({"await", "new", "const", "let", "var", "my", "our", "async", "return"})
_ITERATORS = frozenset({"forEach", "map", "each", "then", "on"})
_UNCHANGED = frozenset({"toString", "trim", "to_s", "strip", "chomp", "read", "sort"})


def scan_tokens(language: str, code: str, run: Run, argv: Sequence[str]) -> None:
    names: dict[str, Value] = {"__dirname": ".", "__DIR__": ".", "__dir__": "."}
    names |= {name: list(argv) for name in ("ARGV", "$ARGV", "@ARGV")}
    names |= {name: [run.name, *argv] for name in ("process.argv", "$argv")}
    names |= dict.fromkeys(("STDIN", "$stdin", "ARGF", "process.stdin"), run.stdin or UNKNOWN)
    names |= dict.fromkeys(("process.pid", "$$"), SOME)
    _Reader(language, code, Actions(language, run), names).group("")


class _Reader:
    def __init__(self, language: str, code: str, actions: Actions, names: dict[str, Value]) -> None:
        self.language = language
        self.actions = actions
        self.names = names
        self.tokens = tokenize(language, code)[::-1]
        self.plus = "." if language in ("perl", "php") else "+"
        self.dots = ("->", "::") if self.plus == "." else (".", "?.", "::")
        self.options: dict[str, Value] = {}  # the latest `key: value` pairs

    def group(self, closer: str) -> list[Value]:
        """The values between commas, up to the closing bracket."""
        items: list[Value] = []
        starts_item = True
        while self.tokens and not self._take(closer):
            if self._take(","):
                starts_item = True
            elif not self._take("\n"):
                value = self._expression()
                if starts_item:
                    items.append(value)
                elif items[-1] != DOWNLOAD:
                    items[-1] = UNKNOWN
                starts_item = False
        return items

    def _peek(self, ahead: int = 0) -> Token:
        return self.tokens[-1 - ahead] if ahead < len(self.tokens) else _END

    def _take(self, *marks: str) -> bool:
        token = self._peek()
        found = token is not _END and token.kind == "mark" and token.text in marks
        if found:
            self.tokens.pop()
        return found

    def _expression(self) -> Value:
        parts = [self._chain(self._atom())]
        while self._take(self.plus):
            parts.append(self._chain(self._atom()))
        return parts[0] if len(parts) == 1 else concatenate(*parts)

    def _atom(self) -> Value:
        while self._peek() == ("mark", "\n") or (
            self._peek().kind == "name" and self._peek().text in _PREFIXES
        ):
            self.tokens.pop()
        kind, text = self.tokens.pop() if self.tokens else _END
        if kind == "name":
            return self._name(text)
        if kind == "mark":
            if text not in _CLOSERS:
                return text if text in (DOWNLOAD, SOME) else UNKNOWN
            items = self.group(_CLOSERS[text])
            return items if text == "[" else items[0] if text == "(" and items else UNKNOWN
        if kind == "words":
            return list(text.split())
        if kind == "document":
            return UNKNOWN
        value = self._string(text, interpolates=kind != "text")
        return self.actions.shell(Call([value], {})) if kind == "command" else value

    def _string(self, text: str, *, interpolates: bool) -> Value:
        pieces = re.split(_GAPS[self.language], text) if interpolates else [text]
        parts: list[Value] = []
        for at, piece in enumerate(pieces):
            if at % 2:
                parts.append(
                    one_of(_Reader(self.language, piece, self.actions, self.names).group(""))
                )
            else:
                parts.append(
                    re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), piece)
                )
        return concatenate(*parts)

    def _name(self, name: str) -> Value:
        following = self._peek()
        if self._take("="):
            value = self.names[name] = self._expression()
            return value
        if self._take(":"):
            value = self.options[name] = self._expression()
            return value
        if following in (("name", "of"), ("name", "in")):
            self.tokens.pop()
            self.names[name] = one_of(self._expression())
        elif following == ("name", "from") and self._peek(1).kind == "text":
            self.names[name] = _module(self._peek(1).text)
        elif name in ("true", "false") or name.isdigit():
            return name
        return self.names.get(name, Name(name))

    def _chain(self, value: Value) -> Value:
        """Members, items and calls, from left to right."""
        while True:
            if self._peek() == ("mark", "\n") and self._peek(1) == ("mark", "."):
                self.tokens.pop()
            if self._peek(1).kind == "name" and self._take(*self.dots):
                value = self._member(value, self.tokens.pop().text)
            elif isinstance(value, Name) and self._take("("):
                outer, self.options = self.options, {}
                call = Call(self.group(")"), self.options)
                self.options = outer
                if len(call.args) > 1 and isinstance(call.args[1], str):
                    call.options.update({} if call.options else outer)  # options in a variable
                value = self._call(value.dotted, call)
            elif value != UNKNOWN and self._take("["):
                value = self._item(value, Call(self.group("]"), {}).arg(0))
            elif value == Name("$ENV") and self._take("{"):
                value = self._item(value, Call(self.group("}"), {}).arg(0))
            elif isinstance(value, Name) and self._calls_without_brackets(value.dotted):
                value = self._call(value.dotted, Call(self._bare_arguments(), {}))
            else:
                return value

    def _member(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Name):
            if owner.dotted in _ENVIRONMENTS and name not in ("fetch", "get"):
                return self._item(owner, name)
            dotted = f"{owner.dotted[-_MAX_NAME:]}.{name}"
            if name not in _ITERATORS:
                return self.names.get(dotted, Name(dotted))
        if name in _ITERATORS:
            self._bind_parameter(one_of(owner))
        if name in _UNCHANGED or is_download(owner):
            if self._take("("):
                handlers = self.group(")")
                if Name("eval") in handlers:
                    self.actions.evaluate(Call([owner], {}))
            return owner
        return Name(f"?.{name}")

    def _bind_parameter(self, value: Value) -> None:
        """The first name in `(x => ...)`, `(function (x) ...)` or `{ |x| ... }`."""
        for ahead in range(5):
            kind, text = self._peek(ahead)
            if kind == "name" and text not in ("function", "async", "do"):
                if not action_for(self.language, text) and self._peek(ahead + 1).text != ".":
                    self.names[text] = value
                return

    def _item(self, owner: Value, key: Value) -> Value:
        text = key.dotted if isinstance(key, Name) else texts(one_of(key))[0]
        if isinstance(owner, Name) and owner.dotted in _ENVIRONMENTS:
            return self.actions.variable(Call([text], {}))
        if isinstance(owner, list) and re.fullmatch(r"[0-9]{1,6}", text):
            return Call(owner, {}).arg(int(text))
        return key if owner == Name("Dir") else UNKNOWN

    def _calls_without_brackets(self, dotted: str) -> bool:
        if self.language not in ("ruby", "perl") or self._peek() == ("mark", "::"):
            return False
        return action_for(self.language, dotted) is not None

    def _bare_arguments(self) -> list[Value]:
        args: list[Value] = []
        while self._peek().kind != "mark" or self._peek().text == "[":
            args.append(self._expression())
            if not self._take(","):
                break
        return args

    def _call(self, dotted: str, call: Call) -> Value:
        first = call.arg(0)
        if dotted in ("require", "import") and isinstance(first, str):
            return _module(first)
        action = action_for(self.language, dotted)
        return self.actions.perform(action, call) if action else UNKNOWN


def _module(name: str) -> Name:
    return Name(name.removeprefix("node:").replace("/", "."))
