"""Actions and MCP tools, as hosts and people spell them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from sigil_hook_cli.calls.mcp import host_spelling
from sigil_hook_cli.formats import wildcards
from sigil_hook_cli.formats.as_written import bare
from sigil_hook_cli.warrant.readers import with_braces_joined

# For each action, the hosts' tools that have it and its other names, as `_letters` gives them.
_SPELLINGS = {
    "bash": "bash shell sh exec terminal command commands",
    "file_write": "filewrite write edit multiedit notebookedit applypatch patch writefile fileedit",
    "file_read": "fileread read readfile glob grep",
    "web_fetch": "webfetch fetch websearch",
    "http": "http https",
    "agent_spawn": "agentspawn agent task spawnagent delegatetask sessionsspawn",
    "email.send": "emailsend sendemail email",
    "wallet.transfer": "wallettransfer",
    "contract.call": "contractcall",
    "mcp.*": "mcp",
    "*": "true yes all always",
}
_ACTIONS = {word: action for action, words in _SPELLINGS.items() for word in words.split()}
USUAL_ACTIONS = tuple(action for action in _SPELLINGS if "*" not in action)
_SEPARATORS = ("__", ".", "/", ":")
_CACHED = 16_384


def action_entry(
    entries: Iterable[str], action: str, tool: Sequence[str] | None = None
) -> str | None:
    """Return the first entry that means this action, or this MCP server and tool."""
    for entry in entries:
        if wildcards.matches(action_meant(entry), action.lower()):
            return entry
        if wildcards.matches(_cleaned(entry), action.lower()):
            return entry
        # `write*` is about actions, and `edit` about the host's own tool.
        is_for_tools = "*" not in entry or "." in entry or "mcp" in entry.lower()
        if tool and is_for_tools and not _is_an_action(entry) and tool_entry([entry], *tool):
            return entry
    return None


@lru_cache(maxsize=_CACHED)
def action_meant(entry: str) -> str:
    """Return the action, or the glob on actions, that an entry names."""
    name = _cleaned(entry).removesuffix("(*)")
    if name.endswith(".*") and name[:-2] in ("file", "web", "agent"):
        return f"{name[:-2]}[._]*"
    return _ACTIONS.get(_letters(name.removesuffix(".*") if name == "bash.*" else name), name)


def tool_entry(
    entries: Sequence[str], server: str, tool: str, *, may_name_server: bool = True
) -> str | None:
    """Return the first entry that means this MCP tool. A bare name may be its server's."""
    server, tool = _folded(server.removeprefix("mcp__")), _folded(tool)
    for entry in with_braces_joined(entries):
        for servers, tools in tools_meant(entry):
            if wildcards.matches(servers, server) and wildcards.matches(tools, tool):
                return entry
        name = _folded(_cleaned(entry))
        if name == f"mcp_{server}_{tool}" or (may_name_server and name == server):
            return entry
    return None


@lru_cache(maxsize=_CACHED)
def tools_meant(entry: str) -> list[tuple[str, str]]:
    """Return each server and tool, as globs, that an entry may name. Either may hold a dot."""
    pairs = []
    for name in wildcards.alternatives(_cleaned(entry).removesuffix("()").removesuffix("(*)")):
        if _ACTIONS.get(name) == "*" or name in ("mcp*", "mcp_*", ".*"):
            return [("*", "*")]
        name = name.replace("_.*", "_*")
        start = next((f"mcp{mark}" for mark in _SEPARATORS if name.startswith(f"mcp{mark}")), "")
        name = name.removeprefix(start)
        if not name.endswith(".*"):  # or `db.*` would take in a server or tool called db_two
            pairs.append((name, "*") if start else ("*", name))
        for mark in filter(name.__contains__, _SEPARATORS):
            pairs += (name.partition(mark)[::2], name.rpartition(mark)[::2])
    return [(_folded_glob(server), _folded_glob(tool)) for server, tool in dict.fromkeys(pairs)]


def _is_an_action(entry: str) -> bool:
    return action_meant(entry) in USUAL_ACTIONS


@lru_cache(maxsize=_CACHED)
def _cleaned(entry: str) -> str:
    return bare(entry).lower().replace("\\", "").lstrip("^").rstrip("$.")


def _letters(name: str) -> str:
    return "".join(char for char in name if char not in "._- ")


def _folded(name: str) -> str:
    """Spell a name so that every host's spelling of it is the same."""
    return host_spelling(name).lower().replace("-", "_") if name.isascii() else name.lower()


def _folded_glob(glob: str) -> str:
    if "[" in glob or not glob.isascii():
        return glob
    return "".join(char if char in "*?" else _folded(char) for char in glob)
