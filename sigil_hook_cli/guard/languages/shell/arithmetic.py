"""Whole-number arithmetic, as far as counters and indexes need it. None is any number."""

import operator
import re
from collections.abc import Callable

from sigil_hook_cli.guard.languages.shell.context import Shell
from sigil_hook_cli.guard.model.text import NONZERO, SOME

_NAME = r"[A-Za-z_]\w*"
NUMBER = r"-?(?:0|[1-9]\d{0,17})"  # with a leading 0, bash reads octal and zsh does not
_TOKEN = r"\w+|\+\+|--|[-+*/%<>=!]=|&&|\|\||\*\*|<<|>>|\S"
_ASSIGNED = (
    rf"\b({_NAME})\s*(?:\[[^][]*\]\s*)?(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))"
    rf"|(?:\+\+|--)\s*({_NAME})"
)
_LIMIT = 2**62


def _divide(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


# Each with its precedence. The operators that are left out rank differently in bash and zsh.
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda left, right: bool(left or right)),
    "&&": (2, lambda left, right: bool(left and right)),
    "==": (3, operator.eq),
    "!=": (3, operator.ne),
    "<": (4, operator.lt),
    "<=": (4, operator.le),
    ">": (4, operator.gt),
    ">=": (4, operator.ge),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
    "/": (6, _divide),
    "%": (6, lambda left, right: left - right * _divide(left, right)),
}


class _Beyond(Exception):
    """The expression has a form that is not worked out."""


def calculate(shell: Shell, expression: str) -> int | None:
    """Return the value of `expression`, and make the assignments in it."""
    if re.fullmatch(NUMBER, expression):
        return int(expression)
    shell.budget.spend(1 + len(expression) // 4)
    calculation = _Calculation(shell, re.findall(_TOKEN, expression)[::-1])
    assigned = [first or second for first, second in re.findall(_ASSIGNED, expression[:1000])]
    try:
        if assigned and re.search(r"&&|\|\||\?", expression):  # they may be skipped
            raise _Beyond
        return calculation.whole()
    except _Beyond:
        for name in assigned:
            shell.variables.set(name, SOME)
        return None


def as_text(number: int | None) -> str:
    return SOME if number is None else str(number)


class _Calculation:
    def __init__(self, shell: Shell, tokens: list[str]) -> None:
        self._variables = shell.variables
        self._tokens = tokens  # the next one is the last

    def whole(self) -> int | None:
        value = self._expression() if self._tokens else 0
        while self._take(","):
            value = self._expression()
        if self._tokens:
            raise _Beyond
        return value

    def _take(self, *tokens: str) -> str:
        return self._tokens.pop() if self._tokens and self._tokens[-1] in tokens else ""

    def _expression(self, above: int = 0) -> int | None:
        value = self._operand()
        while self._tokens and _BINARY.get(self._tokens[-1], (0,))[0] > above:
            sign = self._tokens.pop()
            value = _apply(sign, value, self._expression(_BINARY[sign][0]))
        return value

    def _operand(self) -> int | None:
        if not self._tokens:
            raise _Beyond
        token = self._tokens.pop()
        if token == "(":
            value = self._expression()
            if not self._take(")"):
                raise _Beyond
            return value
        if token in ("-", "+", "!"):
            return _apply("==" if token == "!" else token, 0, self._operand())
        if token in ("++", "--") and self._tokens:
            name = self._tokens.pop()
            return self._store(name, _apply(token[0], self._load(name), 1))
        if re.fullmatch(_NAME, token):
            return self._variable(token)
        if token in (SOME, NONZERO):
            return None
        if not re.fullmatch(NUMBER, token):
            raise _Beyond
        return int(token)

    def _variable(self, name: str) -> int | None:
        if self._take("="):
            return self._store(name, self._expression())
        value = self._load(name)
        if sign := self._take("++", "--"):
            self._store(name, _apply(sign[0], value, 1))
        elif sign := self._take("+=", "-=", "*=", "/=", "%="):
            value = self._store(name, _apply(sign[0], value, self._expression()))
        return value

    def _load(self, name: str) -> int | None:
        text = self._variables.text(name).strip() or "0"
        return int(text) if re.fullmatch(NUMBER, text) else None

    def _store(self, name: str, value: int | None) -> int | None:
        self._variables.set(name, as_text(value))
        return value


def _apply(sign: str, left: int | None, right: int | None) -> int | None:
    if left is None or right is None or (sign in "/%" and not right):
        return None
    value = int(_BINARY[sign][1](left, right))
    return value if abs(value) < _LIMIT else None
