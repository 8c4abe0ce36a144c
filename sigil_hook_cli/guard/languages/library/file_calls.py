"""What a library's calls do to files. A keyword has each name that any library gives it."""

import posixpath
import re

from sigil_hook_cli.guard.languages.library.operators import truth
from sigil_hook_cli.guard.languages.library.values import (
    Closure,
    Constant,
    Entries,
    Fields,
    Loose,
    OpenFile,
    Value,
    bare,
    integer,
    is_nothing,
    text_of,
)
from sigil_hook_cli.guard.languages.library.walk import LibraryCall
from sigil_hook_cli.guard.model.effects import Kind, Reach
from sigil_hook_cli.guard.model.text import DOWNLOAD, STAR, UNKNOWN, is_known
from sigil_hook_cli.guard.programs.reach import coming_from, may_change, reaching, remove_empty

_PATH = "file path filename name dotenv_path filepath_or_buffer"
_FROM = "src old"
_TO = "dst new target"
_INPUT = ("/dev/stdin", "php://stdin")


def _paths(call: LibraryCall, value: Value) -> list[str]:
    """Return the path that an argument names. Some libraries take a list of them."""
    call.walk.actions += 1
    entries = call.walk.memory.entries(value) if isinstance(value, Entries) else (value,)
    return [text_of(entry) for entry in entries if not isinstance(bare(entry), Constant)]


def _known(call: LibraryCall, value: Value) -> list[str]:
    return [path for path in _paths(call, value) if path.strip(UNKNOWN + DOWNLOAD + "/")]


def fetch(call: LibraryCall) -> Value:
    for url in _known(call, call.arg(0, "url")):
        call.run.does(Kind.FETCH, url)
    return DOWNLOAD


def fetch_after_method(call: LibraryCall) -> Value:
    return fetch(call.with_args(call.arg(1, "url")))


def fetch_to_file(call: LibraryCall) -> Value:
    path = call.given(1, "filename") or f"/tmp/{UNKNOWN}"
    write(call.with_args(path, fetch(call)))
    return call.walk.new_list([path, UNKNOWN], is_fixed=True)


def read(call: LibraryCall) -> Value:
    value = call.arg(0, _PATH)
    if integer(value) == 0 or value in _INPUT:
        return Loose(call.run.stdin or UNKNOWN)
    content = UNKNOWN
    for path in _known(call, value):
        if path.startswith(("http://", "https://")):
            return fetch(call.with_args(path))
        content = call.run.reads(path)
    return Loose(content)  # a program that is not known may have changed it since


def read_dotenv(call: LibraryCall) -> None:
    read(call.with_args(call.given(0, _PATH) or ".env"))


def _written(call: LibraryCall, value: Value, *, keeps: bool = False) -> list[str]:
    """Return the known paths that are written to. One that is not known is only noted."""
    paths = _known(call, value)
    if not paths and not keeps and value == UNKNOWN:
        with reaching(call.run, Reach(is_glance=True)):
            may_change(call.run, UNKNOWN)
    return paths


def _put(call: LibraryCall, path: str, content: str, *, appends: bool, keeps: bool) -> None:
    call.run.writes(path, keeps=keeps)
    call.run.process.remember(call.run.path(path), content, appends=appends)


def write(call: LibraryCall, *, appends: bool = False) -> None:
    target = call.arg(0, _PATH)
    if isinstance(target, OpenFile):
        return write_to_open(call)
    flag = call.option("flag")
    keeps = appends or (isinstance(flag, str) and re.match("a|wx", flag) is not None)
    for path in _written(call, target, keeps=keeps):
        _put(call, path, call.text(1, "data"), appends=appends, keeps=keeps)
    return None


def append(call: LibraryCall) -> None:
    write(call, appends=True)


def change(call: LibraryCall) -> None:
    """Write something that is not known."""
    write(call.with_args(call.arg(0, _PATH)))


def touch(call: LibraryCall) -> None:
    with reaching(call.run, keeps=True):
        for path in _known(call, call.arg(0, _PATH)):
            change(call.with_args(path))


def write_to_open(call: LibraryCall) -> None:
    if isinstance(file := call.arg(0), OpenFile):
        call.walk.add_to(file, call.text(1))


def open_file(call: LibraryCall) -> Value:
    mode = call.given(1, "mode")
    if not isinstance(mode, str) or not re.match(r"[rbts]*[wax+]", mode):
        return read(call)
    keeps = "a" in mode or "x" in mode
    paths = _written(call, call.arg(0, _PATH), keeps=keeps)
    for path in paths:
        _put(call, path, "", appends="w" not in mode, keeps=keeps)
    return OpenFile(call.run.path(paths[0])) if paths else UNKNOWN


def open_to_write(call: LibraryCall) -> Value:
    flags = call.option("flags")
    with reaching(call.run, keeps=isinstance(flags, str) and flags.startswith("a")):
        return open_file(call.with_args(call.arg(0, _PATH), "w"))


def edit_in_place(call: LibraryCall) -> Value:
    """Follow Python's `fileinput`, which replaces its files if it is told to."""
    option = call.given(1, "inplace")
    if option is not None and truth(call.walk, option) is not False:
        for path in _paths(call, call.arg(0, "files")):
            may_change(call.run, path)
            may_change(call.run, path + text_of(call.given(2, "backup") or ".bak"))
    return UNKNOWN


