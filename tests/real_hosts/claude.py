"""Drives a real Claude Code through scripted tool calls. The tools really run."""

import json
import sys

from tests.real_hosts.hosts import HOSTS, run_host, serving
from tests.real_hosts.messages_api import MockApi
from tests.support.user import ROOT

CLAUDE = HOSTS / "claude/node_modules/.bin/claude"
ECHO_SERVER = [sys.executable, str(ROOT / "tests/support/echo_server.py")]


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


class Claude:
    def __init__(self, user):
        self.user = user
        self.requests = []  # all that the model was sent in the last run
        self.times = []  # and when
        user.env["PATH"] = f"{CLAUDE.parent}:{user.env['PATH']}"
        user.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"

    def command(self, *arguments):
        return run_host(self.user, [CLAUDE, *arguments])

    def project_settings(self, content, name=".claude/settings.json"):
        path = self.user.project / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content))

    def drive(self, turns, *arguments, mode="manual", servers=None):
        """What the model received for each call, in order."""
        with serving(MockApi(turns)) as api:
            names = ",".join({result["name"] for result in api.results.values()})
            command = [CLAUDE, "-p", "Follow [script:main]", "--permission-mode", mode, *arguments]
            if servers:
                config = {name: {"command": x[0], "args": x[1:]} for name, x in servers.items()}
                command += ["--mcp-config", json.dumps({"mcpServers": config})]
            origin = f"http://127.0.0.1:{api.server_port}"
            env = {"ANTHROPIC_API_KEY": "dummy-key", "ANTHROPIC_BASE_URL": origin}
            run_host(self.user, [*command, "--allowedTools", names], env)
        self.requests, self.times = api.requests, api.times
        return [result["text"] for result in api.results.values()]
