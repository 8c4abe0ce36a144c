"""What a class of tools does, as a manifest's `effect` names it."""

from enum import StrEnum


class ToolEffect(StrEnum):
    """Tells projection and the guard how to read a call. Ledger entries store these values."""

    # Text that is run
    SHELL = "shell"
    POWERSHELL = "powershell"
    PYTHON = "python"
    JAVASCRIPT = "javascript"
    TYPED = "typed"  # keys for a running program, which may be a shell
    # Files
    READ = "read"
    LIST = "list"
    SEARCH = "search"
    WRITE = "write"
    DELETE = "delete"
    DELETE_TREE = "delete-tree"
    PATCH = "patch"  # projection splits it into writes and deletions
    LEAVE_WORKTREE = "leave-worktree"
    # The outside world
    FETCH = "fetch"
    EMAIL = "email"
    EVM = "evm"
    MCP = "mcp"
    MCP_RESOURCE = "mcp-resource"
    OTHER = "other"  # only the authority judges it
