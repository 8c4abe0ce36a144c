"""Reads a host's command line, as far as its `switches_off` needs.

Hosts add options with every release, so nothing here knows which ones take a value. A word that
could be an option counts as one. A prompt is a single word, so an option quoted in it does not.
"""

import re
from collections.abc import Collection, Iterable, Sequence

from sigil_hook_cli.hosts.protection import Lookup

_OFF = ("", "0", "false", "no", "off")
_ASKS_FOR_HELP = ("-h", "--help", "-v", "-V", "--version")


def first_option(arguments: Sequence[str], names: Collection[str]) -> str | None:
    """Return the first of these options that is given."""
    return next((name for name in option_names(arguments) if name in names), None)


def option_names(arguments: Sequence[str]) -> list[str]:
    return [word.partition("=")[0] for word in arguments if word.startswith("-")]


def option_values(arguments: Sequence[str], *names: str) -> list[str]:
    """Return each value of an option, whether written `--name x`, `--name=x` or `-nx`."""
    values = []
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name in names:
            values.append(value if equals else following)
        elif word[:2] in names:
            values.append(word[2:])
    return values


def words_after(arguments: Sequence[str], command: str, verbs: Collection[str]) -> list[str] | None:
    """Return the words that follow `command` and one of its verbs; None if those are not given."""
    if command not in arguments:
        return None
    rest = arguments[arguments.index(command) + 1 :]
    return next((list(rest[at + 1 :]) for at, word in enumerate(rest) if word in verbs), None)


def only_asks_for_help(arguments: Sequence[str]) -> bool:
    """Tell whether the host would print its help or version and exit.

    After another option, `--help` could be that option's value.
    """
    options = option_names(arguments)
    return len(options) == 1 and arguments[-1] in _ASKS_FOR_HELP


def starts_no_agent(arguments: Sequence[str], commands: Collection[str]) -> bool:
    """Tell whether the first word is one of `commands`, which only manage the host."""
    return bool(arguments) and arguments[0] in commands


def first_set(lookup: Lookup, variables: Iterable[str]) -> str | None:
    """Return the first of these variables that the command sets, to any value."""
    return next((name for name in variables if lookup(name) is not None), None)


def first_switched_on(lookup: Lookup, variables: Iterable[str]) -> str | None:
    """Return the first of these variables that the command sets to anything but a plain no."""
    return next((name for name in variables if (lookup(name) or "").lower() not in _OFF), None)


def names_the_hook(words: Iterable[str]) -> bool:
    """Tell whether a word names our plugin, our MCP server or our marketplace."""
    return any(re.search(r"(?i)sigil[-_.]?hook|sigil$", word) for word in words)
