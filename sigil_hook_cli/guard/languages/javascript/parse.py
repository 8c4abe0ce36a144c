"""Parsing JavaScript and TypeScript. Each grammar is loaded only when some code needs it."""

import importlib
from collections.abc import Sequence
from functools import cache

import tree_sitter

from sigil_hook_cli.guard.model.budget import Budget

Grammar = tuple[str, str]  # a module, and its function
_PLAIN = ("tree_sitter_javascript", "language")
_TYPED = ("tree_sitter_typescript", "language_typescript")
_TYPED_WITH_MARKUP = ("tree_sitter_typescript", "language_tsx")
JAVASCRIPT = (_PLAIN, _TYPED)  # several interpreters take types in any code
TYPESCRIPT = (_TYPED, _TYPED_WITH_MARKUP)
_CHUNK_BYTES = 4096


def parse(code: str, grammars: Sequence[Grammar], budget: Budget) -> tree_sitter.Node:
    """Return the tree of the first grammar that finds no error, or else that of the first."""
    source = code.encode("utf-8", "replace")
    roots = []
    for grammar in grammars:
        roots.append(_root(source, grammar, budget))
        if not roots[-1].has_error:
            return roots[-1]
    return roots[0]


def _root(source: bytes, grammar: Grammar, budget: Budget) -> tree_sitter.Node:
    def read(offset: int, _point: object) -> bytes:
        # In pieces, so that other threads get a turn and a slow parse can be ended.
        return b"" if budget.is_out_of_time() else source[offset : offset + _CHUNK_BYTES]

    parser = tree_sitter.Parser(_language(grammar))
    root = (parser.parse(source) if len(source) <= _CHUNK_BYTES else parser.parse(read)).root_node
    budget.check_time()
    return root


@cache
def _language(grammar: Grammar) -> tree_sitter.Language:
    module, function = grammar
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())
