"""The two authorities, each put to a whole call."""
