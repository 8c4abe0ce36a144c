"""A scripted model behind mocks of the Chat Completions and Responses APIs.

Each call is {"name": ..., "input": ...}. Text as the input makes it a free-form call.
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockModel(ThreadingHTTPServer):
    """Makes each call in turn, and keeps what it was told about each."""

    def __init__(self, calls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls = [{"id": f"call{number:04d}", **call} for number, call in enumerate(calls)]
        self.results = {}
        self.requests = []

    def texts(self):
        return [self.results.get(call["id"]) for call in self.calls]

    def next_call(self, request):
        self.requests.append(request)
        items = request.get("messages") or request["input"]
        for item in items:
            if "tool_call_id" in item:
                self.results.setdefault(item["tool_call_id"], str(item["content"]))
            elif "call_id" in item and "output" in item:
                self.results.setdefault(item["call_id"], str(item["output"]))
        waiting = (call for call in self.calls if call["id"] not in self.results)
        has_tools = request.get("tools") or any("tools" in item for item in items)
        return next(waiting, None) if has_tools else None


def chat_message(call):
    if call is None:
        return {"role": "assistant", "content": "Done."}, "stop"
    function = {"name": call["name"], "arguments": json.dumps(call["input"])}
    use = {"index": 0, "id": call["id"], "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [use]}, "tool_calls"


def completion(kind, **choice):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    choices = [{"index": 0, "finish_reason": None, **choice}]
    return {"id": "c", "object": kind, "model": "mock", "choices": choices, "usage": usage}


def chat_events(call):
    message, finish = chat_message(call)
    yield json.dumps(completion("chat.completion.chunk", delta=message))
    yield json.dumps(completion("chat.completion.chunk", delta={}, finish_reason=finish))
    yield "[DONE]"


def response_events(call):
    if call is None:
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "content": content}
    else:
        item = {"call_id": call["id"], "name": call["name"], "namespace": call.get("namespace")}
        if isinstance(call["input"], str):
            item |= {"type": "custom_tool_call", "input": call["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call["input"])}
    yield json.dumps({"type": "response.created", "response": {"id": "r"}})
    yield json.dumps({"type": "response.output_item.done", "item": item})
    yield json.dumps({"type": "response.completed", "response": {"id": "r"}})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        events = {"/v1/chat/completions": chat_events, "/v1/responses": response_events}
        if self.path not in events:
            self.send_error(404)
            return
        request = json.loads(raw)
        call = self.server.next_call(request)
        if request.get("stream"):
            kind = "text/event-stream"
            body = "".join(f"data: {event}\n\n" for event in events[self.path](call))
        else:
            message, finish = chat_message(call)
            kind = "application/json"
            body = json.dumps(completion("chat.completion", message=message, finish_reason=finish))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format, *args):
        pass
