"""What the calls of Node, Deno and Bun do, and those of a few well-known packages."""

import shlex

from sigil_hook_cli.guard.languages.library import callback_calls as callbacks
from sigil_hook_cli.guard.languages.library import collection_calls as collections
from sigil_hook_cli.guard.languages.library import file_calls as files
from sigil_hook_cli.guard.languages.library import path_calls as paths
from sigil_hook_cli.guard.languages.library import process_calls as processes
from sigil_hook_cli.guard.languages.library import text_calls as texts
from sigil_hook_cli.guard.languages.library.functions import bound, escape, invoke
from sigil_hook_cli.guard.languages.library.operators import concatenate
from sigil_hook_cli.guard.languages.library.values import (
    Closure,
    Entries,
    External,
    Fields,
    More,
    Partial,
    Value,
    text_of,
)
from sigil_hook_cli.guard.languages.library.walk import Action, LibraryCall, by_name
from sigil_hook_cli.guard.model.text import SOME, UNKNOWN, is_exact


def _require(call: LibraryCall) -> Value:
    name = call.text(0)
    return External(name.removeprefix("node:").replace("/", ".")) if is_exact(name) else UNKNOWN


def _tagged(call: LibraryCall) -> Value:
    """Call a template's tag. `$` runs it in a shell, with each substitution as one word."""
    tag, parts = call.arg(0), call.args[1:]
    name = tag.dotted.rpartition(".")[2] if isinstance(tag, External) else None
    if name == "$":
        words = [shlex.quote(text_of(x)) if at % 2 else x for at, x in enumerate(parts)]
        return processes.start(call.with_args(concatenate(call.walk, words)))
    if name in ("raw", "sql"):
        return concatenate(call.walk, parts)
    return invoke(call.walk, tag, (call.walk.new_list(parts[::2]), *parts[1::2]), {})


def _bind(call: LibraryCall) -> Value:
    function, this = call.arg(0), call.arg(1)
    if isinstance(function, Closure) and isinstance(this, Fields):
        function = bound(call.walk, function, this)
    return Partial(function, tuple(call.args[2:]), ())


def _call(call: LibraryCall) -> Value:
    return invoke(call.walk, _bind(call), (), {})


def _apply(call: LibraryCall) -> Value:
    return _call(call.with_args(call.arg(0), call.arg(1), *call.entries(2)))


def _keys(call: LibraryCall) -> Value:
    if isinstance(call.arg(0), Entries):
        return call.walk.new_list([More(SOME)])
    return collections.copy_list(call)


def _from(call: LibraryCall) -> Value:
    return callbacks.each(call) if len(call.args) > 1 else collections.copy_list(call)


def _flat_map(call: LibraryCall) -> Value:
    return collections.flatten(call.with_args(callbacks.each(call)))


def _settled(call: LibraryCall) -> Value:
    """Return a promise as it is, past a handler for its failure or its end."""
    escape(call.walk, *call.args[1:])
    return call.arg(0)


def _replace(call: LibraryCall) -> Value:
    escape(call.walk, *call.args[1:])
    return texts.replace_first(call)


def _replace_all(call: LibraryCall) -> Value:
    escape(call.walk, *call.args[1:])
    return texts.replace(call)


def _url(call: LibraryCall) -> Value:
    """Return a URL, or the path that it names from a file."""
    if len(call.args) < 2 or not call.text(1).startswith("/"):
        return texts.recoded(call)
    return paths.resolve(call.with_args(paths.parent(call.with_args(call.arg(1))), call.arg(0)))


def _delete_matching(call: LibraryCall) -> None:
    files.delete_tree(call.with_args(paths.matching(call)))


def _function(call: LibraryCall) -> None:
    processes.evaluate(call.with_args(*call.args[-1:]))


