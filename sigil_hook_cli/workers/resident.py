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
from sigil_hook_cli.flags import Invocation
from sigil_hook_cli.gate import gate
from sigil_hook_cli.settings.load import load_settings
from sigil_hook_cli.verdicts import Denial
from sigil_hook_cli.workers.program import Program, settle_in
from sigil_hook_cli.workers.reply import read_request, reply_for

IDLE_SECONDS = 600
_POLL_SECONDS = 0.25
_CALL_SECONDS = 10
_BACKLOG = 256


def main() -> None:
    folder, name = os.path.split(sys.argv[1])
    os.chdir(folder)
    os.umask(0o077)
    settle_in()
    Resident(name).serve()


class Resident:
    def __init__(self, name: str, idle_seconds: float = IDLE_SECONDS) -> None:
        self._name = name
        self._program = Program()
        self._idle_seconds = idle_seconds
        self._retired = False

    def serve(self) -> None:
        """Returns once it takes no more calls; those under way still finish."""
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._name)  # we hold the lock, so it is stale
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(self._name)
            listener.listen(_BACKLOG)
            listener.settimeout(_POLL_SECONDS)
            self._inode = os.stat(self._name).st_ino
            signal.signal(signal.SIGTERM, self._retire)
            try:
                self._accept_calls(listener)
            finally:
                if self._has_socket():
                    os.unlink(self._name)
                os.close(0)  # the lock: a successor may start

    def _accept_calls(self, listener: socket.socket) -> None:
        last_call = time.monotonic()
        while not self._retired:
            try:
                channel, _ = listener.accept()
            except TimeoutError:
                if time.monotonic() - last_call > self._idle_seconds or not self._has_socket():
                    return
                continue
            last_call = time.monotonic()
            if self._retired or self._program.has_changed():
                channel.close()  # no greeting, so the launcher uses a one-shot worker
                return
            threading.Thread(target=self._serve_call, args=(channel,)).start()

    def _serve_call(self, channel: socket.socket) -> None:
        with channel, contextlib.suppress(OSError, EOFError):
            if wire.peer_user(channel) != os.geteuid():
                return
            channel.settimeout(_CALL_SECONDS)
            channel.sendall(wire.READY)
            request: Any = wire.receive(channel)
            payload, invocation = read_request(request)
            if _is_unwanted(invocation):
                self._retire()
                wire.send(channel, (wire.DECLINE,))
            else:
                wire.send(channel, reply_for(gate(payload, invocation), invocation))

    def _retire(self, *_: object) -> None:
        self._retired = True

    def _has_socket(self) -> bool:
        try:
            return os.stat(self._name).st_ino == self._inode
        except OSError:
            return False


def _is_unwanted(invocation: Invocation) -> bool:
    """The launcher never reads the settings, so `resident = false` is found out here."""
    try:
        return not load_settings(invocation).resident
    except Denial:
        return False  # the gate will say what is wrong
