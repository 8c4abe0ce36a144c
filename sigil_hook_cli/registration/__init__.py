"""Putting the hook into a host's settings, finding it there, and taking it out again."""
