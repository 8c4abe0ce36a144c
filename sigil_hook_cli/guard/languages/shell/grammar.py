"""How simple commands are put together, read with tree-sitter's grammar for bash.

That grammar misreads many words, redirects and here-documents, sometimes without an error, and it
knows nothing of zsh. So it is given a skeleton of the text, with only the reserved words and the
operators, in which a `c` stands for each thing that has been read already.
"""

import functools
from typing import Any, NamedTuple

import tree_sitter
import tree_sitter_bash
from tree_sitter import Node

from sigil_hook_cli.guard.languages.shell.simple_commands import NOT_VALID
from sigil_hook_cli.guard.languages.shell.syntax import (
    NOTHING,
    Arm,
    Case,
    Chain,
    For,
    Function,
    If,
    Negation,
    Pipeline,
    Redirect,
    Redirected,
    Series,
    Statement,
    Subshell,
    While,
)
from sigil_hook_cli.guard.model.budget import Budget, Unreadable

_BASH = tree_sitter.Language(tree_sitter_bash.language())
_CHUNK_BYTES = 4096
_SHORT_BYTES = 256


@functools.lru_cache(maxsize=256)  # most commands have one of a few skeletons
def _parse_short(source: bytes) -> Node:
    return tree_sitter.Parser(_BASH).parse(source).root_node


class Counting(NamedTuple):
    """The head of `for (( start; condition; step ))`."""

    start: Statement
    condition: Statement
    step: Statement


class Skeleton:
    """The skeleton of one list of commands. What it leaves out is kept by its offset."""

    def __init__(self) -> None:
        self._tokens: list[str] = []
        self._size = 0
        self._meanings: dict[int, Any] = {}
        self._negated: set[int] = set()
        self._detached: set[int] = set()
        self._redirects: dict[int, list[Redirect]] = {}

    def add(self, token: str, meaning: object = None) -> None:
        if meaning is not None:
            self._meanings[self._size] = meaning
        self._tokens.append(token)
        self._size += len(token) + 1

    def negate_next(self) -> None:
        self._negated ^= {self._size}

    def detach_next(self) -> None:
        self._detached.add(self._size)

    def redirect_last(self, redirects: list[Redirect]) -> None:
        if redirects:
            self._redirects[self._size - 1] = redirects

    def statement(self, budget: Budget) -> Statement:
        """Return what the skeleton stands for. Raises Unreadable."""
        if self._tokens in (["c"], ["c", ";"]) and not self._negated | self._detached:
            only: Statement = self._meanings[0]
            return only
        source = " ".join(self._tokens).encode()

        def read(offset: int, _point: object) -> bytes:
            # In pieces, so that other threads get a turn and a slow parse can be ended.
            return b"" if budget.is_out_of_time() else source[offset : offset + _CHUNK_BYTES]

        if len(source) <= _SHORT_BYTES:
            root = _parse_short(source)
        else:
            root = tree_sitter.Parser(_BASH).parse(read).root_node
            budget.check_time()
        if root.has_error:
            raise Unreadable(NOT_VALID)
        return self._series(root.children)

    def _series(self, nodes: list[Node]) -> Statement:
        members: list[Statement] = []
        for node in nodes:
            if node.is_named:
                members.append(self._chain(node))
            elif node.type == "&":
                members[-1] = Subshell(members[-1], is_background=True)
        return members[0] if len(members) == 1 else Series(members)

    def _chain(self, node: Node) -> Statement:
        """Read pipelines joined by `&&` and `||`. Their tree is as deep as they are long."""
        pipelines: list[tuple[str, list[Node]]] = [("", [])]
        waiting = [node]
        while waiting:
            part = waiting.pop()
            kind = part.type
            if kind in ("list", "pipeline"):
                waiting += part.children[::-1]
            elif kind in ("&&", "||"):
                pipelines.append((kind, []))
            elif kind != "|":
                pipelines[-1][1].append(part)
        (_, first), *rest = [(operator, self._pipeline(stages)) for operator, stages in pipelines]
        return Chain(first, rest) if rest else first

    def _pipeline(self, nodes: list[Node]) -> Statement:
        stages = [self._stage(node) for node in nodes]
        pipeline = stages[0] if len(stages) == 1 else Pipeline(stages)
        if nodes[0].start_byte in self._detached:
            return Subshell(pipeline, is_background=True)
        return Negation(pipeline) if nodes[0].start_byte in self._negated else pipeline

    def _stage(self, node: Node) -> Statement:
        if node.type == "command" and node.end_byte == node.start_byte + 1:
            command: Statement = self._meanings[node.start_byte]
            return command
        if node.type == "function_definition":
            return Function(self._meanings[node.start_byte], self._stage(node.children[-1]))
        body, redirects = self._compound(node), self._redirects.get(node.end_byte)
        return Redirected(body, redirects) if redirects else body

    def _compound(self, node: Node) -> Statement:
        children = node.children
        match node.type:
            case "compound_statement" | "do_group" | "else_clause":
                return self._series(children)
            case "subshell":
                return Subshell(self._series(children))
            case "if_statement":
                return self._if(children)
            case "case_statement":
                arms = [
                    self._arm(child.children) for child in children if child.type == "case_item"
                ]
                return Case(self._meanings[children[1].start_byte], arms)
            case "while_statement":
                condition = self._series(children[:-1])
                is_until = children[0].type == "until"
                return While(
                    Negation(condition) if is_until else condition, self._compound(children[-1])
                )
            case "for_statement":
                return self._for(
                    self._meanings[children[1].start_byte], self._compound(children[-1])
                )
        raise Unreadable(NOT_VALID)

    def _if(self, children: list[Node]) -> If:
        later = [child for child in children if child.type in ("elif_clause", "else_clause")]
        first = children[: children.index(later[0])] if later else children
        otherwise = (
            self._compound(later.pop()) if later and later[-1].type == "else_clause" else None
        )
        clauses = []
        for nodes in [first, *(clause.children for clause in later)]:
            then = next(at for at, node in enumerate(nodes) if node.type == "then")
            clauses.append((self._series(nodes[:then]), self._series(nodes[then:])))
        return If(clauses, otherwise)

    def _arm(self, children: list[Node]) -> Arm:
        last = children[-1]
        ending = self._meanings[last.start_byte] if last.type == ";;" else ";;"
        return Arm(self._meanings[children[0].start_byte], self._series(children[2:]), ending)

    def _for(self, head: For | Counting, body: Statement) -> Statement:
        if isinstance(head, For):
            return head._replace(body=body)
        step = None if head.step is NOTHING else head.step
        return Series([head.start, While(head.condition, body, step)])
