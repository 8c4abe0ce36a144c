"""Parsing Python, even where it does not parse here.

Such code may be a mistake that runs nothing, or it may be for a newer interpreter. So it is mended
line by line: what parses is kept, and of any other line the calls that parse.
"""

import ast
import re
import warnings
from collections.abc import Iterator

from sigil_hook_cli.guard.languages.library.gaps import UNKNOWN_NAME
from sigil_hook_cli.guard.model.budget import Budget

_TOKEN = r"""(?sx)
    (?P<comment>\#[^\n]*)
  | (?P<prefix>(?i:r?[ft]|[ft]r))(?P<quote>'{3}|"{3}|['"])
    (?P<template>(?:\\.|\{\{|\{[^{}\n]*+\}|(?!(?P=quote)).)*+)(?P=quote)?
  | (?P<triple>'{3}|"{3})(?:\\.|(?!(?P=triple)).)*+(?P=triple)?
  | '(?:\\.|[^'\\\n])*+'? | "(?:\\.|[^"\\\n])*+"?
  | \w+ | \\\n | [ \t]+ | .
"""
_TYPE_PARAMETERS = r"^((?:async +)?def +\w+|class +\w+) *\[[^\n]*?\](?= *[(:])"
# What must stand around a line for it to parse by itself, by its first word.
_BEFORE = {"elif": "if x: 0\n", "else": "if x: 0\n", "except": "try: 0\n", "finally": "try: 0\n"}
_AFTER = {"try": "\nfinally: 0", "@": "\ndef f(): 0"}


def parse(code: str, budget: Budget) -> ast.Module:
    code = code.lstrip(" \t\ufeff") if "\n" not in code.strip() else code.lstrip("\ufeff")
    if tree := _parsed(code):
        return tree
    lines = [(row, indent, _mended(tokens, budget)) for row, indent, tokens in _lines(code, budget)]
    margin = min((len(indent) for _, indent, _ in lines), default=0)
    text, at = [], 1
    for row, indent, line in lines:
        text.append("\n" * max(row - at, 0) + indent[margin:] + line + "\n")
        at += text[-1].count("\n")
    if tree := _parsed("".join(text)):
        return tree
    # Its blocks do not fit together, so any line may run or not.
    statements = (_by_itself(line, row) for row, _, line in lines)
    return ast.Module([statement for statement in statements if statement], [])


def _parsed(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except SyntaxError as error:
        if "too many" in error.msg:  # nested brackets, or levels of indentation
            raise RecursionError from None
        return None
    except ValueError:
        return None


def _lines(code: str, budget: Budget) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the number, the indentation and the tokens of each logical line."""
    tokens: list[str] = []
    depth, row, first_row = 0, 1, 1
    for match in re.finditer(_TOKEN, code + "\n"):
        token = match[0]
        budget.spend(1)
        row += token.count("\n")
        depth = max(depth + (token in "([{") - (token in ")]}"), 0)
        if match.end() > len(code) or (token == "\n" and not depth):
            tokens += [token.rstrip("\n")]
            if "".join(tokens).strip():
                indent = tokens.pop(0) if tokens[0].isspace() else ""
                yield first_row, indent, tokens
            tokens, first_row = [], row
        elif match["prefix"]:
            tokens.append(_older_template(match["prefix"], match["quote"], match["template"]))
        elif not match["comment"]:
            tokens.append(token)


def _older_template(prefix: str, quote: str, text: str) -> str:
    """Return an f-string as it had to be written before its fields could hold any string."""
    text = re.sub(r"\{[^{}\n]*+\}", lambda x: f"{{{UNKNOWN_NAME}}}" if "\\" in x[0] else x[0], text)
    return prefix.lower().replace("t", "f") + quote[0] * 3 + text + quote[0] * 3


def _completed(line: str) -> ast.Module | None:
    """Parse one line, with whatever it needs before and after it."""
    word = re.split(r"(?<=@)|[^\w@]", line, maxsplit=1)[0]
    is_header = line.rstrip().endswith(":")
    if word == "case" and is_header:
        return _parsed(f"match x:\n {line} 0")
    body = ("\n case _: 0" if word == "match" else " 0") if is_header else ""
    return _parsed(_BEFORE.get(word, "") + line + body + _AFTER.get(word, ""))


def _mended(tokens: list[str], budget: Budget) -> str:
    line = re.sub(_TYPE_PARAMETERS, r"\1", "".join(tokens).rstrip())
    budget.spend(4)
    if _completed(line):
        return line
    if line.endswith(":"):
        calls = ", ".join([UNKNOWN_NAME, *_calls(tokens, budget)])
        return "except:" if tokens[0] == "except" else f"if [{calls}][0]:"
    statements, start = [], 0
    for end in [*(at for at, token in enumerate(tokens) if token == ";"), len(tokens)]:
        statements += _salvaged(tokens[start:end], budget)
        start = end + 1
    return "; ".join(statements) or "pass"


def _salvaged(tokens: list[str], budget: Budget) -> list[str]:
    """Return what can be kept of one simple statement."""
    text = "".join(tokens).strip()
    budget.spend(4)
    if text and _parsed(f"0; {text}"):
        return [text]
    assigned = re.match(r"\w+ *=(?!=)", text)
    unknown = [f"{assigned[0]} {UNKNOWN_NAME}"] if assigned else []
    return [*_calls(tokens, budget), *filter(_parsed, unknown)]


def _calls(tokens: list[str], budget: Budget) -> Iterator[str]:
    """Yield each longest chain of names and calls that parses."""
    closers, opened = {}, []
    for at, token in enumerate(tokens):
        if token == "(":
            opened.append(at)
        elif token == ")" and opened:
            closers[opened.pop()] = at
    start = 0
    while start < len(tokens):
        at = end = start + 1
        while tokens[start].isidentifier() and (at in closers or tokens[at : at + 1] == ["."]):
            budget.spend(1)
            end, at = (closers[at] + 1,) * 2 if at in closers else (end, at + 2)
        text = "".join(tokens[start:end])
        budget.spend(len(text) // 8)
        is_call = end > start + 1 and _parsed(f"[{text}]")
        if is_call:
            yield text
        start = end if is_call else start + 1


def _by_itself(line: str, row: int) -> ast.stmt | None:
    if not (tree := _completed(line)) or not tree.body:
        return None
    statement = ast.If(ast.Name(UNKNOWN_NAME), tree.body, [])
    for node in ast.walk(statement):
        if isinstance(node, ast.stmt):
            node.lineno = row
    return statement
