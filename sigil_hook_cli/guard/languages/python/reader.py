"""Reads Python."""

from sigil_hook_cli.guard.languages.library.follow import arguments_of, follow, input_of, script_of
from sigil_hook_cli.guard.languages.library.values import Value
from sigil_hook_cli.guard.languages.library.walk import Dialect
from sigil_hook_cli.guard.languages.python.library_calls import ATTRIBUTES, CALLS
from sigil_hook_cli.guard.languages.python.translate import translate
from sigil_hook_cli.guard.programs.run import Run, Source

_PYTHON = Dialect(
    translate,
    CALLS,
    ATTRIBUTES,
    environments=frozenset({"os.environ", "environ"}),
    passes_receiver=True,
    empty_is_false=True,
)
_CONSTANTS = {
    "__name__": "__main__",
    "sys.executable": "python",
    "os.sep": "/",
    "os.path.sep": "/",
    "os.curdir": ".",
    "os.pardir": "..",
    "os.devnull": "/dev/null",
}


def read(run: Run, source: Source) -> str:
    library: dict[str, Value] = {
        **_CONSTANTS,
        "__file__": script_of(run, source),
        "sys.argv": arguments_of(list(source.args or ["-c"])),
        "sys.stdin": input_of(run),
    }
    return follow(run, source, _PYTHON, library)
