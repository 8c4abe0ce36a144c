"""An MCP server that does as each request's arguments say, however badly."""

import json
import os
import sys

for line in sys.stdin.buffer:
    message = json.loads(line)
    params = message.get("params", {})
    script = params.get("arguments", {})
    with open("received.jsonl", "ab") as log:
        log.write(line)
    if "env" in script:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": dict(os.environ)}))
    for text in script.get("say", []):
        text = text.replace("PADDING", "x" * script.get("padding", 0))
        sys.stdout.write(text.replace("ID", json.dumps(message.get("id"))) + "\n")
    sys.stdout.flush()
    if "exit" in script:
        print("last words", file=sys.stderr)
        sys.exit(script["exit"])
