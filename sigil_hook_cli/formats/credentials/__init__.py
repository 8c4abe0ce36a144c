"""Credentials in text: the table of their shapes, the search for them, and masking."""
