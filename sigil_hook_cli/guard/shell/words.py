"""From tree-sitter's words, redirects and simple commands to ours."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator

from tree_sitter import Node

from sigil_hook_cli.guard.effects import Unreadable
from sigil_hook_cli.guard.shell.repair import HERE_STRING, HEREDOC, Lifted
from sigil_hook_cli.guard.shell.syntax import (
    Assignment,
    Command,
    Redirect,
    Statement,
    Substitution,
    Text,
    Variable,
    Word,
)

_EXPANSION = re.compile(r"\$\{([#!]?)(\w+|[@*#?$!-])(\[[^\]]*\])?(:?[-=+?]|%%?|##?|//?|.?)")
_OPENERS = {"command_substitution": "$(", "arithmetic_expansion": "$(("}
_NESTED = ("concatenation", "command_name", "translated_string")
_LITERAL = ("string_content", "word", "number", "variable_name", "regex", "brace_expression")


class WordReader(ABC):
    source: bytes
    lifted: list[Lifted]

    @abstractmethod
    def body(self, node: Node) -> Statement:
        """The commands inside a substitution, or anywhere below another node."""

    @abstractmethod
    def heredoc(self, text: str) -> Word:
        """The body of a here-document that expands."""

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def command(self, node: Node) -> Command:
        command = Command([], [], [])
        is_whole = node.type in ("variable_assignment", "file_redirect")
        self.add_parts(command, [node] if is_whole else node.children)
        return command

    def add_parts(self, command: Command, nodes: list[Node]) -> None:
        arguments: list[Node] = []
        for node in nodes:
            kind = node.type
            if kind == "variable_assignment":
                command.assignments.append(self._assignment(node))
            elif kind == "file_redirect":
                command.words.extend(self.words(arguments))
                arguments.clear()
                self._add_redirect(command, node)
            elif kind in ("subshell", "heredoc_redirect", "herestring_redirect"):
                raise Unreadable("it is not valid shell syntax")
            else:
                arguments.append(node)
        command.words.extend(self.words(arguments))

    def words(self, nodes: list[Node]) -> list[Word]:
        """Nodes that touch are one word, though the grammar sometimes parts them."""
        words: list[Word] = []
        end = -1
        for node in nodes:
            pieces = tuple(self.pieces(node, quoted=False))
            if node.start_byte == end:
                words[-1] += pieces
            else:
                words.append(pieces)
            end = node.end_byte
        return words

    def pieces(self, node: Node, *, quoted: bool) -> Iterator[Text | Variable | Substitution]:
        kind = node.type
        if kind in _LITERAL or not node.is_named:
            yield Text(self.text(node), quoted)
        elif kind in _NESTED:
            for child in node.children:
                yield from self.pieces(child, quoted=quoted)
        elif kind == "raw_string":
            yield Text(self.text(node)[1:-1], True)
        elif kind == "ansi_c_string":
            yield Text(unescape(self.text(node)[2:-1]), True)
        elif kind == "string":
            yield from self._string(node)
        elif kind == "simple_expansion":
            yield Variable(self.text(node).strip().removeprefix("$"), quoted)
        elif kind == "expansion":
            yield self._expansion(node, quoted)
        elif kind == "process_substitution":
            yield Substitution(node.children[0].type, self.body(node), quoted)
        elif node.child_count:
            yield Substitution(_OPENERS.get(kind, "$(("), self.body(node), quoted)
        else:
            yield Text(self.text(node), quoted)

    def _string(self, node: Node) -> Iterator[Text | Variable | Substitution]:
        """By offsets, as the grammar drops some of the blanks between a string's parts."""
        at = node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                yield self._quoted_text(at, self.source.index(b"$", child.start_byte))
                yield from self.pieces(child, quoted=True)
                at = child.end_byte
        yield self._quoted_text(at, node.end_byte - 1)

    def _quoted_text(self, start: int, end: int) -> Text:
        text = self.source[start:end].decode(errors="replace")
        return Text(re.sub(r'\\([$`"\\])', r"\1", text) if "\\" in text else text, True)

    def _expansion(self, node: Node, quoted: bool) -> Variable | Substitution:
        start = self.source.index(b"$", node.start_byte)
        head = _EXPANSION.match(self.source[start : start + 200].decode(errors="replace"))
        if head is None or head[1] == "#" or "$(" in head[0]:
            return Substitution("$((", self.body(node), quoted)
        after = start + len(head[0].encode())
        rest = [child for child in node.children[:-1] if child.start_byte >= after]
        argument = tuple(piece for child in rest for piece in self.pieces(child, quoted=quoted))
        return Variable(head[1] + head[2], quoted, head[4].strip("}"), argument)

    def _assignment(self, node: Node) -> Assignment:
        target, operator, *values = node.children
        if values and values[0].type == "array":
            values = values[0].named_children
        words = self.words(values)
        if target.type == "subscript":
            words.append((Substitution("$((", self.body(target), True),))
        appends = operator.type == "+=" or target.type == "subscript"
        return Assignment(self.text(target).partition("[")[0], words, appends)

    def _add_redirect(self, command: Command, node: Node) -> None:
        children = node.children
        descriptor = self.text(children[0]) if children[0].type == "file_descriptor" else ""
        operator, *rest = children[1:] if descriptor else children
        words = self.words(rest)
        if operator.type.endswith("-") or not words:  # it closes a descriptor
            command.words.extend(words)
            return
        # The grammar takes the arguments after a redirect for more targets.
        target, *arguments = words
        command.words.extend(arguments)
        first = target[0].text if isinstance(target[0], Text) else ""
        if first.startswith(HEREDOC):
            text, expands = self.lifted[int(first[1:])]
            is_plain = not expands or not re.search(r"[$`\\]", text)
            target = (Text(text, True),) if is_plain else self.heredoc(text)
        elif first.startswith(HERE_STRING):
            target = (Text(first[1:], True), *target[1:], Text("\n", True))
        in_place = first.startswith((HEREDOC, HERE_STRING))
        command.redirects.append(Redirect("<<" if in_place else operator.type, descriptor, target))


def unescape(text: str) -> str:
    """Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

    def decode(escape: re.Match[str]) -> str:
        return codecs.decode(escape[0], "unicode_escape")

    return re.sub(
        r"""\\(?:[abfnrtv\\'"]|[0-3]?[0-7]{1,2}|x[\da-fA-F]{2}|u[\da-fA-F]{4})""", decode, text
    )
