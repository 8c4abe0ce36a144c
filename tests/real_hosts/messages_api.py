"""A scripted model behind a mock of the Messages API.

Each turn is a call {"name": ..., "input": ...}, or a list of calls issued together. An Agent
call may add "calls", the script that its subagent follows.
"""

import json
import re
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
MARKER = re.compile(r"\[script:(\w+)\]")
USAGE = {"input_tokens": 100, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 30}


def blocks(message: Json) -> list[Json]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


class MockApi(ThreadingHTTPServer):
    """Plays the model. A marker in the prompt says which script a conversation follows."""

    def __init__(self, turns: list[Any]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.scripts: dict[str, list[list[Json]]] = {}
        self.results: dict[str, Json] = {}
        self.requests: list[Json] = []
        self.times: list[float] = []
        self.add_script("main", turns)

    def add_script(self, key: str, turns: list[Any]) -> None:
        self.scripts[key] = []
        for turn in turns:
            uses = []
            for call in turn if isinstance(turn, list) else [turn]:
                use = {"id": f"toolu_{len(self.results) + 1:04d}", "name": call["name"]}
                self.results[use["id"]] = {**use, "is_error": None, "text": None}
                given = dict(call.get("input", {}))
                if "calls" in call:
                    given["prompt"] = f"{given.get('prompt', '')} [script:{use['id']}]"
                    self.add_script(use["id"], call["calls"])
                uses.append({"type": "tool_use", **use, "input": given})
            self.scripts[key].append(uses)

    def reply(self, request: Json) -> list[Json]:
        self.requests.append(request)
        self.times.append(time.perf_counter())
        seen = [b for m in request.get("messages", []) if m["role"] == "user" for b in blocks(m)]
        for block in seen:
            result = self.results.get(block.get("tool_use_id", ""))
            if result and result["text"] is None:
                text = "\n".join(b.get("text", f"[{b['type']}]") for b in blocks(block))
                result.update(is_error=bool(block.get("is_error")), text=text)
        marker = MARKER.search(" ".join(b.get("text", "") for b in seen))
        if marker and request.get("tools"):
            for uses in self.scripts.get(marker[1], []):
                if self.results[uses[0]["id"]]["text"] is None:
                    return [{"type": "text", "text": "Working."}, *uses]
        return [{"type": "text", "text": "Done."}]


def sse(message: Json) -> str:
    start: Json = {**message, "content": [], "stop_reason": None}
    start["usage"] = {**USAGE, "output_tokens": 1}
    events: list[Json] = [{"type": "message_start", "message": start}]
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    end = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    events.append({"type": "message_delta", "delta": end, "usage": message["usage"]})
    events.append({"type": "message_stop"})
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)


class Handler(BaseHTTPRequestHandler):
    server: MockApi

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        request = json.loads(raw)
        content = self.server.reply(request)
        message = {
            "id": f"msg_{uuid.uuid4().hex[:16]}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": "tool_use" if len(content) > 1 else "end_turn",
            "usage": {**USAGE, "output_tokens": 50},
        }
        stream = request.get("stream")
        body = (sse(message) if stream else json.dumps(message)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if stream else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
