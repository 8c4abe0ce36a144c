"""JavaScript and TypeScript, read with tree-sitter's grammars."""
