"""A client that speaks to `mcp-proxy` line by line."""

import json
import sys

from tests.support.user import ROOT

SCRIPTED = [sys.executable, str(ROOT / "tests/support/scripted_server.py")]


def answer(result, key="result"):
    """A line for the scripted server to say, spaced as no encoder of ours would."""
    return f'{{"jsonrpc": "2.0",  "id": ID, "{key}": {json.dumps(result)}}}'


class Client:
    def __init__(self, user, *flags, server=SCRIPTED, **options):
        self.user, self.last_id = user, 0
        self.process = user.start("mcp-proxy", "--server-id=demo", *flags, "--", *server, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.rest, self.stderr = self.process.communicate(timeout=30)

    def send(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def request(self, tool, arguments, **params):
        self.last_id += 1
        params |= {"name": tool, "arguments": arguments}
        return {"jsonrpc": "2.0", "id": self.last_id, "method": "tools/call", "params": params}

    def line(self):
        return self.process.stdout.readline().decode()

    def call(self, tool, *say, **script):
        self.send(self.request(tool, {"say": list(say), **script}))
        return self.line()

    def received(self):
        log = self.user.project / "received.jsonl"
        return log.read_text().splitlines() if log.exists() else []
