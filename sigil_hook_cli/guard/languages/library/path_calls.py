"""The calls of a library that work out paths, or list them."""

import posixpath
import re

from sigil_hook_cli.guard.languages.library.members import variable
from sigil_hook_cli.guard.languages.library.operators import join_paths
from sigil_hook_cli.guard.languages.library.values import (
    Entries,
    Loose,
    More,
    Value,
    bare,
    derived,
    text_of,
)
from sigil_hook_cli.guard.languages.library.walk import LibraryCall
from sigil_hook_cli.guard.model.text import (
    ANY_DEPTH,
    SOME,
    STAR,
    UNKNOWN,
    is_known,
    wild,
)

_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")


def working_folder(call: LibraryCall) -> Value:
    return Loose(call.run.process.folder())


def home(call: LibraryCall) -> Value:
    return Loose(call.run.process.expand_home("~"))


def expand_home(call: LibraryCall) -> Value:
    return Loose(call.run.process.expand_home(call.text(0, "path")))


def expand_variables(call: LibraryCall) -> Value:
    def expanded(found: re.Match[str]) -> str:
        value = variable(call.walk, found[1] or found[2])
        call.walk.flow.spend(1 + len(value or "") // 64)
        return found[0] if value is None else value

    return derived(_VARIABLE.sub(expanded, call.text(0, "path")), Loose())


def temp_folder(call: LibraryCall) -> Value:
    return Loose(call.run.process.temp_folder())


def temp_name(call: LibraryCall) -> Value:
    """Make something with a new name, in the temp folder unless another is given."""
    folder = call.given(2, "dir")
    if not isinstance(folder, str) or not is_known(folder):
        folder = text_of(temp_folder(call))
    return f"{folder}/{SOME}"


def new_folder(call: LibraryCall) -> Value:
    path = text_of(temp_name(call))
    call.run.process.make_folder(path)
    return path


def new_folder_by_prefix(call: LibraryCall) -> Value:
    prefix = call.text(0)
    path = prefix + SOME if is_known(prefix) else text_of(temp_name(call.with_args()))
    call.run.process.make_folder(path)
    return path


def join(call: LibraryCall) -> Value:
    """Join parts of a path, where even an absolute part goes below those before it."""
    return derived("/".join(part for part in map(text_of, call.args) if part) or ".", Loose())


def join_or_restart(call: LibraryCall) -> Value:
    return join_paths(call.args)


def absolute(call: LibraryCall) -> Value:
    return Loose(call.run.path(call.text(0, "path")))


def resolve(call: LibraryCall) -> Value:
    return Loose(call.run.path(join_paths(call.args)))


def parent(call: LibraryCall) -> Value:
    path = call.text(0, "p")
    folder, name = posixpath.split(path)
    if not is_known(name):
        return UNKNOWN
    return Loose(folder if name else folder or path)


def parent_or_dot(call: LibraryCall) -> Value:
    """Return the folder above, where a last slash does not count and a bare name is in `.`."""
    path = call.text(0)
    return parent(call.with_args(path.rstrip("/") or path)) or Loose(".")


def parents(call: LibraryCall) -> Value:
    found: list[Value] = [call.arg(0)]
    while found[-1] not in ("/", ".", UNKNOWN):
        call.walk.flow.spend(1 + len(text_of(found[-1])) // 64)
        found.append(parent_or_dot(call.with_args(found[-1])))
    rest = [More(UNKNOWN)] if found[-1] == UNKNOWN else []
    return call.walk.new_list([*found[1:], *rest], is_fixed=True)


def last_name(call: LibraryCall) -> Value:
    name = posixpath.basename(call.text(0, "p").rstrip("/"))
    return Loose(name) if is_known(name) and call.given(1) is None else SOME


def with_name(call: LibraryCall) -> Value:
    return join_paths([parent_or_dot(call), call.arg(1, "name")])


def with_suffix(call: LibraryCall) -> Value:
    return derived(posixpath.splitext(call.text(0))[0] + call.text(1, "suffix"), Loose())


def names_in_folder(call: LibraryCall) -> Value:
    return call.walk.new_list([More(STAR)])


def paths_in_folder(call: LibraryCall) -> Value:
    return call.walk.new_list([More(join_paths([call.given(0, "path") or ".", STAR]))])


def walk_folder(call: LibraryCall) -> Value:
    names = Entries((More(STAR),))
    below = join_paths([call.arg(0, "top"), ANY_DEPTH])
    return call.walk.new_list([More(Entries((below, names, names), is_fixed=True))])


def pattern(text: str) -> str:
    """Return a pattern with its wildcards. `glob.escape` puts a character in brackets."""
    pieces = re.split(r"\[([*?[])\]", text)
    return "".join(piece if at % 2 else wild(piece) for at, piece in enumerate(pieces))


def matching(call: LibraryCall) -> Value:
    given = call.arg(0, "pathname")
    entries = call.walk.memory.entries(given) if isinstance(given, Entries) else (given,)
    return call.walk.new_list(More(Loose(pattern(text_of(bare(each))))) for each in entries)


def matching_below(call: LibraryCall) -> Value:
    return call.walk.new_list([More(join_paths([call.arg(0), pattern(call.text(1, "pattern"))]))])


def matching_at_any_depth(call: LibraryCall) -> Value:
    return matching_below(
        call.with_args(join_paths([call.arg(0), ANY_DEPTH]), call.arg(1, "pattern"))
    )
