"""Reads Perl, Ruby and PHP."""

import posixpath
from functools import partial

from sigil_hook_cli.guard.languages.library.follow import arguments_of, follow, input_of, script_of
from sigil_hook_cli.guard.languages.library.values import Loose, Value
from sigil_hook_cli.guard.languages.library.walk import Dialect
from sigil_hook_cli.guard.languages.tokens.library_calls import CALLS
from sigil_hook_cli.guard.languages.tokens.translate import translate
from sigil_hook_cli.guard.model.text import SOME
from sigil_hook_cli.guard.programs.run import Run, Source

_ENVIRONMENTS = frozenset({"ENV", "$ENV", "$_ENV", "$_SERVER"})


def read(run: Run, source: Source) -> str:
    language, words = source.language, list(source.args or ["-e"])
    dialect = Dialect(partial(translate, language), CALLS[language], {}, _ENVIRONMENTS)
    folder = Loose(posixpath.dirname(script_of(run, source)))
    library: dict[str, Value] = {
        **dict.fromkeys(("__DIR__", "__dir__"), folder),
        **dict.fromkeys(("ARGV", "$ARGV", "@ARGV"), arguments_of(words[1:])),
        **dict.fromkeys(("STDIN", "$stdin", "ARGF"), input_of(run)),
        "$argv": arguments_of(words),
        "$$": SOME,
    }
    return follow(run, source, dialect, library)
