"""Decides which messages pass between client and server.

An answer passes only if the client is waiting for exactly that id, and only once. So nothing can
reach the client as a covered call's result but through `disclose`.
"""

import contextlib
import re
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sigil_hook_cli import jsonrpc
from sigil_hook_cli.calls.classify import field_value
from sigil_hook_cli.core import messages
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial, as_denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.jsonrpc import RpcLine
from sigil_hook_cli.results.frame import FAILURE
from sigil_hook_cli.results.inspection import INVALID
from sigil_hook_cli.results.proxy.authorize import Authorized, authorize
from sigil_hook_cli.results.proxy.disclose import disclose, warn, withhold
from sigil_hook_cli.results.proxy.rounds import Rounds
from sigil_hook_cli.sign.tool_names import ToolNames

CALL = "tools/call"
_CANCELLED = "notifications/cancelled"
_STARTS_AN_ANSWER = rb'\{(?:\s*"(?:jsonrpc|id)"\s*:[^,]*,)*\s*"(?:result|error)"\s*:'
_STATES_VERSION = "io.modelcontextprotocol/protocolVersion"  # such clients need a resultType


@dataclass
class Waiting:
    """A request of the client's that has no answer yet."""

    request: JsonObject
    heard: float = field(default_factory=time.monotonic)
    is_forwarded: bool = False
    call: Authorized | None = None
    is_covered: bool = False  # its result has a policy
    has_scanner: bool = False


