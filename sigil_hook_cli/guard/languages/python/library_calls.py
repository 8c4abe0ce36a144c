"""What the calls of Python's library do, and those of a few well-known packages."""

from sigil_hook_cli.guard.languages.library import callback_calls as callbacks
from sigil_hook_cli.guard.languages.library import collection_calls as collections
from sigil_hook_cli.guard.languages.library import file_calls as files
from sigil_hook_cli.guard.languages.library import path_calls as paths
from sigil_hook_cli.guard.languages.library import process_calls as processes
from sigil_hook_cli.guard.languages.library import text_calls as texts
from sigil_hook_cli.guard.languages.library.functions import escape
from sigil_hook_cli.guard.languages.library.members import member
from sigil_hook_cli.guard.languages.library.operators import operate
from sigil_hook_cli.guard.languages.library.values import (
    Entries,
    External,
    Fields,
    Value,
    unknown_from,
)
from sigil_hook_cli.guard.languages.library.walk import Action, LibraryCall, by_name
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import SOME, UNKNOWN, is_exact

_OWN_PACKAGE = "sigil_hook_cli"


def _import(call: LibraryCall) -> Value:
    name = call.text(0, "name")
    if name.partition(".")[0] == _OWN_PACKAGE:
        call.run.does(Kind.OPERATE, f"import {_OWN_PACKAGE}")
    if name == "__main__":
        processes.expose_variables(call.with_args())
    return External(name) if is_exact(name) else UNKNOWN


def _import_all(call: LibraryCall) -> None:
    """Bind the names of a module that matter, for `from module import *`."""
    module = call.text(0)
    for dotted in CALLS:
        owner, _, name = dotted.rpartition(".")
        if owner == module.rpartition(".")[2]:
            call.walk.environment.bind(call.walk.frame, name, External(f"{module}.{name}"))


def _get_attribute(call: LibraryCall) -> Value:
    owner = call.arg(0)
    if isinstance(owner, Fields) and len(call.args) > 2:
        return collections.get_field(call)
    call.walk.calls_unknown |= owner == UNKNOWN and not is_exact(call.text(1))
    return member(call.walk, owner, call.arg(1), is_item=False)


def _add_in_place(call: LibraryCall) -> Value:
    if isinstance(items := call.arg(0), Entries) and not items.is_fixed:
        collections.extend(call)
        return items
    return operate(call.walk, "+", call.args)


def _merge(call: LibraryCall) -> Value:
    if isinstance(call.arg(1), Fields):
        merged = collections.new_dictionary(call.with_args(call.arg(0)))
        return collections.update_fields(call.with_args(merged, call.arg(1)))
    if isinstance(call.arg(0), Entries):
        return collections.reordered(call.with_args(collections.concatenate_lists(call)))
    escape(call.walk, *call.args)
    return UNKNOWN


def _replace(call: LibraryCall) -> Value:
    """A path's takes one argument, and a string's two."""
    return files.move(call) if len(call.args) + len(call.keywords) == 2 else texts.replace(call)


def _open_descriptor(call: LibraryCall) -> None:
    flags = call.arg(1, "flags")
    is_read = isinstance(flags, External) and flags.dotted.endswith("O_RDONLY")
    files.open_file(call.with_args(call.arg(0, "path"), "r" if is_read else "r+"))


def _temp_file(call: LibraryCall) -> Value:
    return paths.temp_name(call._replace(args=()))


def _descriptor_and_name(call: LibraryCall) -> Value:
    return call.walk.new_list([UNKNOWN, paths.temp_name(call)], is_fixed=True)


def _name(call: LibraryCall) -> Value:
    """A path's is its last part, and a temporary file's is all of it."""
    path = call.text(0)
    return path if path.endswith("/" + SOME) else paths.last_name(call)


def _output(call: LibraryCall) -> Value:
    return call.walk.new_list([call.arg(0), UNKNOWN], is_fixed=True)


def _decoded(call: LibraryCall) -> Value:
    return unknown_from(call.arg(0))


