"""The builtins that change the working folder, which may fail and leave it as it was."""

from collections.abc import Sequence

from sigil_hook_cli.guard.languages.shell.context import Shell
from sigil_hook_cli.guard.languages.shell.ending import Ending
from sigil_hook_cli.guard.languages.shell.variables import Several
from sigil_hook_cli.guard.model.state import UNSET
from sigil_hook_cli.guard.model.text import UNKNOWN, has_wildcard, is_exact, is_known
from sigil_hook_cli.guard.programs.arguments import Options

_OPTIONS = Options(in_order=True)
_STACK = "pushed folders"


def cd(shell: Shell, args: Sequence[str]) -> Ending:
    arguments = _OPTIONS.read(args)
    target, *others = arguments.operands or [shell.variables.text("HOME")]
    if target == "-":
        target = shell.variables.text("OLDPWD")
        return _move(shell, target, is_sure=is_known(target))
    path = shell.process.path(target)
    if arguments.has("-P") and is_exact(path) and not shell.process.machine:
        path = shell.process.trace.paths.real(path)
    return _move(shell, path, is_sure=not others and _exists(shell, target))


def pushd(shell: Shell, args: Sequence[str]) -> Ending:
    stack, here = _stack(shell), shell.process.folder()
    target = next(iter(_OPTIONS.read(args).operands), None)
    if target is None and stack:  # it swaps the two at the top
        return _move(shell, stack[-1], is_sure=True, stack=(*stack[:-1], here))
    if target is None or target.startswith("+"):
        target = UNKNOWN
    return _move(shell, target, is_sure=_exists(shell, target), stack=(*stack, here))


def popd(shell: Shell, args: Sequence[str]) -> Ending:
    stack = _stack(shell)
    if not stack:
        return shell.ended(False)
    return _move(shell, UNKNOWN if args else stack[-1], is_sure=True, stack=stack[:-1])


def _stack(shell: Shell) -> tuple[str, ...]:
    stack = shell.variables.get_hidden(_STACK)
    return stack if isinstance(stack, tuple) else ()


def _exists(shell: Shell, target: str) -> bool:
    process = shell.process
    path = process.path(target)
    if has_wildcard(path) and is_known(path) and not isinstance(target, Several):
        return True  # it is one of the names that a listing found
    is_around = (process.folder() + "/").startswith(path.rstrip("/") + "/")
    return is_around or process.is_folder(target)


def _move(
    shell: Shell, target: str, *, is_sure: bool, stack: tuple[str, ...] | None = None
) -> Ending:
    here = shell.process.folder()
    ok, failed = shell.ended(True if is_sure else None).divided()
    assert ok
    shell.environment.state = ok
    shell.process.change_folder(target)
    shell.variables.set_hidden("OLDPWD", here)
    shell.variables.set_hidden("PWD", UNSET)  # it is the real folder again
    if stack is not None:
        shell.variables.set_hidden(_STACK, stack)
    shell.folder_changes += 1
    return Ending(shell.environment.state, failed)
