"""Readers for the text and list types. Each takes a trimmed value and returns what is stored."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from sigil_hook_cli.warrant.js_text import shown, trim, unquote

Reader = Callable[[str], Any]

MAX_HOST_LENGTH = 253
_HOST_LABEL = r"(?!-)[a-z0-9-]{1,63}(?<!-)"
_INSTANT = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T(?:[01][0-9]|2[0-3]):[0-9]{2}:[0-9]{2}Z"


class BadValue(Exception):
    """A value is not of its key's type. The caller adds the key and the line."""

    def __init__(self, found: str, expected: str) -> None:
        super().__init__(f"found {shown(found) if found else 'nothing'}, expected {expected}")


def verbatim(text: str) -> str:
    if not text:
        raise BadValue(text, "a value")
    return text


def unquoted(text: str) -> str:
    return verbatim(unquote(text))


def boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise BadValue(text, "true or false, with no quotes or trailing comment")
    return lax_boolean(text)


def lax_boolean(text: str) -> bool:
    return text.lower() == "true"


def pattern(text: str) -> str:
    if not text or "*" in text[:-1]:
        raise BadValue(text, "a name, or a prefix with one * at its very end")
    return text


def word(vocabulary: str) -> Reader:
    words = vocabulary.split()

    def read(text: str) -> str:
        if text not in words:
            raise BadValue(text, f"one of {', '.join(words)}")
        return text

    return read


def matching(regex: str, expected: str) -> Reader:
    def read(text: str) -> str:
        if not re.fullmatch(regex, text):
            raise BadValue(text, expected)
        return text

    return read


def host(text: str) -> str:
    folded = text.lower().removesuffix(".")
    name = folded.removeprefix("*.")
    labels = name.split(".")
    if len(name) > MAX_HOST_LENGTH or not all(re.fullmatch(_HOST_LABEL, part) for part in labels):
        raise BadValue(text, "a host such as example.com or *.example.com, with no scheme or port")
    return folded


def root(text: str) -> str:
    absolute = text.startswith("/") and {"", ".", ".."}.isdisjoint(text.split("/")[1:])
    if not absolute and text not in (".", "/"):
        raise BadValue(text, "`.` or an absolute path with no trailing /, no // and no . or ..")
    return text


def resource(text: str) -> str:
    if text == "*":
        raise BadValue(text, "a named resource or a prefix, such as public.*")
    return pattern(text)


def instant(text: str) -> str:
    from datetime import datetime

    expected = "a real UTC time such as 2030-01-31T00:00:00Z"
    try:
        datetime.fromisoformat(matching(_INSTANT, expected)(text))
    except ValueError:
        raise BadValue(text, expected) from None
    return text


def without_comment(text: str) -> str:
    return trim(text.partition("#")[0])


def entries(text: str) -> list[str]:
    """Cut at every comma, quoted or not."""
    return [trim(entry) for entry in text.split(",")]


def plain_list(text: str) -> list[str]:
    return [entry for entry in map(unquote, entries(text)) if entry]


def with_braces_joined(names: Iterable[str]) -> list[str]:
    """Put `{a,b}` together again, which the list was cut inside."""
    joined: list[str] = []
    group: list[str] = []
    depth = 0
    for name in names:
        group.append(name)
        depth += name.count("{") - name.count("}")
        if depth <= 0:
            joined.append(",".join(group))
            group, depth = [], 0
    return joined + group


def filled_list(text: str) -> list[str]:
    return _filled(text, plain_list(text))


def raw_list(text: str) -> list[str]:
    return _filled(text, [entry for entry in entries(text) if entry])


def approvals(text: str) -> list[str]:
    return dedupe([pattern(trim(unquote(entry))) for entry in entries(text)])


def sorted_set(text: str) -> list[str]:
    names: set[str] = set()
    for name in entries(text):
        if not name or "*" in name or name in names:
            raise BadValue(name, "exact names, each written once, with no * and no spare comma")
        names.add(name)
    return sorted(names, key=lambda name: name.encode("utf-16-be"))


def dedupe(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))


def each(read: Reader) -> Callable[[list[str]], list[Any]]:
    return lambda names: [read(name) for name in names]


def steps(*readers: Callable[[Any], Any]) -> Reader:
    """Return a reader that passes the value through each of these in turn."""

    def read(value: Any) -> Any:
        for reader in readers:
            value = reader(value)
        return value

    return read


def _filled(text: str, names: list[str]) -> list[str]:
    if not names:
        raise BadValue(text, "one or more entries on this line, separated by commas")
    return names
