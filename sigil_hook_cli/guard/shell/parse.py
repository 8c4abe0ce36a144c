"""From tree-sitter's statements to ours. A form that is not known keeps the commands inside it."""

from collections.abc import Iterator

from tree_sitter import Node

from sigil_hook_cli.guard.shell.repair import BACKQUOTE, repair
from sigil_hook_cli.guard.shell.syntax import (
    Command,
    Function,
    Group,
    Loop,
    Statement,
    Variable,
    Word,
)
from sigil_hook_cli.guard.shell.tree import parse_tree
from sigil_hook_cli.guard.shell.words import WordReader

_CHAINS = ("list", "pipeline", "redirected_statement", "negated_command")
_COMMANDS = (
    "command",
    "declaration_command",
    "unset_command",
    "variable_assignment",
    "variable_assignments",
)
_SEQUENCES = ("program", "do_group", "compound_statement", "elif_clause", "else_clause")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_BLOCKS = ("if_statement", "for_statement", "while_statement", "case_statement", "subshell")
_STATEMENTS = frozenset((*_CHAINS, *_COMMANDS, *_SEQUENCES, *_BLOCKS, "function_definition"))


def parse(text: str, deadline: float) -> Statement:
    reader = _Reader(text, deadline)
    return reader.statement(reader.root)


class _Reader(WordReader):
    def __init__(self, text: str, deadline: float, *, as_heredoc: bool = False) -> None:
        repaired, self.lifted = repair(text, as_heredoc=as_heredoc)
        self.root, self.source = parse_tree(repaired, deadline)
        self._deadline = deadline

    def heredoc(self, text: str) -> Word:
        reader = _Reader(text, self._deadline, as_heredoc=True)
        string = reader.root.children[0].children[0]
        return tuple(reader.pieces(string, quoted=True))

    def body(self, node: Node) -> Statement:
        first = node.named_child(0) if node.named_child_count else None
        if first and self.source.startswith(BACKQUOTE.encode(), first.start_byte):
            return parse(self.lifted[int(self.text(first)[1:])].text, self._deadline)
        if node.type not in _SUBSTITUTIONS:
            return Group("sequence", list(self._inner(node)))
        return self._sequence(node.named_children)

    def statement(self, node: Node) -> Statement:
        kind = node.type
        if kind in _COMMANDS or kind == "file_redirect":
            return self.command(node)
        if kind in _CHAINS:
            return self._chain(node)
        if kind in _SEQUENCES or kind == "case_item":
            return self._sequence(node.named_children)
        if kind == "subshell":
            return Group("subshell", [self._sequence(node.named_children)])
        if kind == "if_statement":
            return self._conditional(node)
        if kind == "case_statement":
            subject, *items = map(self.statement, node.named_children)
            return Group("sequence", [subject, Group("choice", items)])
        if kind == "while_statement":
            return Group("choice", [self._sequence(node.named_children)])
        if kind == "for_statement":
            variable, *values, body = node.named_children
            words = self.words(values) or [(Variable("@", quoted=True),)]
            return Loop(self.text(variable), words, self.statement(body))
        if kind == "function_definition":
            name, *rest = node.named_children
            return Function(self.text(name), self._sequence(rest))
        if kind in _SUBSTITUTIONS:
            return Group("subshell", [self.body(node)])
        return Group("sequence", list(self._inner(node)))

    def _sequence(self, nodes: list[Node]) -> Statement:
        members = [self.statement(node) for node in nodes]
        return members[0] if len(members) == 1 else Group("sequence", members)

    def _inner(self, node: Node) -> Iterator[Statement]:
        nodes = node.named_children[::-1]
        while nodes:
            inner = nodes.pop()
            is_arithmetic = inner.type.startswith("variable_assignment")
            if inner.type in _SUBSTITUTIONS or (inner.type in _STATEMENTS and not is_arithmetic):
                yield self.statement(inner)
            else:
                nodes += inner.named_children[::-1]

    def _conditional(self, node: Node) -> Statement:
        children = node.children
        then = next(at for at, child in enumerate(children) if child.type == "then")
        rest = [child for child in children[then:] if child.is_named]
        others = [child for child in rest if child.type in ("elif_clause", "else_clause")]
        first = self._sequence(rest[: len(rest) - len(others)])
        condition = self._sequence([child for child in children[:then] if child.is_named])
        kind = "either" if others and others[-1].type == "else_clause" else "choice"
        return Group("sequence", [condition, Group(kind, [first, *map(self.statement, others)])])

    def _chain(self, node: Node) -> Statement:
        """The grammar hangs a redirect on all of `a && b`, so take it flat and group it anew."""
        pipelines: list[list[Command]] = []
        joins: list[str] = []
        join, nodes = "&&", [node]
        while nodes:
            part = nodes.pop()
            if part.type in _CHAINS:
                nodes += part.children[::-1]
            elif not part.is_named:
                join = join if part.type == "!" else part.type
            elif not join:
                self.add_parts(pipelines[-1][-1], [part])
            else:
                if join in ("&&", "||"):
                    pipelines.append([])
                    joins.append(join)
                stage = self.statement(part)
                if not isinstance(stage, Command):
                    stage = Command([], [], [], stage)
                pipelines[-1].append(stage)
                join = ""
        alternatives: list[list[Statement]] = []
        for join, stages in zip(joins, pipelines, strict=True):
            pipeline = stages[0] if len(stages) == 1 else Group("pipeline", list(stages))
            if join == "||":
                alternatives[-1].append(pipeline)
            else:
                alternatives.append([pipeline])
        members = [each[0] if len(each) == 1 else Group("or", each) for each in alternatives]
        return Group("sequence", members)
