"""The calls of a library that start programs, run code, use the environment or reach a database."""

import re
from collections.abc import Sequence

from sigil_hook_cli.guard.languages.library.expressions import pairs_of, record
from sigil_hook_cli.guard.languages.library.functions import escape
from sigil_hook_cli.guard.languages.library.members import set_variable, variable
from sigil_hook_cli.guard.languages.library.operators import (
    INHERITS,
    inherits_variables,
    is_environment,
    truth,
)
from sigil_hook_cli.guard.languages.library.tree import JumpKind
from sigil_hook_cli.guard.languages.library.values import (
    NOTHING,
    TRUE,
    Database,
    Entries,
    Fields,
    Loose,
    OpenFile,
    Value,
    is_download,
    is_nothing,
    text_of,
)
from sigil_hook_cli.guard.languages.library.walk import LibraryCall
from sigil_hook_cli.guard.languages.sql import check_sql
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.state import UNSET, State
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN, is_known
from sigil_hook_cli.guard.programs.run import Run

_COMMAND = "args cmd command argv"
_FILE_URL = re.compile(r"(?:sqlite|duckdb)[\w+]*://(?:/|$)|file:(?://)?")


def _started(call: LibraryCall) -> Run:
    """Return the run of a child, with the folder, the variables and the input that it is given."""
    call.walk.actions += 1
    folder, given, memory = call.option("cwd"), call.option("env"), call.walk.memory
    variables: dict[str, str | None] = {}
    inherits = True
    if isinstance(given, Fields):
        inherits = given.is_loose or inherits_variables(given)
        variables = dict.fromkeys(given.bound if inherits else ())
        for name in memory.names(given):
            value = memory.field(given, name)
            variables[name] = None if is_nothing(value) else str(text_of(value))
    has_folder = folder is not None and not is_nothing(folder)
    run = call.run.within(text_of(folder) if has_folder else None, variables, inherits=inherits)
    stdin = call.option("input") or call.option("stdin")
    if isinstance(stdin, str):
        run.stdin = str(stdin)
    return run


def _printed(call: LibraryCall, output: str) -> Value:
    if isinstance(file := call.option("stdout"), OpenFile):
        call.walk.add_to(file, output)
    return Loose(output)


def _script(call: LibraryCall, code: str, args: Sequence[str] = ()) -> Value:
    run = _started(call)
    return _printed(call, run.script(str(code), args) if code.strip(UNKNOWN) else UNKNOWN)


def _program(call: LibraryCall, words: Sequence[Value]) -> Value:
    run, argv = _started(call), [str(text_of(word)) for word in words]
    return _printed(call, run.execute(argv) if argv else UNKNOWN)


def _wants_shell(call: LibraryCall) -> bool | None:
    option = call.option("shell")
    return option is not None and truth(call.walk, option)


def start(call: LibraryCall) -> Value:
    """Start shell code, or a list of a program and its arguments."""
    command = call.arg(0, _COMMAND)
    if not isinstance(command, Entries):
        return _script(call, text_of(command))
    words = call.walk.memory.entries(command)
    if words and _wants_shell(call) is not False:
        _script(call, text_of(words[0]), [text_of(word) for word in words[1:]])
    return _program(call, words)


def start_for_status(call: LibraryCall) -> None:
    start(call)


def start_with_list(call: LibraryCall) -> Value:
    """Start a program, whose arguments follow it in a list."""
    if not isinstance(call.arg(1), Entries):
        return start(call)
    words = (call.arg(0), *call.entries(1))
    if _wants_shell(call) is False:
        return _program(call, words)
    return _script(call, " ".join(map(text_of, words)))


def start_words(call: LibraryCall) -> Value:
    """Start shell code, or a program if arguments follow it."""
    words = [arg for arg in call.args if not isinstance(arg, Fields)]
    return _program(call, words) if len(words) > 1 else start(call)


def replace_process(call: LibraryCall) -> None:
    """Start a program whose arguments begin with a name for itself, listed or not."""
    is_listed = isinstance(call.arg(1, "argv args"), Entries)
    words = call.entries(1, "argv args") if is_listed else call.args[1:]
    options = {"env": call.given(2, "env")} if is_listed else {}
    _program(call._replace(keywords=options), (call.arg(0, "path file"), *words[1:]))


