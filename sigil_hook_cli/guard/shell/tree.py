"""tree-sitter's tree for repaired text, free of errors and of commands lost to a line break."""

import itertools
import time
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from sigil_hook_cli.guard.effects import Unreadable, keep_to

_BASH = Language(tree_sitter_bash.language())
_MAX_ROUNDS = 6
_CHUNK_BYTES = 4096
# No line break can lie between the parts of these.
_ONE_LINE = frozenset(
    ("command", "declaration_command", "unset_command", "file_redirect", "redirected_statement")
)


def parse_tree(text: str, deadline: float) -> tuple[Node, bytes]:
    """The root, and the bytes that its offsets point into."""
    source = text.encode(errors="replace")
    for _ in range(_MAX_ROUNDS):
        root = _parse(source, deadline)
        # After a pipeline of three stages, later lines can become arguments of the last one.
        swallowed = list(_swallowed_breaks(root, source))
        if not swallowed:
            if root.has_error:
                raise Unreadable("it is not valid shell syntax, or a form too rare to be read")
            return root, source
        mended = bytearray(source)
        for offset in swallowed:
            mended[offset] = ord(";")
        source = bytes(mended)
    raise Unreadable("its lines could not be told apart")


def _parse(source: bytes, deadline: float) -> Node:
    if len(source) <= _CHUNK_BYTES:
        return Parser(_BASH).parse(source).root_node

    def read(offset: int, _point: object) -> bytes:
        # In pieces, so that other threads get a turn and a slow parse can be ended.
        if time.monotonic() > deadline:
            return b""
        end = offset + _CHUNK_BYTES
        while end < len(source) and source[end] & 0xC0 == 0x80:  # never inside a character
            end += 1
        return source[offset:end]

    root = Parser(_BASH).parse(read).root_node
    keep_to(deadline)
    return root


def _swallowed_breaks(root: Node, source: bytes) -> Iterator[int]:
    nodes = [root] if b"\n" in source else []
    while nodes:
        node = nodes.pop()
        children = node.children
        nodes += [child for child in children if child.start_point[0] != child.end_point[0]]
        if node.type in _ONE_LINE:
            for left, right in itertools.pairwise(children):
                # The grammar may also count the break as the start of the next word.
                offset = source.find(b"\n", left.end_byte, right.start_byte + 1)
                if offset >= 0:
                    yield offset
