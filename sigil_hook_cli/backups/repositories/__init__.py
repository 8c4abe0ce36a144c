"""Saves and restores what is git's: refs, stashes, staged content and worktrees."""
