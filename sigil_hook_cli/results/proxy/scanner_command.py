"""The operator's scanner as a command: the request on its stdin, the reply on its stdout."""

import base64
import contextlib
import json
import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results.policy_format import MAX_SCANNER_BYTES


def run_scanner(
    command: Sequence[str], folder: str, env: Mapping[str, str], request: JsonObject
) -> bytes:
    text = json.dumps(request | {"content": base64.b64encode(request["content"]).decode()})
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # it may quote the result
        bufsize=0,
        cwd=folder,
        env=env,
        start_new_session=True,
    ) as process:
        assert process.stdout
        timer = threading.Timer(request["deadlineMs"] / 1000, _end, [process])
        timer.daemon = False  # or a proxy that exits meanwhile would leave the scanner running
        timer.start()
        threading.Thread(target=_feed, args=(process, text.encode()), daemon=True).start()
        reply = b""
        while len(reply) <= MAX_SCANNER_BYTES and (chunk := process.stdout.read(1 << 16)):
            reply += chunk
        if len(reply) > MAX_SCANNER_BYTES:
            _end(process)
        process.wait()
        is_late = timer.finished.is_set()
        timer.cancel()
    if is_late:
        raise TimeoutError
    if process.returncode and len(reply) <= MAX_SCANNER_BYTES:
        raise ChildProcessError
    return reply


def _feed(process: "subprocess.Popen[bytes]", data: bytes) -> None:
    assert process.stdin
    with contextlib.suppress(OSError, ValueError), process.stdin:
        rest = memoryview(data + b"\n")
        while rest:
            rest = rest[process.stdin.write(rest) :]


def _end(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
