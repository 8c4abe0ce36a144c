"""Calls back to back in a process that stays: the Python API, and the two standing workers."""

import os
import socket
import time
from unittest import mock

from benchmarks import payloads
from benchmarks.harness import interleave, memory_mb, print_table
from benchmarks.hook import attached, installed, somebody
from sigil_hook_cli import sdk, wire
from tests.support.user import User

CALLS = 100_000


def in_process(user: User) -> None:
    calls, commands = payloads.mixed_calls(user), payloads.COMMANDS
    config = sdk.Config(cwd=user.project)

    def check_intent(number: int) -> None:
        assert sdk.check_intent({"action": "bash", "command": commands[number % 10]}, config)

    with attached(user, installed(user), calls) as ask:
        timings = interleave({"Attached, request to reply": ask}, 2000)
    with mock.patch.dict(os.environ, user.env, clear=True):
        timings |= interleave({"`check_intent`": check_intent}, 2000)
    rows = [[name, f"{each.median:.2f}", f"{each.p99:.2f}"] for name, each in timings.items()]
    print_table(["Back to back, local", "Median, ms", "99th percentile, ms"], rows)


def resident_memory(user: User) -> None:
    """Every call has a path and a session of its own, so that any cache would grow."""
    resident, calls = user.warm_up(), payloads.mixed_calls(user)
    rows = []
    for number in range(1, CALLS + 1):
        payload = calls[number % len(calls)].replace(b"src", b"src%d" % number)
        payload = payload.replace(payloads.SESSION.encode(), b"session-%d" % number)
        with socket.socket(socket.AF_UNIX) as channel:
            channel.connect(resident.socket)
            assert channel.recv(1) == wire.READY
            wire.send(channel, ([], user.env, str(user.project), time.monotonic() + 8, payload))
            assert wire.receive(channel)[0] == wire.ALLOW
        if number in (1000, 10_000, CALLS // 2, CALLS):
            rows.append([f"{number:,}", f"{memory_mb(resident.pid):.1f}"])
    print_table(["Calls", "The resident's memory, MB"], rows)


def main() -> None:
    for measure in (in_process, resident_memory):
        with somebody() as user:
            measure(user)


if __name__ == "__main__":
    main()
