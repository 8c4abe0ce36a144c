"""Starts the wrapped server, moves its lines, and ends when it ends."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from sigil_hook_cli import jsonrpc
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.results.proxy.relay import Relay
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.sign.tool_names import ToolNames
from sigil_hook_cli.wire import KEY_VARIABLES

_GRACE_SECONDS = 5  # for a server to go once its input has ended
_POLL_SECONDS = 0.5
_THREADS = 16


class Proxy:
    def __init__(
        self, command: Sequence[str], server_id: str, invocation: Invocation, settings: Settings
    ) -> None:
        keys = {settings.sign.api_key, *map(os.environ.get, KEY_VARIABLES)}
        env = {
            name: value
            for name, value in os.environ.items()
            if not any(key and key in value for key in keys)
        }
        pipe = subprocess.PIPE
        self._server = subprocess.Popen(
            command, jsonrpc.BUFFER_BYTES, stdin=pipe, stdout=pipe, env=env
        )
        assert self._server.stdin
        self._input = jsonrpc.Writer(self._server.stdin)
        self._feeder = ThreadPoolExecutor(1)  # a server that stops reading must not stop us
        self._pool = ThreadPoolExecutor(_THREADS)
        self._is_relaying = threading.Lock()
        self._ended: float | None = None  # when either side closed its end
        self._relay = Relay(
            server_id,
            invocation,
            env,
            jsonrpc.Writer(sys.stdout.buffer),
            to_server=lambda line: self._feeder.submit(self._input.write, line),
            in_background=self._in_background,
            asks_sign=settings.authority == "sign",
            tool_names=ToolNames(settings.state_dir, server_id),
        )
        self._jobs: set[Future[object]] = set()

    def run(self, call_timeout: float) -> int:
        """Relay until the server exits, and return its status as a shell would give it."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._pass_on)
        threading.Thread(target=self._read_client, daemon=True).start()
        reader = threading.Thread(target=self._read_server, daemon=True)
        reader.start()
        waiter = threading.Thread(target=self._server.wait)
        waiter.start()
        while waiter.is_alive():
            self._relay.give_up(
                f"was silent for {call_timeout:g} s", "timed_out", silent_for=call_timeout
            )
            overdue = time.monotonic() - (self._ended or float("inf")) - _GRACE_SECONDS
            if overdue > 0:
                self._server.send_signal(signal.SIGKILL if overdue > 1 else signal.SIGTERM)
            waiter.join(_POLL_SECONDS)
        reader.join(1)  # a child of the server's may keep its output open for ever
        with self._is_relaying:
            wait(self._jobs.copy())
            self._relay.give_up("has exited", "cancelled")
        status = self._server.returncode
        return 128 - status if status < 0 else status

    def _in_background(self, job: Callable[..., object], *arguments: object) -> None:
        future = self._pool.submit(job, *arguments)
        self._jobs.add(future)
        future.add_done_callback(self._jobs.discard)

    def _read_client(self) -> None:
        try:
            for line in jsonrpc.read(open(0, "rb", jsonrpc.BUFFER_BYTES, closefd=False)):  # noqa: SIM115
                self._relay.from_client(line)
            wait(self._jobs.copy())
        finally:
            self._feeder.submit(self._input.close)
            self._end()

    def _read_server(self) -> None:
        assert self._server.stdout
        try:
            for line in jsonrpc.read(self._server.stdout):
                with self._is_relaying:
                    self._relay.from_server(line)
        finally:
            self._end()

    def _pass_on(self, number: int, _: object) -> None:
        self._server.send_signal(number)
        self._end()

    def _end(self) -> None:
        self._ended = self._ended or time.monotonic()
