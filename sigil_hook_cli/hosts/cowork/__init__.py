"""Cowork. It runs Claude Code, whose folder has the plugin and protection for both."""
