"""The processes that run the gate for a launcher or a host."""