def spawn_process(call: LibraryCall) -> None:
    replace_process(call._replace(args=call.args[1:]))


def leave(call: LibraryCall) -> None:
    call.walk.flow.jump(JumpKind.THROW)


def show(call: LibraryCall) -> None:
    if isinstance(file := call.keywords.get("file"), OpenFile):
        call.walk.add_to(file, " ".join(map(text_of, call.args)) + "\n")
    elif any(map(is_download, call.args)):
        call.walk.output = DOWNLOAD


def evaluate(call: LibraryCall) -> None:
    """Follow code that is given as text, with the variables of its caller."""
    walk, code = call.walk, call.text(0, "source")
    walk.actions += 1
    if is_download(code):
        call.run.does(Kind.RUN_DOWNLOAD, call.run.name)
    if not is_known(code):
        walk.environment.has_guessed = walk.calls_unknown = True
    if not code.strip(UNKNOWN + DOWNLOAD):
        return

    def follow() -> State:
        walk.flow.spend(10 + len(code) // 8)
        body = walk.dialect.translate(code, call.run.process.trace.budget)
        start, file, walk.file = walk.environment.state, walk.file, None
        end = walk.after(start, body)
        walk.file = file
        return end or start  # it may be a function's body, or run in variables of its own

    walk.environment.state = walk.flow.once((evaluate, code), follow)


def expose_variables(call: LibraryCall) -> None:
    """Hand out the program's variables, so that any may be changed and any function called."""
    if not call.args:
        call.walk.environment.has_guessed = call.walk.calls_unknown = True
    escape(call.walk, *call.args)


def get_variable(call: LibraryCall) -> Value:
    value, default = variable(call.walk, call.text(0, "key")), call.given(1, "default")
    if value is None:
        return NOTHING if default is None else default
    if value == UNKNOWN and default is not None:
        return call.walk.memory.choose([UNKNOWN, default])
    return value


def put_variable(call: LibraryCall) -> None:
    set_variable(call.walk, call.text(0, "key"), call.arg(1, "value"))


def default_variable(call: LibraryCall) -> Value:
    value = get_variable(call._replace(args=(call.arg(0, "key"), call.arg(1, "value"))))
    set_variable(call.walk, call.text(0, "key"), value)
    return value


def remove_variable(call: LibraryCall) -> Value:
    value = get_variable(call)
    set_variable(call.walk, call.text(0, "key"), UNSET)
    return value


def copy_variables(call: LibraryCall) -> Value:
    return record(call.walk, {INHERITS: TRUE})


def update_variables(call: LibraryCall) -> None:
    given = [pairs_of(call.walk, arg) for arg in call.args if not is_environment(call.walk, arg)]
    for pairs in (*given, call.keywords):
        for name, value in pairs.items():
            set_variable(call.walk, name, value)


def connect(call: LibraryCall) -> Value:
    """Connect to a database in a file. Without a name it is in memory."""
    given = call.given(0, "database")
    place = ":memory:" if given is None else text_of(given)
    is_in_memory = not place or ":memory:" in place or "mode=memory" in place
    place = _FILE_URL.sub("", place, count=1).partition("?")[0]
    is_scratch = is_in_memory or not place or (is_known(place[0]) and call.run.is_temporary(place))
    return Database(call.run.path(place), is_scratch)


def connect_by_url(call: LibraryCall) -> Value:
    url = call.text(0, "url")
    return connect(call.with_args(url)) if _FILE_URL.match(url) else Database(url, False)


def query(call: LibraryCall) -> None:
    """Run SQL in a database that is not known."""
    query_in(call._replace(args=(Database(UNKNOWN, False), *call.args)))


def query_in(call: LibraryCall) -> None:
    database, sql = call.arg(0), call.text(1, "sql query statement operation")
    call.walk.actions += 1
    if isinstance(database, Database) and not database.is_scratch:
        call.walk.flow.spend(len(sql) // 64)
        check_sql(call.run, sql, call.walk.tables_made.setdefault(database.place, set()))


def drop_data(call: LibraryCall) -> None:
    call.walk.actions += 1
    call.run.does(Kind.DROP_DATA, f"inline {call.run.name} code")
