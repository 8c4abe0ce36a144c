"""The worker that Claude Code keeps running itself, as a stdio MCP server.

It lists no tools. A hook can call one that is not listed and the model cannot, so the model has no
way to try calls against the policy.
"""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sigil_hook_cli import __version__, jsonrpc
from sigil_hook_cli.calls.classify import field_value
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.isolated import isolated_python
from sigil_hook_cli.core.verdicts import Denial, as_denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.gate import Decision, gate
from sigil_hook_cli.hosts.claude_code.answers import ANSWERS
from sigil_hook_cli.hosts.claude_code.tool_arguments import TOOL, as_payload
from sigil_hook_cli.wire import DEADLINE_SECONDS
from sigil_hook_cli.workers.background import save_if_due
from sigil_hook_cli.workers.installed_code import InstalledCode
from sigil_hook_cli.workers.large_calls import room_for
from sigil_hook_cli.workers.reply import reply_for

_PROTOCOLS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_THREADS = 32


class Attached:
    def __init__(self, invocation: Invocation) -> None:
        self._invocation = invocation
        self._code = InstalledCode()
        self._host = jsonrpc.Writer(os.fdopen(os.dup(1), "wb"))
        os.dup2(2, 1)  # stray output from any library would spoil an answer

    def serve(self) -> None:
        with open(0, "rb", jsonrpc.BUFFER_BYTES) as stdin, ThreadPoolExecutor(_THREADS) as pool:
            for line in jsonrpc.read(stdin):
                request = line.message
                if request is None:
                    self._refuse(line)
                elif request.get("id") is None or "method" not in request:
                    continue
                elif _is_a_call(request):
                    pool.submit(self._serve_call, request, time.monotonic() + DEADLINE_SECONDS)
                else:
                    self._host.reply(request["id"], _answer(request))

    def _serve_call(self, request: JsonObject, deadline: float) -> None:
        decision = None
        try:
            payload = as_payload(field_value(request, "params.arguments"))
            output, decision = self._judge(payload, deadline)
        except Exception as error:
            output = ANSWERS.deny_output(as_denial(error))
        self._print(request["id"], output)
        if decision:
            save_if_due(decision)

    def _judge(self, payload: bytes, deadline: float) -> tuple[bytes, Decision | None]:
        """Return what a hook would print, and the decision if this process made it."""
        with room_for(payload) as has_room:
            # After an upgrade the new code judges, for the rest of the session.
            if not has_room or self._code.has_changed():
                command = [*isolated_python("launcher", "-S"), *self._invocation.arguments]
                seconds = 2 * DEADLINE_SECONDS
                return subprocess.check_output(command, input=payload, timeout=seconds), None
            invocation = self._invocation._replace(deadline=deadline)
            decision = gate(payload, invocation)
            _, output, trace = reply_for(decision, invocation)
        if trace:
            os.write(2, trace)
        return output, decision

    def _refuse(self, line: jsonrpc.RpcLine) -> None:
        denial = Denial(Code.INPUT_MALFORMED, "The request is too large, or not strict JSON.")
        for request_id in line.guessed_ids():
            self._print(request_id, ANSWERS.deny_output(denial))

    def _print(self, request_id: Any, output: bytes) -> None:
        """Reply with `output` as the result's text, which the host reads as a hook's stdout."""
        text = output.decode().rstrip("\n") or "{}"
        self._host.reply(request_id, {"result": {"content": [{"type": "text", "text": text}]}})


def _is_a_call(request: JsonObject) -> bool:
    return bool(request["method"] == "tools/call" and field_value(request, "params.name") == TOOL)


def _answer(request: JsonObject) -> JsonObject:
    if request["method"] == "initialize":
        asked = field_value(request, "params.protocolVersion")
        result: JsonObject = {
            "protocolVersion": asked if asked in _PROTOCOLS else _PROTOCOLS[-1],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "sigil-hook", "version": __version__},
        }
        return {"result": result}
    if request["method"] in ("tools/list", "ping"):
        return {"result": {"tools": []} if request["method"] == "tools/list" else {}}
    return jsonrpc.error(jsonrpc.NO_SUCH_METHOD, "There is no such method or tool.")
