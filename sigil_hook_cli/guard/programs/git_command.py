"""One git command, once the options before its name have been applied."""

import posixpath
from collections.abc import Callable, Mapping
from typing import NamedTuple

from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.model.text import ANY_DEPTH, ONE, STAR, is_known, plain
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.on_disk import local_path
from sigil_hook_cli.guard.programs.run import Run

_FALSE = ("", "0", "false", "no", "off")
# A `[` is left as it is: far more often than not it is part of a name, as in `app/[id]/page.tsx`.
_WILDCARDS = str.maketrans({"*": STAR, "?": ONE})


class GitCommand(NamedTuple):
    run: Run  # in the work tree, with the arguments that follow the command's name
    arguments: Arguments
    settings: Mapping[str, str]  # those that this call sets, by their names in lower case
    git_dir: str | None  # if it is named, and so may belong to another work tree

    def is_on(self, setting: str, *, default: bool) -> bool:
        """Return a setting that is true or false. One whose value is unknown is not the default."""
        value = self.settings.get(setting)
        if value is None or not is_known(value):
            return default if value is None else not default
        return value.lower() not in _FALSE

    def root(self) -> str | None:
        """Return the top of the work tree, if it can be told."""
        run = self.run
        folder, trace = run.path("."), run.process.trace
        if self.git_dir:
            return folder
        made = folder
        while len(made) > 1 and not trace.files.has_folder(f"{made}/.git"):
            made = posixpath.dirname(made).rstrip("/")
        found = trace.paths.repository_around(folder) if local_path(run, ".") else None
        if len(made) > len(found or "/"):  # this call made a repository further down
            return made
        return found or (trace.paths.project if is_within(folder, trace.paths.project) else None)

    def paths(self, pathspecs: list[str]) -> list[str]:
        """Return the paths that pathspecs select. Exclusions alone select all the rest."""
        paths = [path for path in map(self._path, pathspecs) if path is not None]
        return paths if paths or not pathspecs else ["."]

    def _path(self, pathspec: str) -> str | None:
        magic = ""
        if pathspec.startswith(":("):
            magic, _, pathspec = pathspec.partition(")")
        elif pathspec.startswith(":"):
            rest = pathspec[1:].lstrip("/!^")
            magic, pathspec = pathspec.removesuffix(rest), rest.removeprefix(":")
        if "exclude" in magic or "!" in magic or "^" in magic:
            return None
        if "literal" not in magic and ("*" in pathspec or "?" in pathspec):
            pathspec = pathspec.translate(_WILDCARDS)
            if "/" not in pathspec and pathspec.startswith(STAR):  # it matches slashes too
                pathspec = ANY_DEPTH if plain(pathspec) == "*" else f"{ANY_DEPTH}/{pathspec}"
        is_from_top = "/" in magic or "top" in magic
        return self.run.path(pathspec, self.root()) if is_from_top else pathspec or "."


class Subcommand(NamedTuple):
    """How one of git's commands reads its arguments, and what it then does."""

    options: Options
    follow: Callable[[GitCommand], str | None]


def git_options(declaration: str = "") -> Options:
    """Return options as git reads them: long ones may be cut short, or taken back by `--no-`."""
    return Options(declaration, abbreviates=True, negates=True)
