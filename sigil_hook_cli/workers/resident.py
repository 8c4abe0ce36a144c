"""The worker that stays: it keeps connections, keys and parsed files, and never a verdict."""

import contextlib
import os
import signal
import socket
import sys
import threading
import time
from typing import Any

from sigil_hook_cli import wire
from sigil_hook_cli.gate import gate
from sigil_hook_cli.workers.background import save_if_due
from sigil_hook_cli.workers.installed_code import FOR_THE_HOOK, InstalledCode, settle_in
from sigil_hook_cli.workers.large_calls import room_for
from sigil_hook_cli.workers.reply import read_request, reply_for

IDLE_SECONDS = 600
_POLL_SECONDS = 0.25
_CALL_SECONDS = 10
_BACKLOG = 256
_SPARE_THREADS = 2


def main() -> None:
    folder, name = os.path.split(sys.argv[1])
    os.chdir(folder)
    os.umask(0o077)
    settle_in(*FOR_THE_HOOK)
    Resident(name).serve()


class Resident:
    """Serves calls on a socket. The thread that accepts one serves it, and another takes over."""

    def __init__(self, name: str, idle_seconds: float = IDLE_SECONDS) -> None:
        self._name = name
        self._code = InstalledCode()
        self._idle_seconds = idle_seconds
        self._last_call = time.monotonic()
        self._retired = threading.Event()
        self._counting = threading.Lock()
        self._accepting = self._serving = 0  # how many threads are at each

    def serve(self) -> None:
        """Take calls until retired, then wait for those under way to finish."""
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._name)  # we hold the lock file, so it is stale
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(self._name)
        listener.listen(_BACKLOG)
        self._inode = os.stat(self._name).st_ino
        signal.signal(signal.SIGTERM, lambda *_: self._retired.set())
        self._add_thread(listener)
        while not self._retired.wait(_POLL_SECONDS):
            if time.monotonic() - self._last_call > self._idle_seconds or not self._has_socket():
                self._retired.set()
        if self._has_socket():
            os.unlink(self._name)
        os.close(0)  # the lock file: a successor may start
        give_up = time.monotonic() + _CALL_SECONDS
        while self._serving and time.monotonic() < give_up:
            time.sleep(0.01)

    def _add_thread(self, listener: socket.socket) -> None:
        self._accepting += 1
        threading.Thread(target=self._take_calls, args=(listener,), daemon=True).start()

    def _take_calls(self, listener: socket.socket) -> None:
        while True:
            channel, _ = listener.accept()
            with self._counting:
                self._accepting, self._serving = self._accepting - 1, self._serving + 1
                if not self._accepting:
                    self._add_thread(listener)
            with channel, contextlib.suppress(Exception):  # with no reply, the launcher denies
                self._serve_call(channel)
            with self._counting:
                self._serving -= 1
                if self._accepting >= _SPARE_THREADS:
                    return
                self._accepting += 1

    def _serve_call(self, channel: socket.socket) -> None:
        self._last_call = time.monotonic()
        if self._code.has_changed():
            self._retired.set()
        if self._retired.is_set() or wire.peer_user(channel) != os.geteuid():
            return  # no greeting, so the launcher uses a one-shot worker
        channel.settimeout(_CALL_SECONDS)
        channel.sendall(wire.READY)
        request: Any = wire.receive(channel)
        payload, invocation = read_request(request)
        with room_for(payload) as has_room:
            if not has_room:
                wire.send(channel, wire.BUSY)
                return
            decision = gate(payload, invocation)
        # The launcher never reads the settings, so `resident = false` is found out here.
        # One project's choice does not end the resident, which serves the others too.
        settings = decision.settings
        if settings and not settings.resident and "--no-resident" not in settings.scoped:
            self._retired.set()
        wire.send(channel, reply_for(decision, invocation))
        if not self._retired.is_set():
            save_if_due(decision)

    def _has_socket(self) -> bool:
        try:
            return os.stat(self._name).st_ino == self._inode
        except OSError:
            return False
