"""Decides whether an MCP tool's result may be disclosed (Policy 2.2 and 2.3). A failure blocks.

Only `proxy/` does I/O, and no error text ever holds a byte of the result.
"""
