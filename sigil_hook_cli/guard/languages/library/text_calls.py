"""The calls of a library that make one text from others."""

import re
import shlex
import textwrap
from collections.abc import Callable

from sigil_hook_cli.guard.languages.library.operators import (
    as_value,
    concatenate,
    filled,
    formatted,
)
from sigil_hook_cli.guard.languages.library.values import (
    Loose,
    More,
    Value,
    bare,
    derived,
    is_download,
    is_sure,
    text_of,
    unknown_from,
)
from sigil_hook_cli.guard.languages.library.walk import Action, LibraryCall
from sigil_hook_cli.guard.model.text import SOME, STAR, UNKNOWN, is_exact, is_known

_BRACE_FIELD = re.compile(r"\{\{|\}\}|\{([^{}!:]*+)(?:!(\w))?[^{}]*+\}")


def same(call: LibraryCall) -> Value:
    return call.arg(0, "url text source object")


def as_text(call: LibraryCall) -> Value:
    return text_of(call.arg(0, "object")) if call.args or call.keywords else ""


def recoded(call: LibraryCall) -> Value:
    """Return text in another form, such as bytes, which does not compare equal to it."""
    value = call.arg(0)
    return Loose(value) if isinstance(value, str) else value


def some_name(call: LibraryCall) -> Value:
    return SOME


def ignore(call: LibraryCall) -> None:
    """Do nothing, for a call that neither keeps, changes nor calls its arguments."""


def changed_by(change: Callable[..., str]) -> Action:
    """Return the action of a method of texts, whose arguments are texts too."""

    def action(call: LibraryCall) -> Value:
        text, others = call.text(0), call.args[1:]
        if not all(isinstance(other, str) and is_exact(other) for other in others):
            return SOME if text == SOME else unknown_from(text)
        call.walk.flow.spend(len(text) // 256)
        try:
            return derived(change(text, *others), *call.args)
        except TypeError:  # the program would fail too
            return UNKNOWN

    return action


strip = changed_by(str.strip)
dedent = changed_by(textwrap.dedent)
quote = changed_by(shlex.quote)
escape_pattern = changed_by(lambda text: re.sub(r"([*?[])", r"[\1]", text))


def replace(call: LibraryCall, count: int = -1) -> Value:
    text, old, new = call.text(0), call.arg(1), call.text(2)
    if not (isinstance(old, str) and old and is_exact(old)) or len(call.args) > 3:
        return SOME if text == SOME else unknown_from(text)
    call.walk.flow.spend((len(text) + text.count(old) * len(new)) // 256)
    if STAR in text and old not in text:  # it may be in a name that the wildcard stands for
        return text.replace(STAR, SOME) if "/" not in new else UNKNOWN
    return derived(text.replace(old, new, count), *call.args)


def replace_first(call: LibraryCall) -> Value:
    return replace(call, 1)


def test_by(test: Callable[[str, str], bool]) -> Action:
    def action(call: LibraryCall) -> Value:
        is_decided = len(call.args) == 2 and all(map(is_sure, call.args))
        return as_value(test(call.text(0), call.text(1)) if is_decided else None)

    return action


def _pieces(call: LibraryCall, text: str, pieces: list[str]) -> Value:
    if is_download(text) or text == UNKNOWN:
        return call.walk.new_list([More(unknown_from(text))])
    if type(text) is str and is_known(text):
        return call.walk.new_list(pieces)
    # A gap may hold any number of pieces.
    return call.walk.new_list(Loose(x) if is_known(x) else More(x) for x in pieces)


def split(call: LibraryCall) -> Value:
    text, separator = call.text(0), call.given(1, "sep")
    is_plain = separator is None or (
        isinstance(separator, str) and separator and is_exact(separator)
    )
    if not is_plain or call.given(2, "maxsplit") is not None:
        return call.walk.new_list([More(unknown_from(text))])
    return _pieces(call, text, text.split(None if separator is None else text_of(separator)))


def split_lines(call: LibraryCall) -> Value:
    return _pieces(call, call.text(0), call.text(0).splitlines())


def split_words(call: LibraryCall) -> Value:
    text = call.text(0, "s")
    call.walk.flow.spend(len(text) // 16)
    try:
        return _pieces(call, text, shlex.split(text))
    except ValueError:
        return UNKNOWN


def join_words(call: LibraryCall) -> Value:
    words = [quote(call.with_args(bare(word))) for word in call.entries(0, "split_command")]
    return joined(call, " ", tuple(words))


def joined(call: LibraryCall, glue: Value, entries: tuple[Value, ...]) -> Value:
    parts = [part for entry in entries for part in (glue, entry)][1:]
    text = concatenate(call.walk, parts)
    return Loose(text) if any(isinstance(entry, More) for entry in entries) else text


def join_with(call: LibraryCall) -> Value:
    """Join a list, where the receiver goes between its entries."""
    return joined(call, call.arg(0), call.entries(1))


def join_list(call: LibraryCall) -> Value:
    glue = call.given(1)
    return joined(call, "," if glue is None else glue, call.entries(0))


def format_fields(call: LibraryCall) -> Value:
    following = iter(range(1, len(call.text(0))))

    def fill(field: re.Match[str]) -> str:
        name = field[1]
        if name is None:
            return field[0][0]
        if name and not (name.isdecimal() and len(name) < 4):
            return formatted(call.keywords.get(name, UNKNOWN), field[2])
        return formatted(call.arg(int(name) + 1 if name else next(following)), field[2])

    return filled(call.walk, _BRACE_FIELD, call.text(0), fill)


def as_json(call: LibraryCall) -> Value:
    """Quote a text as JSON does, which is often used to quote it for a shell."""
    value = call.arg(0)
    if not isinstance(value, str) or value == UNKNOWN:
        return UNKNOWN
    return derived('"' + re.sub(r'(["\\])', r"\\\1", value) + '"', Loose())
