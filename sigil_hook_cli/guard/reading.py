"""Reading one part of a call into effects. File tools give the same ones as the shell."""

from collections.abc import Iterator

from sigil_hook_cli.calls.globs import globs
from sigil_hook_cli.calls.model import Part
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.facts.work import FILES
from sigil_hook_cli.guard.model.budget import Budget, OverBudget
from sigil_hook_cli.guard.model.effects import Effect, GitLoss, Kind, Reading
from sigil_hook_cli.guard.model.text import ANY_DEPTH, unmarked, wild

_FILE_KINDS = {
    ToolEffect.READ: Kind.READ,
    ToolEffect.WRITE: Kind.WRITE,
    ToolEffect.DELETE: Kind.DELETE,
}
_CODE = (ToolEffect.SHELL, ToolEffect.TYPED, ToolEffect.PYTHON, ToolEffect.JAVASCRIPT)
_SENT_WHOLE = ("DesignFolder", "PluginFolder")
_MAX_TYPED = 16_384


def read_part(part: Part, paths: Resolver, budget: Budget) -> Reading:
    if part.effect == ToolEffect.POWERSHELL:
        return Reading([], ["the guard cannot read PowerShell yet"])
    if part.effect not in _CODE:
        return Reading(list(_effects_of_tool(part, paths)))
    code = part.intent.get("command", "")
    folder = paths.absolute(part.projection.get("workdir", "."))
    if part.effect == ToolEffect.TYPED and len(code) <= _MAX_TYPED:
        return _read_typed(code, paths, budget, folder)
    language = ToolEffect.SHELL if part.effect == ToolEffect.TYPED else part.effect
    return read_code(language, code, paths, budget, folder)


def read_code(language: str, code: str, paths: Resolver, budget: Budget, folder: str) -> Reading:
    """Follow code that a host would run in `folder`."""
    # Most calls hold no code, and need not wait for the readers and the programs to load.
    from sigil_hook_cli.guard.languages.known import Known
    from sigil_hook_cli.guard.model.process import Process
    from sigil_hook_cli.guard.model.trace import Trace
    from sigil_hook_cli.guard.programs.run import Language, Run, Source

    if "\0" in code:
        return Reading([], ["it holds a NUL character"])
    trace = Trace(paths, budget)
    run = Run(Known(), Process.first(trace, unmarked(folder)), f"the {language}", (), "")
    try:
        run.interpret(Source(Language(language), unmarked(code)))
    except OverBudget as problem:
        trace.problems.append(str(problem))
    except RecursionError:
        trace.problems.append("it is nested too deeply")
    return Reading(trace.effects, trace.problems)


def _read_typed(text: str, paths: Resolver, budget: Budget, folder: str) -> Reading:
    """Read keys for a running program: most often a shell, which runs line by line, or Python."""
    effects, problems = read_code(ToolEffect.SHELL, text, paths, budget, folder)
    as_python = Reading([])
    if problems or "(" in text:
        as_python = read_code(ToolEffect.PYTHON, text, paths, budget, folder)
    effects += as_python.effects
    # After `exit`, the next line goes to the shell that started this one.
    for line in text.splitlines() if problems or "exit" in text else ():
        effects += read_code(ToolEffect.SHELL, line, paths, budget, folder).effects
    # Only a failure to parse as shell is excused. Python that could not be followed is not.
    return Reading(effects, [budget.problem] if budget.problem else as_python.problems)


def _effects_of_tool(part: Part, paths: Resolver) -> Iterator[Effect]:
    intent, projection = part.intent, part.projection
    path = unmarked(intent.get("path", ""))
    if part.tool_class in _SENT_WHOLE:
        yield Effect(Kind.READ, path, recursive=True)
    elif part.effect in _FILE_KINDS:
        yield Effect(_FILE_KINDS[part.effect], path)
    elif part.effect == ToolEffect.DELETE_TREE:
        yield Effect(Kind.DELETE, path, recursive=paths.is_folder(path))
    elif part.effect == ToolEffect.SEARCH:
        yield Effect(Kind.SEARCH, path, recursive=True)
        for glob in _globs(part):
            name = unmarked(glob).lstrip("/").removeprefix("**/")
            yield Effect(Kind.SEARCH, f"{path}/{ANY_DEPTH}/{wild(name)}")
    elif part.effect == ToolEffect.FETCH:
        url = unmarked(intent.get("url", ""))
        if url.startswith("file:"):
            yield Effect(Kind.READ, paths.absolute("/" + url.removeprefix("file:").lstrip("/")))
        else:
            yield Effect(Kind.FETCH, url)
    elif part.effect == ToolEffect.LEAVE_WORKTREE and projection.get("action") != "keep":
        yield from _leaving(path, paths, is_forced=projection.get("discard_changes") == "true")


def _leaving(folder: str, paths: Resolver, *, is_forced: bool) -> Iterator[Effect]:
    """Yield what goes when a host removes the worktree that it is in, and that one's branch."""
    # One tool needs these.
    from sigil_hook_cli.facts.branches import current_branch
    from sigil_hook_cli.guard.model.steps import Discard, Status

    root = paths.repository_around(folder)
    if root and paths.is_plain_file(f"{root}/.git"):
        yield Effect(Kind.REMOVE_WORKTREE, root, loss=GitLoss(FILES))
        if branch := current_branch(paths, root):
            yield Effect(Kind.DROP_REF, root, loss=GitLoss(ref=f"refs/heads/{branch}"))
    elif is_forced:
        discard = Discard(Status.EDITED, unknown="the work in a worktree that cannot be found")
        yield Effect(Kind.DISCARD, folder, loss=GitLoss(discard=discard))


def _globs(part: Part) -> list[str]:
    """Return the patterns that a search is aimed at."""
    text = part.projection.get("glob", "")
    found = globs(text) if part.tool_class == "Grep" else [text]
    return [glob for glob in found if glob and not glob.startswith("!")]
