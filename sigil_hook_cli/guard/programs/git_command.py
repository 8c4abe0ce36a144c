"""One git command, once the options before its name have been applied."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from sigil_hook_cli.facts.branches import current_branch
from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.facts.work import Work
from sigil_hook_cli.guard.model.effects import GitLoss, Kind
from sigil_hook_cli.guard.model.steps import Status, Step, Verb
from sigil_hook_cli.guard.model.text import ANY_DEPTH, ONE, STAR, UNKNOWN, is_exact, is_known, plain
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.on_disk import exists, local_path
from sigil_hook_cli.guard.programs.run import Run

_REVISION = r"[-@]|(?:\w+_)?HEAD|.*(?:[~^]\d*|\})"  # such as FETCH_HEAD, main~2 or @{-1}
_IN_NO_REF = rf"^[:./]|/\.|/$|[*?{STAR}{ONE}]"
_USUAL_WORK = Work.EDITS | Work.UNTRACKED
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

    def top(self) -> str:
        """Return the top of the work tree, or the working folder if that is all that is known."""
        folder = self.run.path(".")
        return (self.root() if is_exact(folder) else None) or folder

    def own_root(self) -> str | None:
        """Return the top of the work tree, if it is here and its own `.git` tells its state."""
        root = self.root() if local_path(self.run, ".") else None
        return root if self.git_dir in (None, f"{root}/.git") else None

    def repository(self) -> str:
        """Return where the branches and stashes are kept, wherever the work tree is."""
        return self.git_dir.removesuffix("/.git") if self.git_dir else self.top()

    def is_revision(self, word: str) -> bool:
        """Return whether an operand is known to be a commit, which wins over a path."""
        if not is_known(word) or re.fullmatch(_REVISION, word):
            return True
        root = self.own_root() if is_exact(word) else None
        return bool(root and self.run.process.trace.paths.has_ref(root, word))

    def is_path(self, word: str) -> bool:
        """Return whether an operand is known to name files."""
        is_pathspec = re.search(_IN_NO_REF, word) is not None
        return is_pathspec or exists(self.run, word) or self.run.process.is_folder(word)

    def branches(self) -> list[str]:
        """Return each branch that may be checked out by now. A detached HEAD is UNKNOWN."""
        trace, root = self.run.process.trace, self.own_root()
        names = trace.files.steps.branches(root, trace.environment) if root else [UNKNOWN]
        return [name or (root and current_branch(trace.paths, root)) or UNKNOWN for name in names]

    def step(
        self,
        verb: Verb,
        status: Status = Status.NONE,
        pathspecs: Sequence[str] = (),
        name: str = "",
    ) -> None:
        """Note what this does to the work, for a later part. No pathspec means all of it."""
        run, root = self.run, self.own_root()
        if root or (verb == Verb.SWITCH and not run.process.machine):
            paths = tuple(map(run.path, self.paths(pathspecs) or [self.top()]))
            step = Step(verb, root, paths, status, name or run.name, self.excluded(pathspecs))
            trace = run.process.trace
            trace.if_failed = trace.files.steps.take(step, trace.environment)

    def earlier(self, *verbs: Verb) -> list[Step]:
        """Return such steps as the call may have taken in this work tree."""
        steps = self.run.process.trace.files.steps
        self.run.spend(len(steps) // 16)
        return steps.of(self.own_root(), *verbs)

    def risks(self, work: Work = _USUAL_WORK, path: str | None = None) -> None:
        """Note that some uncommitted work may be lost, by default anywhere in the work tree."""
        self.run.does(Kind.RISK, path or self.top(), loss=GitLoss(work))

    def takes_files_of(self, revision: str) -> None:
        """Note that a commit's files arrive. Git lets them replace ignored ones without a word."""
        if revision in ("HEAD", "@") or not is_exact(revision):
            return
        revision = "@{-1}" if revision == "-" else revision
        loss = GitLoss(Work.IGNORED, revision, is_in_the_way=True)
        self.run.does(Kind.RISK, self.top(), loss=loss)
        if any(Status.IGNORED in step.status for step in self.earlier(Verb.BRING)):
            self.risks(Work.EDITS)  # after `rm --cached`, a file that is tracked now is ignored

    def drops(self, ref: str, revision: str | None = None) -> None:
        """Note that a ref is dropped or moved. HEAD is whichever branch is checked out by now."""
        refs = [ref]
        if ref == "HEAD" and self.earlier(Verb.SWITCH):
            refs += [f"refs/heads/{name}" for name in self.branches()]
        for each in refs:
            self.run.does(
                Kind.DROP_REF, self.repository(), loss=GitLoss(ref=each, revision=revision)
            )
        # What the call itself put there is still in the work tree when the backup is made.
        if steps := self.earlier(Verb.STASH if ref == "refs/stash" else Verb.COMMIT):
            has_ignored = any(Status.IGNORED in x.status for x in steps + self.earlier(Verb.ADD))
            self.risks(_USUAL_WORK | Work.IGNORED if has_ignored else _USUAL_WORK)

    def excluded(self, pathspecs: Sequence[str]) -> tuple[str, ...]:
        """Return the absolute paths that pathspecs such as `:!docs` leave out."""
        found = map(self._path, pathspecs)
        return tuple(self.run.path(path) for path, is_excluded in found if is_excluded)

    def paths(self, pathspecs: Sequence[str]) -> list[str]:
        """Return the paths that pathspecs select. Exclusions alone select all the rest."""
        paths = [path for path, is_excluded in map(self._path, pathspecs) if not is_excluded]
        return paths if paths or not pathspecs else ["."]

    def _path(self, pathspec: str) -> tuple[str, bool]:
        magic = ""
        if pathspec.startswith(":("):
            magic, _, pathspec = pathspec.partition(")")
        elif pathspec.startswith(":"):
            rest = pathspec[1:].lstrip("/!^")
            magic, pathspec = pathspec.removesuffix(rest), rest.removeprefix(":")
        if "literal" not in magic and ("*" in pathspec or "?" in pathspec):
            pathspec = pathspec.translate(_WILDCARDS)
            if "/" not in pathspec and pathspec.startswith(STAR):  # it matches slashes too
                pathspec = ANY_DEPTH if plain(pathspec) == "*" else f"{ANY_DEPTH}/{pathspec}"
        is_from_top = "/" in magic or "top" in magic
        path = self.run.path(pathspec, self.root()) if is_from_top else pathspec or "."
        return path, "exclude" in magic or "!" in magic or "^" in magic


class Subcommand(NamedTuple):
    """How one of git's commands reads its arguments, and what it then does."""

    options: Options
    follow: Callable[[GitCommand], str | None]


def git_options(declaration: str = "") -> Options:
    """Return options as git reads them: long ones may be cut short, or taken back by `--no-`."""
    return Options(declaration, abbreviates=True, negates=True)
