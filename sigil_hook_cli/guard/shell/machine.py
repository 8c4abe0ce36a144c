"""Follows statements as a shell would, noting effects in place of running anything.

Each statement takes the text on its input and returns the text that it prints, as far as either
is known. That is how `curl | sh` and `find | xargs rm` come to mean something.
"""

import posixpath
from collections.abc import Callable, Sequence

from sigil_hook_cli.guard.effects import DOWNLOAD, UNKNOWN, Kind
from sigil_hook_cli.guard.programs.run import Run
from sigil_hook_cli.guard.programs.table import find_program
from sigil_hook_cli.guard.shell.expand import SPLIT, expand_text, expand_word
from sigil_hook_cli.guard.shell.parse import parse
from sigil_hook_cli.guard.shell.scope import Scope
from sigil_hook_cli.guard.shell.syntax import Assignment, Command, Function, Group, Loop, Statement

_DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")
_POSITIONAL = ("@", "*", *"123456789")


class Shell(Scope):
    def child(self, cwd: str | None = None, args: Sequence[str] | None = None) -> "Shell":
        shell = Shell(self.trace, self)
        if cwd is not None:
            shell.assign("PWD", [self.path(cwd)])
        if args:
            shell.assign("0", args[:1])
            shell.set_arguments(args[1:])
        return shell

    def remote(self, keeps: Callable[[Kind], bool]) -> "Shell":
        shell, outer = self.child(), self.keeps
        shell.keeps = lambda kind: keeps(kind) and (outer is None or outer(kind))
        return shell

    def set_arguments(self, args: Sequence[str]) -> None:
        for name, value in zip(
            _POSITIONAL, [SPLIT.join(args)] * 2 + [*args, *[""] * 9], strict=False
        ):
            self.assign(name, [value])

    def evaluate(self, code: str, stdin: str) -> str:
        """Run text in this shell."""
        if code.strip() == UNKNOWN:
            return UNKNOWN
        self.trace.spend(10 + len(code) // 8)
        return self.run(parse(code, self.trace.deadline), stdin)

    def run_script(self, code: str, stdin: str) -> str:
        """Run text to the shell's end, which is when its traps go off."""
        self.assign("trap", [""])
        output = self.evaluate(code, stdin)
        for handler in filter(None, self.values_of("trap")):
            self.evaluate(handler, "")
        return output

    def run(self, statement: Statement, stdin: str) -> str:
        self.trace.spend(1)
        if isinstance(statement, Command):
            return self._command(statement, stdin)
        if isinstance(statement, Function):
            self.trace.functions[statement.name] = statement.body
            return ""
        if isinstance(statement, Loop):
            return self._loop(statement, stdin)
        return self._group(statement, stdin)

    def execute(self, argv: Sequence[str], stdin: str) -> str:
        if not argv:
            return ""
        self.trace.spend(1 + len(argv) // 4)
        name = posixpath.basename(argv[0])
        if argv[0].startswith(DOWNLOAD):
            self.note(Kind.RUN_DOWNLOAD, "the shell")
        elif argv[0] in self.trace.functions and argv[0] not in self.trace.calling:
            return self._call(argv, stdin)
        self.note(Kind.RUN, name)
        is_made_here = "/" in argv[0] and self.content(argv[0]) != UNKNOWN
        program = find_program("#!" if is_made_here else name)
        output = program(Run(self, name, argv if is_made_here else argv[1:], stdin))
        if output is None:
            return DOWNLOAD if DOWNLOAD in stdin else UNKNOWN
        self.trace.spend(len(output) // 64)
        return output

    def _call(self, argv: Sequence[str], stdin: str) -> str:
        outer = {name: self.values_of(name) for name in _POSITIONAL}
        self.set_arguments(argv[1:])
        self.trace.calling.append(argv[0])
        output = self.run(self.trace.functions[argv[0]], stdin)
        self.trace.calling.pop()
        self.variables |= outer
        return output

    def _loop(self, loop: Loop, stdin: str) -> str:
        outputs = []
        for value in [value for word in loop.words for value in expand_word(word, self, stdin)]:
            self.assign(loop.variable, [value])
            outputs.append(self.run(loop.body, stdin))
        return "".join(outputs)

    def _group(self, group: Group, stdin: str) -> str:
        kind, members = group
        if kind == "sequence":
            return "".join([self.run(member, stdin) for member in members])
        if kind in ("pipeline", "subshell"):
            for member in members:
                stdin = self.child().run(member, stdin)
            return stdin
        if kind != "or":
            return self._branches(members, stdin, may_skip=kind == "choice")
        output = self.run(members[0], stdin)
        fallback = self._branches(members[1:], stdin, may_skip=True)
        return output if output and UNKNOWN not in output else output + fallback

    def _branches(self, members: list[Statement], stdin: str, *, may_skip: bool) -> str:
        """Follow them all. Afterwards a variable may hold what any of them left in it."""
        branches = [self.child() for _ in members]
        outputs = [
            shell.run(member, stdin) for shell, member in zip(branches, members, strict=True)
        ]
        changed = {name for branch in branches for name in branch.variables}
        self.trace.spend(len(changed) * len(branches))
        for name in changed:
            endings = [self, *branches] if may_skip else branches
            self.assign(name, [value for ending in endings for value in ending.values_of(name)])
        return "".join(outputs)

    def _command(self, command: Command, stdin: str) -> str:
        argv = [field for word in command.words for field in expand_word(word, self, stdin)]
        is_declaration = not argv or argv[0] in _DECLARATIONS
        shell = self if is_declaration or not command.assignments else self.child()
        for assignment in command.assignments:
            shell._assign(assignment, stdin)
        folders = shell.values_of("PWD")
        if len(folders) == 1 or argv[:1] in (["cd"], ["pushd"], ["popd"]):
            return shell._redirected(command, argv, stdin)
        shells = [shell.child(folder) for folder in folders[1:]]
        return "".join([each._redirected(command, argv, stdin) for each in [*shells, shell]])

    def _assign(self, assignment: Assignment, stdin: str) -> None:
        name, words, appends = assignment
        if len(words) == 1:
            values = expand_text(words[0], self, stdin)
        else:
            values = [SPLIT.join(each for word in words for each in expand_word(word, self, stdin))]
        if appends:  # to an array or to a string: one cannot tell which
            olds = self.values_of(name)
            self.trace.spend(sum(map(len, olds)) // 64)
            values = [old + SPLIT + value if old else value for old in olds for value in values]
        self.assign(name, values)

    def _redirected(self, command: Command, argv: list[str], stdin: str) -> str:
        files = []
        for operator, descriptor, word in command.redirects:
            if operator == "<<":
                stdin = "\n".join(expand_text(word, self, stdin)).replace(SPLIT, " ")
                continue
            for target in expand_word(word, self, stdin):
                if operator == "<":
                    stdin = self.read(target)
                elif not operator.endswith("&") or not (target.isdecimal() or target == "-"):
                    files.append((target, operator.endswith(">>"), descriptor in ("", "1")))
        if command.body:
            output = self.run(command.body, stdin)
        else:
            output = self.execute(argv, stdin) if argv else stdin * bool(command.redirects)
        for target, appends, is_stdout in files:
            if appends and is_stdout:
                self.append(target, output)
            else:
                self.write(target, output if is_stdout else None)
        return "" if any(is_stdout for _, _, is_stdout in files) else output
