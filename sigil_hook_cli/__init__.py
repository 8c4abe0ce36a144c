"""A guard for coding agents. The launcher imports this on every call, so it stays empty."""

__version__ = "0.1.0"
