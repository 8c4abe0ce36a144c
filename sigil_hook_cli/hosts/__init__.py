"""What is particular to each host: its payload and its deny output."""
