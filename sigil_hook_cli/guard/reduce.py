"""A part of a call as effects. File tools give the same ones as the shell."""

import contextlib
import shlex

from sigil_hook_cli.calls.globs import globs
from sigil_hook_cli.calls.model import Part
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.effects import Effect, Kind, Unreadable

_FILE_KINDS = {"read": Kind.READ, "write": Kind.WRITE, "delete": Kind.DELETE}
_INTERPRETERS = {"python": ("python", "-c"), "javascript": ("node", "-e")}
_MAX_TYPED = 16_384


def effects_of(part: Part, paths: Resolver) -> list[Effect]:
    """Raises Unreadable."""
    intent, projection = part.intent, part.projection
    if part.effect in ("shell", "typed", *_INTERPRETERS):
        return _effects_of_code(part, paths)
    if part.effect == "powershell":
        raise Unreadable("the guard cannot read PowerShell yet")
    if part.effect in _FILE_KINDS:
        return [Effect(_FILE_KINDS[part.effect], intent["path"])]
    if part.effect == "delete-tree":
        return [Effect(Kind.DELETE, intent["path"], recursive=paths.is_folder(intent["path"]))]
    if part.effect == "search":
        effects = [Effect(Kind.SEARCH, intent["path"], recursive=True)]
        text = projection.get("glob", "")
        for glob in globs(text) if part.tool_class == "Grep" else [text]:
            if glob and not glob.startswith("!"):
                name = glob.lstrip("/").removeprefix("**/")
                effects.append(Effect(Kind.SEARCH, f"{intent['path']}/**/{name}"))
        return effects
    if part.effect == "fetch":
        url = intent.get("url", "")
        if url.startswith("file:"):
            return [Effect(Kind.READ, paths.absolute("/" + url.removeprefix("file:").lstrip("/")))]
        return [Effect(Kind.FETCH, url)]
    if part.effect == "leave-worktree" and projection.get("discard_changes") == "true":
        return [Effect(Kind.DISCARD, intent["path"])]
    return []


def _effects_of_code(part: Part, paths: Resolver) -> list[Effect]:
    if "command" not in part.intent:
        return []
    code, folder = part.intent["command"], paths.absolute(part.projection.get("workdir", "."))
    if part.effect in _INTERPRETERS:
        code = shlex.join([*_INTERPRETERS[part.effect], code])
    try:
        return effects_of_command(code, paths, folder)
    except Unreadable:
        if part.effect != "typed" or len(code) > _MAX_TYPED:
            raise
    # It may be for any prompt: most often Python's, or a shell's, which runs it line by line.
    effects = effects_of_command(shlex.join([*_INTERPRETERS["python"], code]), paths, folder)
    for line in code.splitlines():
        with contextlib.suppress(Unreadable):
            effects += effects_of_command(line, paths, folder)
    return effects


def effects_of_command(command: str, paths: Resolver, folder: str | None = None) -> list[Effect]:
    # Most calls are not shell commands, and need not wait for the parser to load.
    from sigil_hook_cli.guard.shell.machine import Shell
    from sigil_hook_cli.guard.shell.scope import starting_variables
    from sigil_hook_cli.guard.shell.trace import Trace

    if "\0" in command:
        raise Unreadable("it holds a NUL character")
    trace = Trace(paths, len(command))
    shell = Shell(trace)
    shell.variables = starting_variables(trace, folder or paths.cwd)
    try:
        shell.run_script(command, "")
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    return list(trace.effects)
