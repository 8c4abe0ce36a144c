"""Drives the real Codex, Hermes and OpenClaw through scripted tool calls. The tools really run."""

import json

from tests.real_hosts.hosts import HOSTS, run_host, serving
from tests.real_hosts.openai_api import MockModel
from tests.support.user import HOOK

NODE = HOSTS / "node/bin"


def call(name, tool_input):
    return {"name": name, "input": tool_input}


def patch_text(*headers):
    return "".join(["*** Begin Patch\n", *(f"{line}\n+x\n" for line in headers), "*** End Patch"])


class Agent:
    def __init__(self, user):
        self.user = user
        self.folder = user.home / f".{self.name}"
        self.folder.mkdir()
        user.env["PATH"] = f"{self.program.parent}:{NODE}:{user.env['PATH']}"

    def install(self, hook=(HOOK,)):
        result = self.user.run("install", self.name, hook=hook)
        assert result.returncode == 0, result.stderr

    def approve(self):
        """What `install` leaves for the operator to do."""

    def drive(self, *calls):
        """What the model received for each call, in order."""
        with serving(MockModel(calls)) as model:
            run_host(self.user, [self.program, *self.arguments(model.url)])
        return model.texts()


class Codex(Agent):
    name = "codex"
    program = HOSTS / "codex/node_modules/.bin/codex"
    model = "gpt-5.5"

    def shell(self, command):
        return call("exec_command", {"cmd": command})

    def patch(self, *headers):
        return call("apply_patch", patch_text(*headers))

    def arguments(self, url):
        provider = f'model_providers.mock={{name="mock",base_url="{url}",wire_api="responses"}}'
        settings = ["-c", provider, "-c", "model_provider=mock", "-m", self.model]
        return ["exec", "--skip-git-repo-check", "-s", "danger-full-access", *settings, "Go."]

    def approve(self):
        """As /hooks does: store the hash that Codex itself computes."""
        server = self.user.start("app-server", hook=[str(self.program)])
        client = {"clientInfo": {"name": "test", "version": "1"}}
        for message in (
            {"id": 1, "method": "initialize", "params": client},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.user.project)]}},
        ):
            server.stdin.write(json.dumps(message).encode() + b"\n")
        server.stdin.flush()
        answer = next(each for each in map(json.loads, server.stdout) if each.get("id") == 2)
        server.communicate(timeout=60)
        [hook] = answer["result"]["data"][0]["hooks"]
        with open(self.folder / "config.toml", "a") as file:
            file.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


class Hermes(Agent):
    name = "hermes"
    program = HOSTS / "hermes/bin/hermes"
    options = ()

    def shell(self, command):
        return call("terminal", {"command": command})

    def patch(self, *headers):
        return call("patch", {"mode": "patch", "patch": patch_text(*headers)})

    def arguments(self, url):
        config = self.folder / "config.yaml"
        model = {"provider": "custom", "base_url": url, "default": "mock", "api_key": "dummy"}
        kept = config.read_text().partition("model: {")[0]
        config.write_text(f"{kept}model: {json.dumps(model | {'context_length': 200_000})}\n")
        return ["chat", "-Q", "--yolo", *self.options, "-q", "Go."]

    def approve(self):
        self.options = ["--accept-hooks"]  # records the consent, as the prompt does
        self.drive()
        self.options = ()


class OpenClaw(Agent):
    name = "openclaw"
    program = HOSTS / "openclaw/node_modules/.bin/openclaw"

    def shell(self, command):
        return call("exec", {"command": command})

    def patch(self, *headers):
        return call("apply_patch", {"input": patch_text(*headers)})

    def arguments(self, url):
        path = self.folder / "openclaw.json"
        models = [{"id": "mock", "name": "mock", "contextWindow": 200_000}]
        provider = {"baseUrl": url, "apiKey": "dummy", "api": "openai-completions"}
        defaults = {"workspace": str(self.user.project), "skipBootstrap": True}
        config = json.loads(path.read_text()) | {
            "models": {"providers": {"mock": provider | {"models": models}}},
            "agents": {"defaults": defaults | {"model": {"primary": "mock/mock"}}},
        }
        path.write_text(json.dumps(config))
        return ["agent", "--local", "--session-id", "test", "--message", "Go."]
