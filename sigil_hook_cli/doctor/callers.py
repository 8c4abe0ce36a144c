"""Calling the hook as a host does. Each caller takes a payload and gives what was printed."""

import contextlib
import json
import os
import select
import subprocess
from collections.abc import Callable, Iterator, Mapping

from sigil_hook_cli import jsonrpc
from sigil_hook_cli.hosts.claude_code.tool_arguments import TOOL, as_arguments
from sigil_hook_cli.registration.installer import TIMEOUT_SECONDS

Caller = Callable[[bytes], bytes]


def tool_call(payload: bytes) -> dict[str, object]:
    params = {"name": TOOL, "arguments": as_arguments(json.loads(payload))}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


@contextlib.contextmanager
def by_process(command: list[str], env: Mapping[str, str]) -> Iterator[Caller]:
    def call(payload: bytes) -> bytes:
        result = subprocess.run(
            command,
            input=payload,
            capture_output=True,
            env={**os.environ, **env},
            timeout=TIMEOUT_SECONDS,
        )
        if not result.stdout:
            result.check_returncode()
        return result.stdout

    yield call


@contextlib.contextmanager
def by_tool_call(command: list[str], env: Mapping[str, str]) -> Iterator[Caller]:
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    server = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=quiet, env={**os.environ, **env}
    )

    def call(payload: bytes) -> bytes:
        assert server.stdin and server.stdout
        jsonrpc.Writer(server.stdin).write(jsonrpc.encode(tool_call(payload)))
        if not select.select([server.stdout], [], [], TIMEOUT_SECONDS)[0]:
            raise subprocess.TimeoutExpired(command, TIMEOUT_SECONDS)
        match json.loads(server.stdout.readline()):
            case {"result": {"content": [{"text": str(text)}]}}:
                return b"" if text == "{}" else text.encode()
        raise ValueError("not a tool's result")

    with server:  # it ends when its input does
        yield call