_FUNCTIONS = by_name(
    {
        files.open_file: "open io.open codecs.open gzip.open bz2.open lzma.open",
        _open_descriptor: "os.open",
        files.read_dotenv: "dotenv.dotenv_values dotenv.get_key",
        files.change: "os.truncate",
        files.delete_file: "os.remove os.unlink",
        files.delete_tree: "shutil.rmtree",
        files.delete_empty: "os.rmdir",
        files.delete_empty_with_parents: "os.removedirs",
        files.edit_in_place: "fileinput.input fileinput.FileInput",
        files.open_archive: "zipfile.ZipFile tarfile.open",
        files.make_archive: "shutil.make_archive",
        files.start_log: "logging.basicConfig",
        files.unpack: "shutil.unpack_archive",
        files.unpack_opened: "*.extractall",
        files.save: "*.to_csv *.to_json *.to_excel *.to_parquet *.to_pickle *.savefig *.savetxt",
        files.copy: "shutil.copy shutil.copy2 shutil.copyfile",
        files.copy_tree: "shutil.copytree",
        files.link: "os.symlink os.link",
        files.move: "shutil.move os.rename os.renames os.replace",
        files.permit: "os.chmod os.chown shutil.chown",
        files.make_folder: "os.mkdir os.makedirs",
        files.change_folder: "os.chdir contextlib.chdir",
        files.fetch: """*.urlopen requests.get requests.post requests.put requests.patch
            requests.delete httpx.get httpx.post httpx.put httpx.patch httpx.delete""",
        lambda call: External("requests"): "requests.Session httpx.Client httpx.AsyncClient",
        files.fetch_after_method: "requests.request httpx.request",
        files.fetch_to_file: "*.urlretrieve",
        processes.start: """os.popen subprocess.run subprocess.Popen subprocess.check_output
            subprocess.getoutput asyncio.create_subprocess_shell pexpect.run""",
        processes.start_for_status: """os.system subprocess.call subprocess.check_call pty.spawn
            subprocess.getstatusoutput""",
        processes.start_with_list: "pexpect.spawn",
        processes.start_words: "asyncio.create_subprocess_exec",
        processes.replace_process: """os.execv os.execve os.execvp os.execvpe os.execl os.execlp
            os.posix_spawn os.posix_spawnp""",
        processes.spawn_process: "os.spawnv os.spawnvp os.spawnl os.spawnlp",
        processes.leave: "exit quit sys.exit os._exit os.abort",
        processes.show: "print stdout.write",
        processes.evaluate: "exec eval",
        processes.expose_variables: "globals locals vars",
        processes.get_variable: "os.getenv environ.get",
        processes.put_variable: "os.putenv",
        processes.default_variable: "environ.setdefault",
        processes.remove_variable: "environ.pop os.unsetenv",
        processes.copy_variables: "environ.copy",
        processes.update_variables: "environ.update",
        processes.connect: "sqlite3.connect aiosqlite.connect duckdb.connect",
        processes.connect_by_url: "*.create_engine *.create_async_engine",
        processes.query: "*.execute *.executescript *.executemany *.exec_driver_sql",
        processes.drop_data: "*.flushall *.flushdb *.drop_database",
        paths.working_folder: "os.getcwd Path.cwd",
        paths.home: "Path.home",
        paths.expand_home: "path.expanduser",
        paths.expand_variables: "path.expandvars",
        paths.temp_folder: "tempfile.gettempdir",
        paths.temp_name: "tempfile.mktemp",
        paths.new_folder: "tempfile.mkdtemp tempfile.TemporaryDirectory",
        _temp_file: "tempfile.NamedTemporaryFile",
        _descriptor_and_name: "tempfile.mkstemp",
        paths.absolute: "path.abspath path.realpath",
        paths.join_or_restart: "path.join Path pathlib.Path pathlib.PosixPath pathlib.PurePath",
        paths.parent: "path.dirname",
        paths.last_name: "path.basename",
        paths.names_in_folder: "os.listdir",
        paths.paths_in_folder: "os.scandir",
        paths.walk_folder: "os.walk",
        paths.matching: "glob.glob glob.iglob",
        texts.same: """compile os.fspath request.Request sqlalchemy.text asyncio.run
            contextlib.closing staticmethod copy.copy iter""",
        texts.as_text: "str",
        texts.recoded: "path.normpath os.fsencode os.fsdecode",
        _decoded: "base64.b64decode",
        texts.some_name: "os.getpid time.time time.time_ns uuid.uuid4 *.strftime *.hexdigest int",
        texts.dedent: "textwrap.dedent",
        texts.quote: "shlex.quote pipes.quote",
        texts.split_words: "shlex.split",
        texts.join_words: "shlex.join",
        texts.escape_pattern: "glob.escape",
        texts.ignore: """repr type isinstance hasattr callable id bool any all sum json.dumps
            pprint.pprint logging.debug logging.info logging.warning logging.error""",
        collections.copy_list: "list tuple",
        collections.reordered: "sorted set frozenset",
        collections.reverse: "reversed",
        collections.length: "len",
        collections.any_entry: "next min max random.choice",
        collections.numbers: "range",
        collections.numbered: "enumerate",
        collections.zipped: "zip",
        collections.part: "<slice>",
        collections.new_dictionary: "dict types.SimpleNamespace argparse.Namespace",
        collections.set_field: "setattr",
        _get_attribute: "getattr",
        _add_in_place: "<add>",
        _merge: "<merge>",
        callbacks.function_first(callbacks.each): "map",
        callbacks.function_first(callbacks.select): "filter",
        callbacks.later: "atexit.register",
        callbacks.later_for_nothing: "*.submit *.addCleanup asyncio.to_thread",
        callbacks.in_thread: "threading.Thread multiprocessing.Process",
        callbacks.partial: "functools.partial",
        callbacks.enter: "<enter>",
        callbacks.decorate: "<decorate>",
        callbacks.register: "<register>",
        _import: "__import__ importlib.import_module",
        _import_all: "<import_all>",
    }
)
# Strings and paths are both texts, and so is a file that is open for reading.
_TEXT_METHODS: dict[Action, str] = {
    files.read: "read_text read_bytes",
    files.write: "write_text write_bytes",
    files.touch: "touch",
    files.delete_empty: "rmdir",
    files.open_file: "open",
    files.delete_file: "unlink",
    files.move: "rename",
    files.link_here: "symlink_to hardlink_to",
    files.permit: "chmod",
    files.make_folder: "mkdir",
    paths.expand_home: "expanduser",
    paths.absolute: "resolve absolute",
    paths.join_or_restart: "joinpath",
    paths.with_name: "with_name",
    paths.with_suffix: "with_suffix",
    paths.paths_in_folder: "iterdir",
    paths.walk_folder: "walk",
    paths.matching_below: "glob",
    paths.matching_at_any_depth: "rglob",
    texts.recoded: "as_posix read decode encode",
    texts.strip: "strip",
    texts.changed_by(str.lstrip): "lstrip",
    texts.changed_by(str.rstrip): "rstrip",
    texts.changed_by(str.lower): "lower",
    texts.changed_by(str.upper): "upper",
    texts.changed_by(str.removeprefix): "removeprefix",
    texts.changed_by(str.removesuffix): "removesuffix",
    texts.test_by(str.startswith): "startswith",
    texts.test_by(str.endswith): "endswith",
    texts.format_fields: "format",
    texts.split: "split",
    texts.split_lines: "splitlines readlines",
    texts.join_with: "join",
    _replace: "replace",
    _output: "communicate",
}
_LIST_METHODS: dict[Action, str] = {
    collections.add_entries: "append add",
    collections.extend: "extend update",
    collections.insert: "insert",
    collections.take: "pop",
    collections.disturb: "sort reverse remove discard clear",
    collections.copy_list: "copy",
    texts.some_name: "index count",
}
_DICTIONARY_METHODS: dict[Action, str] = {
    collections.get_field: "get",
    collections.default_field: "setdefault",
    collections.remove_field: "pop",
    collections.update_fields: "update",
    collections.new_dictionary: "copy",
    collections.copy_list: "keys",
    collections.field_values: "values",
    collections.field_pairs: "items",
}

CALLS = {
    **_FUNCTIONS,
    **by_name(_TEXT_METHODS, "<text>."),
    **by_name(_LIST_METHODS, "<list>."),
    **by_name(_DICTIONARY_METHODS, "<fields>."),
    **by_name({files.write_to_open: "write", texts.ignore: "close flush"}, "<file>."),
    **by_name(
        {processes.query_in: "execute executescript executemany exec_driver_sql sql"}, "<database>."
    ),
}
ATTRIBUTES = by_name(
    {
        paths.parent_or_dot: "parent",
        paths.parents: "parents",
        _name: "name",
        texts.some_name: "stem suffix hex",
        texts.same: "path stdout buffer",
        texts.recoded: "value",
    }
)
