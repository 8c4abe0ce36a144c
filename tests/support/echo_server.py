"""The least that is a stdio MCP server: `echo` gives back its arguments, and `read` a file."""

import json
import sys
from pathlib import Path

TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("echo", "read")]


def answer(method, params):
    if method == "initialize":
        about = {"serverInfo": {"name": "echo", "version": "1"}, "capabilities": {"tools": {}}}
        return {"protocolVersion": params["protocolVersion"], **about}
    if method == "tools/call":
        arguments = params.get("arguments", {})
        is_read = params["name"] == "read"
        text = Path(arguments["path"]).read_text() if is_read else json.dumps(arguments)
        return {"content": [{"type": "text", "text": text}]}
    return {"tools": TOOLS} if method == "tools/list" else {}


for line in sys.stdin.buffer:
    message = json.loads(line)
    if "id" in message:
        result = answer(message["method"], message.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
