"""A program that asks us itself, through `check`, the Python API or the MCP proxy."""
