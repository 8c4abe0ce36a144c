"""What an operator runs: one click command a module."""

# With their summaries, so that --help imports none of them.
COMMANDS = {
    "install": "Have a host run sigil-hook before every tool call.",
    "uninstall": "Remove what install registered.",
    "doctor": "Check that calls are really judged.",
    "init": "Write the settings and an editable Warrant, or set up Sign.",
    "plugin": "Write a plugin for Claude Code and Cowork.",
    "explain": "Show how a call would be judged, without recording or sending it.",
    "check": "Judge a program's own intent, and print the result as JSON.",
    "undo": "Bring back what a call deleted or overwrote.",
    "log": "Show, verify, replay or prune the record of decisions.",
    "holds": "Approve or deny the calls that wait for you.",
    "warrant": "Work with a Warrant, the policy file.",
    "mcp-proxy": "Run an MCP server, judging its calls and inspecting its results.",
    "manifest": "Print a host's inventory of tools, or check a document against it.",
    "digest": "Print the sigil-canon/1 digest of a JSON value.",
    "resident": "Show or stop the background workers.",
    "attach": "Be the hook as an MCP server that Claude Code keeps running.",
    "completion": "Print the script for shell completion.",
}
# These look at the hook's work, so they use the flags that it is registered with.
FOLLOW_THE_HOOK = ("explain", "log", "holds", "undo", "warrant")