@dataclass
class Relay:
    server_id: str
    invocation: Invocation
    env: Mapping[str, str]  # for the scanner
    client: jsonrpc.Writer
    to_server: Callable[[bytes], object]
    in_background: Callable[..., object]  # for what waits on Sign or a scanner
    asks_sign: bool
    tool_names: ToolNames

    def __post_init__(self) -> None:
        self._task_id = self.invocation.env.get("SIGIL_TASK_ID") or str(uuid.uuid4())
        self._waiting: dict[Any, Waiting] = {}
        self._hidden_tasks: set[str] = set()
        self._abandoned: set[Any] = set()  # a covered answer to these ids may yet come
        self._rounds = Rounds()
        self._lock = threading.Lock()  # keeps a cancellation from overtaking its call

    def from_client(self, line: RpcLine) -> None:
        message = line.message
        if message is None:
            refusal = jsonrpc.error(jsonrpc.PARSE_ERROR, "sigil-hook cannot read this message.")
            self.client.reply(next(iter(line.guessed_ids()), None), refusal)
        elif "method" in message and message.get("id") is not None:
            self._take_request(line, message)
        elif message.get("method") != CALL:  # as a notification, it would run unjudged
            with self._lock:
                if message.get("method") == _CANCELLED:
                    with contextlib.suppress(TypeError):
                        self._abandon(field_value(message, "params.requestId"), "cancelled")
                self.to_server(line.raw)

    def from_server(self, line: RpcLine) -> None:
        message = line.message
        if message is None:
            self._drop_unreadable(line)
        elif "method" in message:
            self._note_progress(field_value(message, "params.progressToken"))
            if not self._is_hidden(message):
                self.client.write(line.raw)
        elif message.get("id") is None:
            self._fail_all("could not read a request")
        elif (waiting := self._take(message["id"])) is None:
            warn("dropped an answer that no request is waiting for")
        else:
            self._take_answer(line, waiting)

    def _take_answer(self, line: RpcLine, waiting: Waiting) -> None:
        tools = field_value(line.message, "result.tools")
        if self.asks_sign and waiting.request["method"] == "tools/list" and isinstance(tools, list):
            self.tool_names.add(field_value(tool, "name") for tool in tools)
        if not waiting.is_covered:
            self._deliver(line.raw, line, waiting)
        elif waiting.has_scanner:
            self.in_background(self._disclose, line, waiting)
        else:
            self._disclose(line, waiting)

    def _deliver(self, disclosed: bytes, line: RpcLine, waiting: Waiting) -> None:
        result = field_value(line.message, "result")
        if waiting.call and field_value(result, "resultType") == "input_required":
            self._rounds.expect(waiting.request["params"], result, waiting.call)
        self.client.write(disclosed)

    def give_up(self, why: str, reason: str, *, silent_for: float = 0) -> None:
        """Answer with an error. With `silent_for`, only tool calls that old."""
        for request_id, waiting in self._waiting.copy().items():
            is_old = time.monotonic() - waiting.heard > silent_for
            if not silent_for or (is_old and waiting.request["method"] == CALL):
                self._fail(request_id, why, reason)

    def _take_request(self, line: RpcLine, request: JsonObject) -> None:
        is_taken = request["id"] in self._waiting or request["id"] in self._abandoned
        if is_taken or self._is_hidden(request):
            refusal = jsonrpc.error(
                jsonrpc.INVALID_REQUEST, "The id is in use, or the task is hidden."
            )
            self.client.reply(request["id"], refusal)
            return
        waiting = self._waiting[request["id"]] = Waiting(request)
        if request["method"] != CALL:
            self._forward(line, waiting)
        elif self.asks_sign:
            self.tool_names.add([field_value(request, "params.name")])  # a host may cache the list
            self.in_background(self._authorize, line, waiting)
        else:
            self._authorize(line, waiting)

    def _authorize(self, line: RpcLine, waiting: Waiting) -> None:
        params = waiting.request.get("params")
        try:
            waiting.call = self._rounds.continued(params) or authorize(
                params, self.server_id, self._task_id, self.invocation
            )
            if policy := waiting.call.policy():
                if field_value(params, "task") is not None:
                    raise Denial(
                        Code.RESULT_POLICY_INVALID,
                        "A task's result cannot be inspected; call it directly.",
                    )
                waiting.is_covered = True
                waiting.has_scanner = "scanner" in policy.payload["policy"]
        except Exception as error:
            if waiting.call:
                withhold(waiting.call, INVALID)
            if self._waiting.pop(waiting.request["id"], None):
                self._refuse(waiting, as_denial(error))
        else:
            self._forward(line, waiting)

    def _forward(self, line: RpcLine, waiting: Waiting) -> None:
        with self._lock:
            if self._waiting.get(waiting.request["id"]) is waiting:
                waiting.is_forwarded = True
                self.to_server(line.raw)

    def _take(self, request_id: Any) -> Waiting | None:
        waiting = self._waiting.get(request_id)
        return self._waiting.pop(request_id, None) if waiting and waiting.is_forwarded else None

    def _disclose(self, line: RpcLine, waiting: Waiting) -> None:
        assert waiting.call
        for path in ("result.taskId", "result.task.taskId"):
            if isinstance(task := field_value(line.message, path), str):
                self._hidden_tasks.add(task)
        try:
            self._deliver(disclose(line, waiting.call, self.env), line, waiting)
        except Exception as error:
            self._refuse(waiting, as_denial(error))

    def _is_hidden(self, message: JsonObject) -> bool:
        task = field_value(message, "params.taskId")
        return isinstance(task, str) and task in self._hidden_tasks

    def _note_progress(self, token: Any) -> None:
        for waiting in self._waiting.copy().values() if token is not None else ():
            if field_value(waiting.request, "params._meta.progressToken") == token:
                waiting.heard = time.monotonic()

    def _drop_unreadable(self, line: RpcLine) -> None:
        warn("dropped a line from the server that is not JSON-RPC or is too long")
        edges = line.raw[:256] + line.raw[-256:]
        if re.match(_STARTS_AN_ANSWER, edges) and b'"jsonrpc"' in edges:  # so, no stray log line
            self._fail_all("sent an answer that cannot be read", line.guessed_ids())

    def _fail_all(self, why: str, ids: Sequence[Any] = ()) -> None:
        for request_id in ids or self._waiting.copy():
            self._fail(request_id, why, FAILURE)

    def _fail(self, request_id: Any, why: str, reason: str) -> None:
        if waiting := self._abandon(request_id, reason):
            self._refuse(waiting, Denial(Code.RESULT_UNAVAILABLE, f"The MCP server {why}."))
            if reason == "timed_out":
                notice = {
                    "jsonrpc": "2.0",
                    "method": _CANCELLED,
                    "params": {"requestId": request_id},
                }
                self.to_server(jsonrpc.encode(notice))

    def _abandon(self, request_id: Any, reason: str) -> Waiting | None:
        waiting = self._waiting.pop(request_id, None)
        if waiting and waiting.call and waiting.is_covered:
            self._abandoned.add(request_id)
            withhold(waiting.call, reason)
        return waiting

    def _refuse(self, waiting: Waiting, denial: Denial) -> None:
        request = waiting.request
        if request["method"] != CALL:
            self.client.reply(request["id"], jsonrpc.error(jsonrpc.INTERNAL_ERROR, str(denial)))
            return
        text = messages.after_the_call(denial) if waiting.is_forwarded else messages.reason(denial)
        result = {"content": [{"type": "text", "text": text}], "isError": True}
        meta = field_value(request, "params._meta")
        if isinstance(meta, dict) and _STATES_VERSION in meta:
            result["resultType"] = "complete"
        self.client.reply(request["id"], {"result": result})
