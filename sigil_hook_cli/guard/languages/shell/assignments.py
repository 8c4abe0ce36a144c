"""Assigning to variables and arrays, also through `local`, `export` and their kin."""

import re
from collections.abc import Sequence

from sigil_hook_cli.guard.languages.shell.arithmetic import as_text, calculate
from sigil_hook_cli.guard.languages.shell.context import Shell
from sigil_hook_cli.guard.languages.shell.ending import Ending
from sigil_hook_cli.guard.languages.shell.expand import Expander
from sigil_hook_cli.guard.languages.shell.parameters import key_for
from sigil_hook_cli.guard.languages.shell.syntax import Assignment, Word
from sigil_hook_cli.guard.languages.shell.variables import Array, Value
from sigil_hook_cli.guard.model.state import UNSET
from sigil_hook_cli.guard.model.text import UNKNOWN, is_exact, plain

_IMPLIED = {"export": "x", "readonly": "r", "integer": "i"}
_ASSOCIATIVE = Array((), (), is_associative=True)


def assigned_value(
    shell: Shell, expander: Expander, assignment: Assignment, letters: str | None = None
) -> Value:
    """Return the value that a variable has after an assignment. `letters` are `declare`'s."""
    variables, name = shell.variables, assignment.name
    is_declared, letters = letters is not None, (letters or "") + variables.attributes(name)
    if assignment.elements is not None:
        empty = _ASSOCIATIVE if "A" in letters else Array.of([])
        array = variables.array(name) if assignment.appends else empty
        return _with_elements(shell, expander, array, assignment.elements)
    text = expander.text(assignment.value)
    if "i" in letters and assignment.subscript is None:
        return as_text(calculate(shell, f"{name}+({text})" if assignment.appends else text))
    if assignment.subscript is not None:
        subscript = plain(expander.text(assignment.subscript))
        return _with_item(shell, variables.array(name), subscript, text, assignment.appends)
    old = variables.get(name) if assignment.appends or name in variables.arrays else None
    if not assignment.appends:
        is_first_item = isinstance(old, Array) and not is_declared and not shell.as_zsh()
        return old.with_item("0", text) if isinstance(old, Array) and is_first_item else text
    if not isinstance(old, Array):
        shell.budget.spend(len(old or "") // 64)
        return (old or "") + text
    return (
        old.with_item(None, text)
        if shell.as_zsh()
        else old.with_item("0", variables.text(name) + text)
    )


def _with_elements(
    shell: Shell, expander: Expander, array: Array, elements: Sequence[Word | Assignment]
) -> Array:
    if not any(isinstance(element, Assignment) for element in elements):
        items = expander.arguments(word for word in elements if not isinstance(word, Assignment))
        shell.budget.spend(len(array.items) // 16)
        if array.is_associative:  # keys and values by turns
            keys, values = tuple(items[:-1:2]), tuple(items[1::2])
            return Array(array.keys + keys, array.items + values, is_associative=True)
        if array == Array.of(array.items):
            return Array.of([*array.items, *items])
        elements = items
    for element in elements:
        if isinstance(element, Assignment):
            subscript = plain(expander.text(element.subscript or ()))
            array = _with_item(shell, array, subscript, expander.text(element.value), False)
        else:
            for item in expander.arguments([element]):
                shell.budget.spend(len(array.items) // 4)
                array = array.with_item(None, item)
    return array


def _with_item(shell: Shell, array: Array, subscript: str, text: str, appends: bool) -> Array:
    shell.budget.spend(len(array.items) // 4)
    key = key_for(shell, array, subscript)
    if key is None:
        return array
    before = array.items[array.keys.index(key)] if appends and key in array.keys else ""
    return array.with_item(key, before + text)


def declare(shell: Shell, command: str, words: Sequence[Word | Assignment]) -> Ending:
    """Follow `declare`, `local`, `export` or `readonly`."""
    expander = Expander(shell)
    letters, removed = _IMPLIED.get(command, ""), ""
    declared: list[tuple[str, Value]] = []  # all are expanded before any is assigned
    for word in words:
        if isinstance(word, Assignment):
            declared.append((word.name, assigned_value(shell, expander, word, letters)))
            continue
        for argument in expander.arguments([word]):
            name, equals, value = argument.partition("=")
            if argument == "-":  # options that the function sets from here on end with it
                shell.variables.doubt_options()
            elif argument.startswith("-"):
                letters += argument[1:]
            elif argument.startswith("+"):
                removed += argument[1:]
            elif re.fullmatch(r"\w+", name):
                declared.append((name, value if equals else None))
            elif not is_exact(name):
                shell.environment.has_guessed = True
    if command == "export" and "n" in letters:
        letters, removed = letters.replace("n", "").replace("x", ""), "x"
    if "f" in letters and "x" not in letters + removed:
        shell.show_functions([name for name, _ in declared])
    if {*letters} & {*"pfF"} or not declared:
        shell.print(UNKNOWN)
    is_local = command not in ("export", "readonly") and "g" not in letters
    for name, new in [] if "p" in letters else declared:
        _declare_one(shell, name + "()" * ("f" in letters.lower()), new, letters, is_local)
        if "x" in removed:
            shell.variables.export(name, False)
    return shell.ended(None if {*letters} & {*"pfF"} else True)


def _declare_one(shell: Shell, name: str, value: Value, letters: str, is_local: bool) -> None:
    variables, environment = shell.variables, shell.environment
    scope = shell.returns.scope if shell.returns and is_local and "(" not in name else None
    is_new = scope is not None and environment.state.get((scope, name)) is None
    if scope and is_new:
        if environment.is_exported(scope, name) and shell.as_zsh():  # bash's stays exported
            environment.export(scope, name, False)
        environment.bind(scope, name, "" if variables.has_option("u") and shell.as_zsh() else UNSET)
        if variables.has_attributes(name):
            variables.add_attributes(name, "", is_local=True)
    if value is None and {*letters} & {*"aA"} and not isinstance(variables.get(name), Array):
        value = _ASSOCIATIVE if "A" in letters else Array.of([])
    if kept := "".join(letter for letter in letters if letter in "Ailu"):
        variables.add_attributes(name, kept)
    if value is not None:
        variables.set(name, value)
    if kept := "".join(letter for letter in letters if letter in "nr"):
        variables.add_attributes(name, kept)
    if "x" in letters:
        variables.export(name)
