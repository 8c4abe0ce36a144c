"""Asking Sigil Sign, and verifying what it answers."""