_WITH_CALLBACKS = by_name(
    {
        files.read: """*.readFile *.readFileSync *.createReadStream *.readTextFile
            *.readTextFileSync Bun.file""",
        files.write: """*.writeFile *.writeFileSync Bun.write *.writeTextFile *.writeTextFileSync
            *.outputFileSync fs.writeSync""",
        files.append: "*.appendFile *.appendFileSync",
        files.change: "*.truncateSync fs.truncate promises.truncate",
        files.open_file: "*.openSync fs.open promises.open",
        files.open_to_write: "*.createWriteStream",
        files.delete: "*.rm *.rmSync *.rmdir *.rmdirSync Deno.remove Deno.removeSync",
        files.delete_file: "*.unlink *.unlinkSync",
        files.delete_tree: "fs-extra.remove fs-extra.removeSync *.emptyDirSync fs-extra.emptyDir",
        _delete_matching: "rimraf rimraf.rimraf rimraf.sync *.rimrafSync",
        files.copy: "*.copyFile *.copyFileSync",
        files.copy_tree: "*.cpSync fs.cp promises.cp *.copySync",
        files.link: "*.symlink *.symlinkSync *.linkSync",
        files.move: "*.rename *.renameSync *.moveSync",
        files.permit: "*.chmod *.chmodSync *.chown *.chownSync",
        files.make_folder: "*.mkdir *.mkdirSync *.ensureDirSync",
        files.fetch: "fetch node-fetch https.get http.get axios.get axios.post",
        processes.start: "exec child_process.exec shelljs.exec *.execSync Bun.spawn Bun.spawnSync",
        processes.start_with_list: """*.spawn *.spawnSync *.execFile *.execFileSync *.execa
            *.execaSync""",
        processes.query: "*.query *.$executeRawUnsafe db.exec db.run",
        paths.new_folder_by_prefix: "*.mkdtemp *.mkdtempSync",
        paths.names_in_folder: "*.readdirSync *.readdir",
        paths.matching: "*.globSync glob.sync glob.glob",
    }
)
_FUNCTIONS: dict[Action, str] = {
    _require: "require",
    lambda call: External("require"): "*.createRequire",
    _tagged: "<tagged>",
    _function: "Function",
    _url: "URL url.URL",
    files.change_folder: "process.chdir Deno.chdir",
    processes.leave: "process.exit process.abort Deno.exit",
    processes.show: "console.log stdout.write",
    processes.evaluate: "eval *.runInThisContext *.runInNewContext",
    processes.expose_variables: "<expose>",
    processes.get_variable: "env.get",
    processes.put_variable: "env.set",
    processes.connect: "*.Database *.DatabaseSync better-sqlite3",
    processes.drop_data: "*.dropDatabase *.flushall *.flushAll *.flushdb *.flushDb",
    paths.working_folder: "process.cwd Deno.cwd",
    paths.home: "*.homedir",
    paths.temp_folder: "*.tmpdir",
    paths.new_folder: "*.makeTempDir *.makeTempDirSync",
    paths.join: "join path.join posix.join",
    paths.resolve: "resolve path.resolve posix.resolve",
    paths.parent_or_dot: "dirname path.dirname",
    paths.last_name: "path.basename",
    texts.same: "Promise.resolve Promise.all Object.freeze *.promisify",
    lambda call: External("sqlite3"): "sqlite3.verbose",
    texts.as_text: "String",
    texts.recoded: "path.normalize *.realpathSync *.fileURLToPath Buffer.from",
    texts.some_name: "Date.now Math.random Math.floor *.randomUUID *.toISOString *.getTime",
    texts.as_json: "JSON.stringify",
    texts.ignore: "console.error console.warn console.info console.table Array.isArray",
    _from: "Array.from",
    _keys: "Object.keys",
    collections.field_values: "Object.values",
    collections.field_pairs: "Object.entries",
    collections.update_fields: "Object.assign",
    collections.new_dictionary: "Object.fromEntries",
    collections.reordered: "Set",
    callbacks.after_delay: "setTimeout setInterval",
    callbacks.later_for_nothing: "setImmediate queueMicrotask process.nextTick",
}
_TEXT_METHODS: dict[Action, str] = {
    texts.recoded: "toString text",
    texts.strip: "trim",
    texts.changed_by(str.rstrip): "trimEnd",
    texts.changed_by(str.lower): "toLowerCase",
    texts.changed_by(str.upper): "toUpperCase",
    texts.test_by(str.startswith): "startsWith",
    texts.test_by(str.endswith): "endsWith",
    texts.split: "split",
    lambda call: concatenate(call.walk, call.args): "concat",
    _replace: "replace",
    _replace_all: "replaceAll",
    callbacks.on_event: "on once",
}
# What is unknown may be a list too.
_LIST_OR_TEXT_METHODS: dict[Action, str] = {
    collections.part: "slice",
    collections.has: "includes has",
    callbacks.each_for_nothing: "forEach",
    callbacks.until_one: "some every",
    callbacks.each: "map",
    callbacks.select: "filter",
}
_LIST_METHODS: dict[Action, str] = {
    collections.add_entries: "push add",
    collections.add_first: "unshift",
    collections.take: "pop",
    collections.take_first: "shift",
    collections.entry_at: "at",
    collections.disturb: "sort reverse delete clear",
    collections.concatenate_lists: "concat",
    collections.flatten: "flat",
    collections.numbered: "entries",
    callbacks.find: "find findLast",
    _flat_map: "flatMap",
    texts.join_list: "join",
    texts.some_name: "indexOf",
}
_QUERIES = {callbacks.with_callback(processes.query_in): "exec run prepare query all"}

CALLS = {
    **{name: callbacks.with_callback(action) for name, action in _WITH_CALLBACKS.items()},
    **by_name(_FUNCTIONS),
    **by_name({**_TEXT_METHODS, **_LIST_OR_TEXT_METHODS}, "<text>."),
    **by_name({**_LIST_METHODS, **_LIST_OR_TEXT_METHODS}, "<list>."),
    **by_name({callbacks.with_callback(files.write_to_open): "write end"}, "<file>."),
    **by_name(_QUERIES, "<database>."),
    **by_name({_bind: "bind", _call: "call", _apply: "apply"}, "<function>."),
    **by_name({callbacks.then: "then", _settled: "catch finally"}, "<any>."),
}
ATTRIBUTES = by_name({collections.length: "length size", texts.same: "stdout name pathname"})
