"""Reads JavaScript and TypeScript."""

import posixpath
from functools import partial

from sigil_hook_cli.guard.languages.javascript import parse
from sigil_hook_cli.guard.languages.javascript.library_calls import ATTRIBUTES, CALLS
from sigil_hook_cli.guard.languages.javascript.translate import translate
from sigil_hook_cli.guard.languages.library.follow import arguments_of, follow, input_of, script_of
from sigil_hook_cli.guard.languages.library.values import UNDEFINED, Fields, Loose, Value
from sigil_hook_cli.guard.languages.library.walk import Dialect
from sigil_hook_cli.guard.model.text import SOME
from sigil_hook_cli.guard.programs.run import Language, Run, Source

_JAVASCRIPT = Dialect(
    partial(translate, parse.JAVASCRIPT),
    CALLS,
    ATTRIBUTES,
    environments=frozenset({"process.env", "Bun.env"}),
    missing=UNDEFINED,
    constructor="constructor",
)
_TYPESCRIPT = _JAVASCRIPT._replace(translate=partial(translate, parse.TYPESCRIPT))


def read(run: Run, source: Source) -> str:
    script, *args = source.args or ["-e"]
    named = [] if script == "-e" else [script]  # code in an option has no name there
    argv = arguments_of([run.name, *named, *args])
    file, exports = script_of(run, source), Fields({})
    module = Fields({"exports": exports})
    module.is_loose = True
    library: dict[str, Value] = {
        **dict.fromkeys(("__filename", "import.meta.filename", "import.meta.url"), file),
        **dict.fromkeys(("__dirname", "import.meta.dirname"), Loose(posixpath.dirname(file))),
        **dict.fromkeys(("process.argv", "Bun.argv"), argv),
        "Deno.args": arguments_of(args),
        "process.stdin": input_of(run),
        "process.pid": SOME,
        "process.execPath": Loose("node"),
        "path.sep": "/",
        "module": module,
        "exports": exports,
    }
    dialect = _TYPESCRIPT if source.language == Language.TYPESCRIPT else _JAVASCRIPT
    return follow(run, source, dialect, library)
