"""ELIZA, whose actions a wrapper of ours puts to the hook."""
