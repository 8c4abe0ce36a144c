"""Following a command with its input and output redirected."""

from collections.abc import Callable, Sequence

from sigil_hook_cli.guard.languages.shell.context import Shell
from sigil_hook_cli.guard.languages.shell.ending import Ending
from sigil_hook_cli.guard.languages.shell.expand import Expander
from sigil_hook_cli.guard.languages.shell.streams import Input, Output
from sigil_hook_cli.guard.languages.shell.syntax import Redirect, Substitution
from sigil_hook_cli.guard.model.text import UNKNOWN, Rough

_OWN_OUTPUT = ("1", "/dev/stdout", "/dev/fd/1")


class Redirection:
    """The redirects of one command. Making it opens their files, and notes those effects."""

    def __init__(self, shell: Shell, redirects: Sequence[Redirect]) -> None:
        self._shell = shell
        self._input = shell.input
        self._is_diverted = False  # the output no longer goes where the shell's does
        self._files: list[tuple[str, bool]] = []  # that get the output, and whether it is appended
        self._readers: list[Substitution] = []  # `> >(command)`
        self.more_arguments: list[str] = []
        expander = Expander(shell)
        for redirect in redirects:
            if redirect.operator.startswith("<<"):
                text = expander.text(redirect.target) + "\n" * (redirect.operator == "<<<")
                self._set_input(redirect, text or "\n")
            elif reader := _process_behind(redirect):
                self._readers.append(reader)
            else:
                for target in expander.arguments([redirect.target]):
                    self._open(redirect, target)

    def around(self, action: Callable[[], Ending]) -> Ending:
        """Follow `action` with these redirects. It may fail for a file that cannot be opened."""
        shell = self._shell
        outer = shell.input, shell.output
        output = Output(shell.environment) if self._files or self._readers else None
        shell.input = self._input
        shell.output = output if self._is_diverted or output else shell.output
        start = shell.environment.state
        try:
            ending = action()
            shell.environment.state = start
            for path, appends in self._files if output else ():
                shell.process.remember(path, output.everything() if output else "", appends=appends)
            for reader in self._readers:
                shell.input, shell.output = Input(output.everything() if output else ""), None
                shell.subshell(lambda body=reader.body: shell.run(body))  # type: ignore[misc]
                shell.environment.state = start
        finally:
            shell.input, shell.output = outer
        return ending

    def _set_input(self, redirect: Redirect, text: str) -> None:
        if redirect.descriptor in ("", "0"):
            self._input = Input(text)

    def _open(self, redirect: Redirect, target: str) -> None:
        operator, process = redirect.operator, self._shell.process
        is_descriptor = operator.endswith("&") and (target.rstrip("-").isdecimal() or target == "-")
        if operator.startswith("<"):
            content = UNKNOWN if is_descriptor or target == "/dev/stdin" else process.read(target)
            is_piped = target.startswith("/dev/fd/")  # nothing else can have changed it
            self._set_input(redirect, content if is_piped else Rough(content))
            if operator == "<>":
                process.write(target)
            return
        if operator.endswith("!") and not self._shell.as_zsh():  # to bash, the file is named "!"
            self.more_arguments.append(target)
            target = "!"
        is_stdout = redirect.descriptor in ("", "1")
        self._is_diverted |= is_stdout and target not in _OWN_OUTPUT
        if not is_descriptor:
            process.write(target)
            if is_stdout and target not in (*_OWN_OUTPUT, "/dev/null"):
                self._files.append((process.path(target), ">>" in operator))


def _process_behind(redirect: Redirect) -> Substitution | None:
    target = redirect.target
    only = target[0] if not isinstance(target, str) and len(target) == 1 else None
    is_output = isinstance(only, Substitution) and only.opener == ">("
    return only if is_output and isinstance(only, Substitution) else None
