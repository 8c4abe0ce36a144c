"""Python, read with its own `ast`."""
