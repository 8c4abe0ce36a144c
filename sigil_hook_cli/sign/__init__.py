"""Sigil Sign as the authority: asking it, and verifying what it answers."""
