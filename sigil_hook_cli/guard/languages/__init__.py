"""Readers, which turn code into effects. Each language has one, and a row in `known.py`."""