def save(call: LibraryCall) -> Value:
    """Follow a method that may write its object to a path, such as a table's `to_csv`."""
    for value in [*call.args[:2], call.given(2, "path_or_buf fname fp file")]:
        if isinstance(value, str) and is_known(value) and re.search(r"\.\w{1,8}$", value[-9:]):
            may_change(call.run, value)
    return UNKNOWN


def open_archive(call: LibraryCall) -> Value:
    if text_of(call.given(1, "mode") or "r").startswith("w"):
        for path in _known(call, call.arg(0, _PATH)):
            may_change(call.run, path)
    return UNKNOWN


def make_archive(call: LibraryCall) -> None:
    """Follow `shutil.make_archive`, which adds an extension of its own."""
    for path in _known(call, call.arg(0, "base_name")):
        may_change(call.run, f"{path}.{STAR}")


def start_log(call: LibraryCall) -> None:
    """Follow Python's `logging.basicConfig`, which appends unless it is told otherwise."""
    if call.given(9, "filemode") == "w":
        may_change(call.run, text_of(call.given(9, "filename") or ""))


def unpack(call: LibraryCall) -> None:
    """Follow `shutil.unpack_archive`."""
    may_change(call.run, text_of(call.given(1, "extract_dir") or "."))


def unpack_opened(call: LibraryCall) -> None:
    """Follow an open archive's `extractall`."""
    folders = [each for each in (*call.args, call.given(2, "path")) if isinstance(each, str)]
    may_change(call.run, next(filter(is_known, folders), "."))


def delete_empty(call: LibraryCall) -> None:
    remove_empty(call.run, call.text(0, _PATH))


def delete_empty_with_parents(call: LibraryCall) -> None:
    remove_empty(call.run, call.text(0, _PATH), with_parents=True)


def delete(call: LibraryCall) -> None:
    """Delete a file, or a tree if the options say so or may."""
    option = call.option("recursive")
    options = call.given(1)
    if option is None and not (options is None or isinstance(options, Fields | Closure | Constant)):
        option = UNKNOWN if is_known(call.text(0)) else None
    is_tree = option is not None and truth(call.walk, option) is not False
    for path in _paths(call, call.arg(0, _PATH)):
        call.run.deletes(path, recursive=is_tree)


def delete_file(call: LibraryCall) -> None:
    delete(call.with_args(call.arg(0, _PATH)))


def delete_files(call: LibraryCall) -> None:
    for value in call.args:
        delete(call.with_args(bare(value)))


def delete_tree(call: LibraryCall) -> None:
    for path in _paths(call, call.arg(0, _PATH)):
        call.run.deletes(path, recursive=True)


def delete_trees(call: LibraryCall) -> None:
    """Delete each argument, less the options that may follow the first."""
    for at, value in enumerate(call.args):
        if at == 0 or _known(call, value):
            delete_tree(call.with_args(value))


def _destinations(call: LibraryCall, source: str) -> list[str]:
    is_folder = call.run.process.is_folder
    name = posixpath.basename(source.rstrip("/"))
    targets = _known(call, call.arg(1, _TO))
    if not targets:
        may_change(call.run, UNKNOWN)
    return [posixpath.join(path, name) if is_folder(path) else path for path in targets]


def copy(call: LibraryCall) -> None:
    for source in _paths(call, call.arg(0, _FROM)):
        content = text_of(read(call.with_args(source)))
        for path in _destinations(call, source):
            with reaching(call.run, coming_from(call.run, source)):
                call.run.writes(path, content)
            if call.run.process.is_folder(source):
                may_change(call.run, path)


def copy_tree(call: LibraryCall) -> None:
    for source in _known(call, call.arg(0, _FROM)):
        call.run.reads(source, recursive=True)
    change(call.with_args(call.arg(1, _TO)))
    for path in _known(call, call.arg(1, _TO)):
        with reaching(call.run, coming_from(call.run, call.text(0, _FROM))):
            may_change(call.run, path)


def move(call: LibraryCall) -> Value:
    for source in _paths(call, call.arg(0, _FROM)):
        content = call.run.process.content(source)
        destinations = _destinations(call, source)
        for path in destinations:
            with reaching(call.run, coming_from(call.run, source, replaces=True)):
                call.run.writes(path, content)
        destination = destinations[0] if destinations else UNKNOWN
        if _known(call, source):
            with reaching(call.run, Reach(destination=call.run.path(destination))):
                call.run.moves(source, destination)
        if not _known(call, source):
            may_change(call.run, UNKNOWN)
    return call.arg(1, _TO)


def link(call: LibraryCall) -> None:
    for path in _known(call, call.arg(1, _TO)):
        folder = posixpath.dirname(call.run.path(path))
        with reaching(call.run, Reach(replaces=True)):
            call.run.links(path, call.run.path(call.text(0, _FROM), folder))


def link_here(call: LibraryCall) -> None:
    link(call.with_args(call.arg(1, _TO), call.arg(0)))


def permit(call: LibraryCall) -> None:
    for path in _known(call, call.arg(0, _PATH)):
        call.run.does(Kind.PERMIT, path)


def permit_after_mode(call: LibraryCall) -> None:
    permit(call.with_args(call.arg(1)))


def make_folder(call: LibraryCall) -> None:
    call.run.process.make_folder(call.text(0, _PATH))


def change_folder(call: LibraryCall) -> None:
    if not is_nothing(folder := call.arg(0, _PATH)):
        call.run.process.change_folder(text_of(folder))
