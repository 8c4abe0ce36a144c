"""What is particular to each host: its payload, its deny output and its registration."""
